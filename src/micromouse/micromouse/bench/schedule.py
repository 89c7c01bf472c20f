"""From the names that were typed to the races of a sweep."""

import math
from collections.abc import Mapping, Sequence
from itertools import product

from micromouse.bench.entrants import expand, snapshot
from micromouse.bench.trial import Entrant, Heat, Trial
from micromouse.contest.rules import choose_rules
from micromouse.errors import InputError
from micromouse.maze.formats import load_maze
from micromouse.plugins.registry import PLUGIN_POINTS
from micromouse.resources import user_path
from micromouse.robot.reader import load_robot
from micromouse.sim.conditions import named_conditions

MOST_RACES = 1_000_000
_MAZE_SUFFIXES = {".txt", ".maz", ".num", ".map", ".maze", ".blocks", ".lay", ".yaml"}


def heats_of(robots: Sequence[str], conditions: Sequence[str], rules: str, runs: int) -> list[Heat]:
    """One for each robot under each of the conditions."""
    heats = []
    for name in dict.fromkeys(robots):
        robot = load_robot(name, complete=True)
        chosen = choose_rules(rules, robot.speed / robot.cell)
        for errors in dict.fromkeys(conditions):
            heats.append(Heat(name, robot, errors, named_conditions(errors), rules, chosen, runs))
    return heats


def trials_of(
    paths: Sequence[str], heats: Sequence[Heat], plugins: Mapping[str, Sequence[str]], seeds: int
) -> list[Trial]:
    """Every combination, an entrant at a time, since no worker is shared by two users' code."""
    names = list(dict.fromkeys(name for path in paths for name in _mazes_in(path)))
    choices = []
    for point in PLUGIN_POINTS:
        chosen = dict.fromkeys(
            name for typed in plugins[point.kind] for name in expand(point, typed)
        )
        choices.append([snapshot(point, name) for name in chosen])
    if len(names) * len(heats) * math.prod(map(len, choices)) * seeds > MOST_RACES:
        raise InputError(f"that is more than {MOST_RACES:,} races")
    robots = {heat.robot_name: heat.robot for heat in heats}
    mazes = {(name, robot): load_maze(name, robots[robot]) for name in names for robot in robots}
    return [
        Trial(name, mazes[name, heat.robot_name], heat, entrant, seed)
        for entrant in map(Entrant._make, product(*choices))
        for name, heat, seed in product(names, heats, range(seeds))
    ]


def _mazes_in(path: str) -> list[str]:
    """Hidden files and folders are left out: editors and notebooks keep their copies there."""
    folder = user_path(path)
    if not folder.is_dir():
        return [path]
    files = sorted(
        str(file)
        for file in folder.rglob("*")
        if file.suffix.lower() in _MAZE_SUFFIXES
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
        and file.is_file()
    )
    if not files:
        raise InputError(f"{path} holds no mazes")
    return files
