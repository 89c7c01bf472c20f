"""A* over a maze's cells, compiled. `micromouse.search.astar` is the one to read first."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.walls import OPEN, STEPS, Lattice, Maze
from micromouse.planning.cells.maze_problem import goal_boxes

Ints = NDArray[np.int64]


class Shortest(NamedTuple):
    cells: Ints  #: (x, y) from the start to the nearest goal; none if there is no route
    expanded: int
    largest_frontier: int


def astar(maze: Maze) -> Shortest:
    """A route of the fewest moves. Unknown walls count as present."""
    goals, boxes = np.array(maze.goals, np.int64), np.array(goal_boxes(maze.goals), np.int64)
    return Shortest(*_astar(maze.lattice, *maze.start, goals, boxes))


@kernel
def _astar(lattice: Lattice, x: int, y: int, goals: Ints, boxes: Ints) -> tuple[Ints, int, int]:
    height, width = lattice.shape[0] // 2, lattice.shape[1] // 2
    is_goal = np.zeros((height, width), np.bool_)
    for i in range(len(goals)):
        is_goal[goals[i, 1], goals[i, 0]] = True
    moves = np.full((height, width), height * width, np.int64)  # g; more than any route, so far
    arrival = np.zeros((height, width), np.int8)  # the heading on which the best path enters
    moves[y, x] = 0
    h = _distance(x, y, boxes)
    heap = [(h, h, 0, x, y)]  # f, h, age and cell: ties go nearest the goal, then to the oldest
    expanded, age, waiting, largest = 0, 0, 1, 1
    while heap:
        f, h, _, x, y = heapq.heappop(heap)
        g = f - h
        if g > moves[y, x]:
            continue  # a shorter path has overtaken this entry
        if is_goal[y, x]:
            return _trace_back(arrival, x, y, g), expanded, largest
        expanded += 1
        waiting -= 1
        for heading in range(4):
            dx, dy = STEPS[heading]
            to_x, to_y = x + dx, y + dy
            if lattice[2 * y + 1 + dy, 2 * x + 1 + dx] != OPEN:
                continue
            if 0 <= to_x < width and 0 <= to_y < height and g + 1 < moves[to_y, to_x]:
                if moves[to_y, to_x] == height * width:
                    waiting += 1
                moves[to_y, to_x], arrival[to_y, to_x] = g + 1, heading
                h, age = _distance(to_x, to_y, boxes), age + 1
                heapq.heappush(heap, (g + 1 + h, h, age, to_x, to_y))
        largest = max(largest, waiting)
    return np.empty((0, 2), np.int64), expanded, largest


@kernel
def _distance(x: int, y: int, boxes: Ints) -> int:
    """The moves to the nearest box if there were no walls."""
    least = 1 << 30
    for i in range(len(boxes)):
        dx = max(boxes[i, 0] - x, 0) + max(x - boxes[i, 2], 0)
        dy = max(boxes[i, 1] - y, 0) + max(y - boxes[i, 3], 0)
        least = min(least, dx + dy)
    return least


@kernel
def _trace_back(arrival: NDArray[np.int8], x: int, y: int, moves: int) -> Ints:
    cells = np.empty((moves + 1, 2), np.int64)
    for i in range(moves, -1, -1):
        cells[i, 0], cells[i, 1] = x, y
        dx, dy = STEPS[arrival[y, x]]
        x, y = x - dx, y - dy
    return cells
