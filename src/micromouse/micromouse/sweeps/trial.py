"""One race of a sweep."""

import hashlib
import math
import os
import re
import secrets
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from micromouse.contest.rules import Rules
from micromouse.errors import InputError
from micromouse.maze.walls import Maze
from micromouse.plugins.local import users_code
from micromouse.plugins.registry import CONTROLLER, EXPLORER, MAPPER, PLANNER, PLUGIN_POINTS, STACK
from micromouse.plugins.session import Session
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions
from micromouse.sim.contest_run import ContestRun, Result
from micromouse.sweeps.code import Code

NOT_RACED = "not raced: "  #: begins the message of an entrant that could not be loaded
#: Failures that a missing package or file can cause. Only the message of one is in a results file.
_BROKE = re.compile(
    rf"{NOT_RACED}|the [\w ]+ (raised|ended its|exited with|died|cannot be started)"
)
_LOG_BYTES, _LOG_LINES = 8000, 25


class Entrant(NamedTuple):
    """What is ranked: a choice for each plug-in point."""

    explorer: Code = Code(EXPLORER.default)
    planner: Code = Code(PLANNER.default)
    controller: Code = Code(CONTROLLER.default)
    mapper: Code = Code(MAPPER.default)
    stack: Code = Code(STACK.default)

    @property
    def is_built_in(self) -> bool:
        return not any(code.digest for code in self)

    @property
    def processes(self) -> int:
        """Of its own, in each race."""
        return sum(bool(code.digest) and code.given is None for code in self)

    @property
    def choices(self) -> dict[str, str]:
        """The names that are not the defaults, by their options."""
        pairs = zip(PLUGIN_POINTS, self, strict=True)
        return {point.kind: code.name for point, code in pairs if code.name != point.default}


def names_of(entrants: Iterable[Entrant]) -> dict[Entrant, str]:
    """By the parts for which anyone has chosen other than the default, or by a stack of its own."""
    entrants = list(entrants)
    chosen = {kind for entrant in entrants for kind in entrant.choices} or {"explorer"}
    kinds = [kind for kind in Entrant._fields if kind in chosen and kind != STACK.kind]
    return {
        entrant: entrant.choices.get(STACK.kind)
        or " + ".join(getattr(entrant, kind).name for kind in kinds or [STACK.kind])
        for entrant in entrants
    }


@dataclass(frozen=True)
class Heat:
    """All that entrants must share if they are to be compared, with the names that were typed."""

    robot_name: str
    robot: Robot
    conditions_name: str
    conditions: Conditions
    rules_name: str
    rules: Rules
    runs: int = 1

    @cached_property
    def facts(self) -> str:
        """Rules of another class never pass for unchanged, since their `score` may not be."""
        unknown = "" if type(self.rules) is Rules else secrets.token_hex()
        return repr((self.robot, self.conditions, self.rules, self.runs)) + unknown

    def __hash__(self) -> int:
        return hash(self.title)  # a robot has many fields

    def plain_score(self, result: Result) -> float:
        """Infinity with no run. The bonus is put back, since a ratio needs scores above zero."""
        return math.inf if result.score_s is None else result.score_s + self.rules.untouched_bonus

    @property
    def title(self) -> str:
        return f"{self.robot_name}, {self.conditions_name} conditions, {self.rules.name} rules"


@cache
def own_source() -> bytes:
    """A digest of the stack and the simulator, since another version's races are other races."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).digest()


@dataclass(frozen=True)
class Trial:
    """It carries its maze, robot and code, so that a worker needs none of the files."""

    maze_name: str
    maze: Maze
    heat: Heat
    entrant: Entrant
    seed: int
    limits: dict[str, str] = field(default_factory=dict, compare=False)  #: on users' code

    @cached_property
    def inputs(self) -> str:
        """A digest, by which a race is told from one with an edited file or other settings."""
        maze, code = self.maze, [(code.name, code.digest) for code in self.entrant]
        facts = repr((maze.lattice.shape, maze.start, maze.goals, maze.heading, code))
        facts += self.heat.facts + ("" if self.entrant.is_built_in else repr(self.limits))
        data = maze.lattice.tobytes() + facts.encode() + own_source()
        return "x" + hashlib.sha256(data).hexdigest()[:11]

    @property
    def settings(self) -> dict[str, str]:
        """The options of `race`, beyond robot, explorer and conditions, that are not defaults."""
        settings = self.entrant.choices | {"rules": self.heat.rules_name}
        settings["runs"] = "" if self.heat.runs == 1 else str(self.heat.runs)
        return {name: value for name, value in settings.items() if value and name != "explorer"}

    @property
    def can_be_sent(self) -> bool:
        """To another process, which could not import what a script or a notebook has defined."""
        return type(self.heat.rules) is Rules and all(code.given is None for code in self.entrant)

    def may_go_otherwise(self, result: Result) -> bool:
        """Whether the cause of a failure could be gone, though all the inputs are the same."""
        return not (result.finished or self.entrant.is_built_in) and bool(
            _BROKE.match(result.message)
        )

    def race(self) -> tuple[Result, str]:
        """With the end of the standard error of an entrant that fails, where a traceback is."""
        began = time.thread_time()
        log: list[str] = []
        try:
            with self.contest(log) as contest:
                result = contest.run()
        except InputError as error:
            if self.entrant.is_built_in:
                raise
            message = f"{NOT_RACED}{error}"
            for code in self.entrant:  # as it was typed, and not where this machine keeps it
                message = message.replace(code.choice(), code.name) if code.files else message
            result = Result(False, 0, 0, 0, 0.0, None, None, 0.0, message)
        else:
            cpu_time = time.thread_time() - began + contest.session.cpu_time
            result = replace(result, cpu_s=round(cpu_time, 3))
        return result, "" if result.finished else "\n".join(log)

    @contextmanager
    def contest(self, log: list[str] | None = None) -> Iterator[ContestRun]:
        """Afterwards, `log` has the last lines that the entrant wrote to standard error."""
        heat, entrant = self.heat, self.entrant
        chosen: dict[str, Any] = {kind: getattr(entrant, kind).choice() for kind in entrant.choices}
        with ExitStack() as ending:
            if any(code.given is not None for code in entrant):
                ending.enter_context(users_code(self.seed))
            if entrant.processes:
                file = ending.enter_context(_log_file([] if log is None else log))
                ending.enter_context(Session(log=file, settings=self.limits).active())
            settings = heat.robot, heat.conditions, self.seed, heat.runs
            yield ContestRun(self.maze, *settings, rules=heat.rules, **chosen)


Races = list[tuple[Trial, Result]]  #: each entrant's, on the same mazes and seeds as its rivals'


@contextmanager
def _log_file(lines: list[str]) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="micromouse-", ignore_cleanup_errors=True) as folder:
        path = Path(folder, "log")
        path.touch()
        try:
            yield str(path)
        finally:
            with path.open("rb") as file:
                file.seek(max(file.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
                lines += file.read().decode("utf-8", "replace").splitlines()[-_LOG_LINES:]
