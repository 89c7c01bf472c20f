"""Every plug-in by name: built in, installed, or in a file.

It imports nothing heavy, so that `--help` can list the names.
"""

import ast
import re
from dataclasses import dataclass
from functools import cache, partial, reduce
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from micromouse.errors import InputError
from micromouse.faults import Failure
from micromouse.resources import user_path

MMS = "mms:"  #: begins an explorer's name that is a command
_FILE = re.compile(r"(.+\.py)(?::([\w.]+))?", re.IGNORECASE)
_MODULE = re.compile(r"(\w[\w.]*):([\w.]+)")
_WITH_ARGUMENTS = re.compile(r"(.+?\.py(?::[\w.]+)?|[\w.:-]+)(\(.*\))", re.IGNORECASE | re.DOTALL)


class BuiltIn(NamedTuple):
    summary: str
    target: str  #: module:attribute, within this package
    argument: str | None = None  #: its first, where one target serves many names


class Source(NamedTuple):
    """Where a user's code is."""

    file: Path | None = None
    module: str = ""
    attribute: str = ""  #: may be left out after a file that holds only one


@dataclass(frozen=True, eq=False)
class PluginPoint:
    kind: str
    methods: tuple[str, ...]  #: that a class needs; where there is one, a function will do
    built_in: dict[str, BuiltIn]  #: the first is the default

    @property
    def default(self) -> str:
        return next(iter(self.built_in))

    def is_built_in(self, choice: object) -> bool:
        return isinstance(choice, str) and choice in self.built_in

    def is_command(self, choice: object) -> bool:
        return self is EXPLORER and isinstance(choice, str) and choice.startswith(MMS)

    def installed(self) -> dict[str, Source]:
        """The names that packages add, as entry points of the group `micromouse.explorers` etc."""
        from importlib.metadata import entry_points  # slow to import

        points = entry_points(group=f"micromouse.{self.kind}s")
        return {point.name: Source(None, point.module, point.attr or "") for point in points}

    def locate(self, name: str) -> Source:
        """Check a name without running anything. A built-in one or a command has no source."""
        if self.is_built_in(name) or self.is_command(name):
            return Source()
        name, arguments = split_arguments(name)
        if self.is_built_in(name):
            raise InputError(f"the built-in {self.kind} {name} takes no arguments")
        _keywords(arguments)
        if match := _FILE.fullmatch(name):
            if not (path := user_path(match[1])).is_file():
                raise InputError(f"the {self.kind} {name}: there is no file {path}")
            return Source(path, attribute=match[2] or "")
        if match := _MODULE.fullmatch(name):
            return Source(None, match[1], match[2])
        if name not in (installed := self.installed()):
            names = ", ".join([*self.built_in, *installed])
            raise InputError(
                f"unknown {self.kind}: {name!r} is not one of {names}. "
                "Name your own as mine.py:Name or package.module:Name"
            )
        return installed[name]

    def vet(self, name: str, own: str) -> None:
        """Raise `InputError` unless a stranger on the network may have this name run.

        That is the `own` choice of whoever started the node, or a built-in or installed name.
        """
        if not (name == own or self.is_built_in(name) or name in (installed := self.installed())):
            names = ", ".join(dict.fromkeys([own, *self.built_in, *installed]))
            raise InputError(
                f"unknown {self.kind}: a request cannot name {name!r}, only {names}. "
                f"For code of your own, set the planner node's parameter `{self.kind}`"
            )

    def find(self, choice: Any) -> Any:
        """The class, function or object that a name stands for. Anything else stands for itself.

        A file is run here. If that fails, its traceback is shown and `InputError` raised.
        """
        if self.is_built_in(choice):
            return _import_built_in(self.built_in[choice])
        if self.is_command(choice):
            return _import_built_in(_MMS_HOST)(choice.removeprefix(MMS))
        found = choice
        if isinstance(choice, str):
            found, keywords = self._load(choice), _keywords(split_arguments(choice)[1])
            if keywords and not callable(found):
                raise InputError(f"the {self.kind} {choice} is an object, and takes no arguments")
            found = partial(found, **keywords) if keywords else found
        missing = [name for name in self.methods if not _has_method(found, name)]
        if self in (MAPPER, STACK) and not is_class(found):
            raise InputError(f"the {self.kind} {label(choice)} must be a class, and not an object")
        is_function = callable(found) and not is_class(found)
        if missing and not is_function:
            raise InputError(f"the {self.kind} {label(choice)} has no method {missing[0]}")
        return found

    def _load(self, name: str) -> Any:
        from micromouse.plugins.files import import_from, run_file
        from micromouse.plugins.guard import Guard

        source, guard = self.locate(name), Guard(f"loading the {self.kind} {name}")
        try:
            if source.file:
                module = guard.call(run_file, source.file)
            else:
                import_from(Path.cwd())
                module = guard.call(import_module, source.module)
        except Failure as failure:
            raise InputError(failure.fault.text) from None
        try:
            return reduce(getattr, (source.attribute or self._only_one(module)).split("."), module)
        except AttributeError:
            others = ", ".join(self._candidates(module)) or "none"
            raise InputError(
                f"there is no {source.attribute} in {source.file or source.module}; "
                f"its {self.kind}s: {others}"
            ) from None

    def _only_one(self, module: ModuleType) -> str:
        names, file = self._candidates(module), Path(module.__file__ or module.__name__).name
        if len(names) > 1:
            raise InputError(f"{file} has more than one {self.kind}: add :{' or :'.join(names)}")
        if not names:
            wanted = "function" if self is PLANNER else f"class with {', '.join(self.methods)}"
            hint = f". If it is for mms, say '{MMS}python3 {file}'" if self is EXPLORER else ""
            raise InputError(f"{file} has no {self.kind}: it needs a {wanted}{hint}")
        return names[0]

    def _candidates(self, module: ModuleType) -> list[str]:
        own = {
            name: value
            for name, value in vars(module).items()
            if not name.startswith("_") and getattr(value, "__module__", "") == module.__name__
        }
        bases = {base for value in own.values() for base in getattr(value, "__mro__", ())[1:]}
        usual = "plan" if self is PLANNER else self.methods[0]
        if usual in own:
            return [usual]
        return [
            name
            for name, value in own.items()
            if callable(value)
            and all(_has_method(value, method) for method in self.methods)
            and not (isinstance(value, type) and value in bases)
        ]


def split_arguments(name: str) -> tuple[str, str]:
    """`mine.py:Pid(gain=2)` as `mine.py:Pid` and `(gain=2)`."""
    match = _WITH_ARGUMENTS.fullmatch(name)
    return (match[1], match[2]) if match else (name, "")


def _keywords(arguments: str) -> dict[str, Any]:
    try:
        call = ast.parse(f"f{arguments or '()'}", mode="eval").body
        if isinstance(call, ast.Call) and isinstance(call.func, ast.Name) and not call.args:
            keywords = {each.arg or "": ast.literal_eval(each.value) for each in call.keywords}
            if "" not in keywords and len(keywords) == len(call.keywords):
                return keywords
    except (SyntaxError, ValueError, TypeError):
        pass
    raise InputError(f"write the arguments {arguments} as in (gain=2.5, file='q.npy', fast=True)")


def label(choice: Any) -> str:
    """A name to show for whatever was chosen."""
    if isinstance(choice, partial):
        keywords = ", ".join(f"{name}={value!r}" for name, value in choice.keywords.items())
        return f"{label(choice.func)}({keywords})"
    return choice if isinstance(choice, str) else getattr(choice, "__name__", type(choice).__name__)


def is_class(found: Any) -> bool:
    return isinstance(_unbound(found), type)


def _unbound(found: Any) -> Any:
    """Without the arguments that it was given."""
    return found.func if isinstance(found, partial) else found


def _has_method(found: Any, name: str) -> bool:
    # `hasattr` would find the `__call__` that makes any class's objects
    return name in dir(_unbound(found))


@cache
def _import_built_in(entry: BuiltIn) -> Any:
    module, attribute = entry.target.split(":")
    found = getattr(import_module(f"micromouse.{module}"), attribute)
    return partial(found, entry.argument) if entry.argument else found


def _each(target: str, summaries: dict[str, str]) -> dict[str, BuiltIn]:
    return {name: BuiltIn(summary, target, name) for name, summary in summaries.items()}


_MMS_HOST = BuiltIn("an algorithm for mms", "mms.host:MmsExplorer")
_FLOOD = "flood fill from the goal"
_SEARCHES = {
    "dfs": "depth first",
    "bfs": "breadth first",
    "depth-limited": "depth first, down to a limit",
    "iterative-deepening": "depth first, one move deeper each round",
    "bidirectional": "uniform cost from both ends",
    "uniform-cost": "least g first",
    "hill-climbing": "only moves that bring the goal nearer",
    "greedy": "least h first",
    "beam": "breadth first, keeping the best few of each level",
    "weighted-astar": "algorithm A: least g + weight * h first",
    "divide-and-conquer": "find the route's midpoint, then solve each half",
}
_WALKERS = {
    "blind": "head for the goal and follow obstacles",
    "left-hand": "follow the wall on the left",
    "right-hand": "follow the wall on the right",
    "tremaux": "mark passages, and turn back on meeting a mark",
    "tarry": "never take a passage twice the same way",
    "modified-flood": "flood fill that updates only the cells that need it",
}

EXPLORER = PluginPoint(
    "explorer",
    ("next_cells",),
    {
        "fastest": BuiltIn("prove the fastest route", "exploration.built_in:Fastest"),
        **_each("exploration.built_in:Walking", {"flood": _FLOOD, **_WALKERS}),
    },
)
PLANNER = PluginPoint(
    "planner",
    ("__call__",),
    {
        "fastest": BuiltIn("the optimised racing line", "planning.fastest:fastest_trajectory"),
        "stop-and-turn": BuiltIn(
            "the quickest run that turns only at rest", "planning.stop_and_turn:stop_and_turn"
        ),
        "flood": BuiltIn(_FLOOD, "planning.cells.built_in:by_flood"),
        "astar": BuiltIn("A*: least g + h first", "planning.cells.built_in:by_astar"),
        **_each("planning.cells.built_in:step_by_step", _SEARCHES | _WALKERS),
    },
)
CONTROLLER = PluginPoint(
    "controller",
    ("command",),
    {"kanayama": BuiltIn("feedforward, and Kanayama's feedback", "control.controller:Kanayama")},
)
MAPPER = PluginPoint(
    "mapper",
    ("move", "sense"),
    {"kalman": BuiltIn("wall beliefs and a Kalman filter", "mapping.mapper:Mapper")},
)
STACK = PluginPoint(
    "stack", ("step",), {"bundled": BuiltIn("the four parts above, joined", "stack:Stack")}
)
PARTS = (EXPLORER, PLANNER, CONTROLLER, MAPPER)  #: of the bundled stack
PLUGIN_POINTS = (*PARTS, STACK)
