"""From the names and objects that were given to the races of a sweep."""

import logging
import math
from collections import defaultdict
from collections.abc import Callable, Iterator, KeysView, Mapping, Sequence, ValuesView
from importlib import invalidate_caches
from itertools import chain, count, product
from os import PathLike
from pathlib import Path
from typing import Any

from micromouse.contest.rules import Rules, choose_rules
from micromouse.errors import InputError
from micromouse.maze.formats import load_maze
from micromouse.maze.walls import Maze
from micromouse.plugins import limits
from micromouse.plugins.registry import PARTS, STACK, PluginPoint, label
from micromouse.resources import ROBOTS, bundled, user_path
from micromouse.robot.description import Robot
from micromouse.robot.reader import load_robot
from micromouse.sim.conditions import Conditions, named_conditions
from micromouse.sweeps.code import Code, snapshot
from micromouse.sweeps.discovery import expand
from micromouse.sweeps.trial import Entrant, Heat, Trial

MOST_RACES = 1_000_000
_MAZE_SUFFIXES = {".txt", ".maz", ".num", ".map", ".maze", ".blocks", ".lay", ".yaml"}
_SEVERAL = (list, tuple, set, Iterator, KeysView, ValuesView)
_log = logging.getLogger(__name__)


def heats_of(robots: Any, conditions: Any, rules: str | Path | Rules, runs: int) -> list[Heat]:
    """One for each robot under each of the conditions."""
    heats, rules_name = [], rules.name if isinstance(rules, Rules) else str(rules)
    for name, given in _by_name(robots, Robot, _robots_in).items():
        robot = load_robot(given, complete=True) if isinstance(given, str) else given
        chosen = choose_rules(rules, robot.speed / robot.cell)
        for title, errors in _by_name(conditions, Conditions).items():
            heats.append(
                Heat(name, robot, title, named_conditions(errors), rules_name, chosen, runs)
            )
    return heats


def entrants_of(plugins: Mapping[str, Any]) -> list[Entrant]:
    """Every combination of parts in the bundled stack, and each other stack by itself."""
    invalidate_caches()
    parts = [_codes(point, plugins.get(point.kind, point.default)) for point in PARTS]
    stacks = _codes(STACK, plugins.get(STACK.kind, STACK.default))
    if math.prod(map(len, parts)) > MOST_RACES:
        raise InputError(f"that is more than {MOST_RACES:,} races")
    joined = [Entrant(*choice) for choice in product(*parts)]
    if joined == [Entrant()] and Entrant().stack not in stacks:
        joined = []
    return joined + [Entrant(stack=code) for code in stacks if code != Entrant().stack]


def baseline_of(name: str, entrants: Sequence[Entrant]) -> Entrant:
    """The entrant that has this name where the others differ, and their choices where they agree.

    `explorer=flood` and the like say where.
    """
    points = {point.kind: point for point in (*PARTS, STACK)}
    codes = {kind: {getattr(entrant, kind) for entrant in entrants} for kind in points}
    kind, equals, choice = name.partition("=")
    if not (equals and kind in points):
        choice = name

        def fit(kind: str) -> tuple[bool, bool, int]:
            is_known = points[kind].is_built_in(name) or any(c.name == name for c in codes[kind])
            return is_known, any(code.digest for code in codes[kind]), len(codes[kind])

        kind = max(points, key=fit)
    chosen = {kind: snapshot(points[kind], choice)}
    for part in PARTS if kind != STACK.kind else ():
        if part.kind != kind and len(codes[part.kind]) == 1:
            (chosen[part.kind],) = codes[part.kind]
    return Entrant(**chosen)


def trials_of(
    mazes: Any, heats: Sequence[Heat], entrants: Sequence[Entrant], seeds: int
) -> list[Trial]:
    named = _by_name(mazes, Maze, _mazes_in)
    if len(named) * len(heats) * len(entrants) * seeds > MOST_RACES:
        raise InputError(f"that is more than {MOST_RACES:,} races")
    robots, settings = {heat.robot_name: heat.robot for heat in heats}, limits.settings()
    loaded = {
        (name, robot): load_maze(maze, robots[robot]) if isinstance(maze, str) else maze
        for (name, maze), robot in product(named.items(), robots)
    }
    return [
        Trial(name, loaded[name, heat.robot_name], heat, entrant, seed, settings)
        for entrant, name, heat, seed in product(entrants, named, heats, range(seeds))
    ]


def _by_name(
    given: Any, kind: type, expand: Callable[[str], list[str]] = lambda name: [name]
) -> dict[str, Any]:
    """One thing, a list of them, or a dictionary of them by name. Objects get unlike names."""
    named: dict[str, Any] = {}
    if isinstance(given, Mapping):
        named = {str(name): _plain(thing) for name, thing in given.items()}
    else:
        for thing in map(_plain, given if isinstance(given, _SEVERAL) else [given]):
            if isinstance(thing, str):
                named |= {name: name for name in expand(thing)}
            else:
                stem = thing.name if isinstance(thing, Robot) else label(thing)
                names = chain([stem], (f"{stem} {number}" for number in count(2)))
                named[next(name for name in names if name not in named)] = thing
    if not named:
        raise InputError("a list is empty, so there is nothing to race")
    for thing in named.values():
        if thing is None or not isinstance(thing, str | kind):
            raise InputError(f"{thing!r:.40} is not a name, nor any {kind.__name__}")
    return named


def _plain(thing: Any) -> Any:
    return str(thing) if isinstance(thing, PathLike) else thing


def _codes(point: PluginPoint, given: Any) -> list[Code]:
    def files_in(typed: str) -> list[str]:
        names, left_out = expand(point, typed)
        by_reason = defaultdict(list)
        for path, reason in sorted(left_out.items()):
            by_reason[reason].append(str(path))
        for reason, paths in by_reason.items():
            _log.warning("Left out (%s): %s", reason, ", ".join(paths))
        return names

    return [
        snapshot(point, choice) if isinstance(choice, str) else snapshot(point, name, choice)
        for name, choice in _by_name(given, object, files_in).items()
    ]


def _mazes_in(name: str) -> list[str]:
    return _files_in(name, _MAZE_SUFFIXES, "mazes")


def _robots_in(name: str) -> list[str]:
    return [name] if name in bundled(ROBOTS) else _files_in(name, {".yaml", ".yml"}, "robots")


def _files_in(name: str, suffixes: set[str], what: str) -> list[str]:
    """Hidden files and folders are left out: editors and notebooks keep their copies there."""
    folder = user_path(name)
    if not folder.is_dir():
        return [name]
    files = sorted(
        str(file)
        for file in folder.rglob("*")
        if file.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and file.is_file()
    )
    if not files:
        raise InputError(f"{name} holds no {what}")
    return files
