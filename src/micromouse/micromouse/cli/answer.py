"""A plan on a maze or on a grid, in the one form that `solve` prints and draws."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from micromouse.maze.geometry import Floats
from micromouse.maze.walls import Maze
from micromouse.planning.cells.astar import Ints
from micromouse.planning.planners import Options, Outcome, plan, warm_up
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import YAW, Trajectory, X

WORDS = {
    Outcome.FOUND: "found",
    Outcome.NONE_EXISTS: "no route",
    Outcome.CUT_OFF: "cut off",
    Outcome.STUCK: "stuck",
}


@dataclass(frozen=True, eq=False)
class Answer:
    planner: str
    outcome: str
    message: str
    cells: Ints  #: as the map's users count them
    points: Floats  #: x and y along the route, in metres
    length: float
    time: float | None
    expanded: int
    largest_frontier: int | None
    planning_time: float
    trajectory: Callable[[], Trajectory | None]  #: a long walk's is large, so made on demand

    @property
    def found(self) -> bool:
        return self.outcome == "found"

    @property
    def moves(self) -> int:
        return len(self.cells) - 1

    def figures(self) -> dict[str, Any]:
        return {
            "planner": self.planner,
            "found": self.found,
            "outcome": self.outcome,
            "message": self.message,
            "moves": self.moves if self.found else None,
            "length_m": round(self.length, 6) if self.found else None,
            "time_s": None if self.time is None else round(self.time, 6),
            "expanded": int(self.expanded),
            "largest_frontier": self.largest_frontier,
            "planning_ms": round(self.planning_time * 1e3, 4),
            "cells": self.cells.tolist(),
        }


def answer_on_maze(maze: Maze, robot: Robot, planner: str, options: Options) -> Answer:
    warm_up(robot, planner)
    made = plan(maze, robot, planner, options)
    points = made.line.table[:, X:YAW] if made.line else (made.cells + 0.5) * robot.cell
    return Answer(
        planner,
        WORDS[made.outcome],
        made.message,
        made.cells,
        points,
        made.length,
        made.time,
        made.expanded,
        made.largest_frontier,
        made.planning_time,
        lambda: made.run,
    )
