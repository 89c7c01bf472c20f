"""What the planners of a speed run return, and where such a run comes to rest."""

from dataclasses import dataclass

from micromouse.maze.walls import Cell, Maze, heading_between
from micromouse.planning.route.graph import MOST_DEPTH, Ints
from micromouse.trajectory.trajectory import Trajectory


@dataclass(frozen=True, eq=False)
class SpeedRun(Trajectory):
    """A trajectory from rest in the middle of the start cell to rest in the goal."""

    time: float  #: seconds until the goal is entered
    cells: Ints  #: (x, y) of the route's cells, from the start to the first goal cell
    optimised: bool  #: False if no line passed the checks, so that the run stops to turn
    expanded: int = 0  #: states that the search for a route expanded


def run_out(maze: Maze, route: Ints) -> list[Cell]:
    """The goal cells straight ahead of a route's end: the room it has to brake in."""
    cells: list[Cell] = []
    if len(route) > 1:
        before, cell = ((x, y) for x, y in route[-2:].tolist())
        heading = heading_between(before, cell)
        while cell in maze.goals and len(cells) < MOST_DEPTH:
            ahead = dict(maze.exits(cell)).get(heading)
            if ahead is None or ahead not in maze.goals:
                break
            cells.append(cell := ahead)
    return cells
