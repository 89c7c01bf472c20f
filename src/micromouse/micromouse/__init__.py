"""A navigation stack for maze-racing robots.

The public names load on first use, so that `micromouse --help` does not wait for numpy and numba.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Conditions": "sim.conditions",
    "Controller": "control.controller",
    "Explorer": "exploration.plugin",
    "InputError": "errors",
    "Mapper": "mapping.mapper",
    "MapperLike": "mapping.plugin",
    "Maze": "maze.walls",
    "Planner": "planning.plugin",
    "RaceResult": "recording.result",
    "Reference": "control.controller",
    "Robot": "robot.description",
    "Rules": "contest.rules",
    "Stack": "stack",
    "StackLike": "contest.plugin",
    "Trajectory": "trajectory.trajectory",
    **dict.fromkeys(("EAST", "NORTH", "WEST", "SOUTH", "OPEN", "WALL", "UNKNOWN"), "maze.walls"),
    "bench": "sweeps.api",
    "draw": "viz.drawing",
    "fastest_route": "planning.route.fastest_route",
    "fastest_trajectory": "planning.fastest",
    "flood": "planning.cells.flood",
    "grid_path": "planning.grid.path",
    "load_maze": "maze.formats",
    "load_recording": "recording.loading",
    "load_robot": "robot.reader",
    "neighbour": "maze.walls",
    "race": "recording.result",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'micromouse' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"micromouse.{_HOMES[name]}"), name)
    return globals()[name]
