"""A route of cells as mms drives it: straight moves on a grid of half cells, in eight headings."""

from itertools import groupby, pairwise
from typing import NamedTuple

from micromouse.maze.walls import Cell, heading_between

HALF_STEPS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))


class Move(NamedTuple):
    heading: int  #: in eighths of a turn from east
    half_steps: int


def moves_along(cells: list[Cell], diagonals: bool) -> list[Move]:
    """From the middle of the first cell to the middle of the last.

    A diagonal goes from the middle of one opening to the next, missing the cell's centre. A lone
    corner is not cut, since mms charges as much for each 45 degree turn as for a right angle.
    """
    headings = [heading_between(*pair) for pair in pairwise(cells)]
    turns = [False, *((after - before) % 2 == 1 for before, after in pairwise(headings)), False]
    points = []
    for i, (x, y) in enumerate(cells):
        if i:
            points.append((x + cells[i - 1][0] + 1, y + cells[i - 1][1] + 1))
        if not (diagonals and turns[i] and (turns[i - 1] or turns[i + 1])):
            points.append((2 * x + 1, 2 * y + 1))
    ways = (HALF_STEPS.index((b[0] - a[0], b[1] - a[1])) for a, b in pairwise(points))
    return [Move(way, len(list(run))) for way, run in groupby(ways)]
