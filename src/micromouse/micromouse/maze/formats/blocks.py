"""Block mazes, as programming courses use them: a character for each block, solid or floor."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.formats import marks
from micromouse.maze.formats.block_rows import Rows
from micromouse.maze.formats.text import (
    LineError,
    among,
    characters,
    joined,
    remark,
    remark_on_numbers,
)
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import MAX_SIDE, Cell

Mask = NDArray[np.bool_]


def read(found: Rows) -> OccupancyGrid:
    wall, floor = found.wall, found.floor
    # The one character that need not be ASCII takes the place of one that no maze has.
    codes = characters([row.replace(wall, "\0") for row in found.rows])
    solid, marked = codes == 0, (codes != 0) & ~among(codes, floor)
    is_pacman = wall == "%" and among(codes, "P").any() and among(codes, ".").any()
    if is_pacman:  # the food is the goal; ghosts and capsules are no obstacle to a search
        marked = among(codes, "P.")
    if np.count_nonzero(marked) > MAX_SIDE**2:
        raise LineError(found.numbers[0], f"a maze has at most {MAX_SIDE**2} marks")

    places = np.argwhere(marked).tolist()
    letters = [found.rows[row][column] for row, column in places]
    if is_pacman:
        letters = ["G" if letter == "." else "S" for letter in letters]
    elif len(set(letters)) == 2 and "".join(letters).isdigit() and letters.count(min(letters)) == 1:
        remark(f"taking {min(letters)} for the start and {max(letters)} for the goal")
        letters = list("".join(letters).translate({ord(min(letters)): "S", ord(max(letters)): "G"}))
    for letter, (row, column) in zip(letters, places, strict=True):
        if not (letter.isalnum() or letter in marks.STARTS + marks.LONE_GOALS):
            cause = f"{letter!r} does not belong in column {column + 1} of a maze of {wall!r}"
            raise LineError(found.numbers[row], cause)
    start, goals = marks.ends(
        [
            marks.Mark(letter, found.numbers[row], (column, len(codes) - 1 - row))
            for letter, (row, column) in zip(letters, places, strict=True)
        ]
    )
    if wall == "1" and (among(codes, "0") | solid | marked).all() and is_inverted(solid, marked):
        remark("taking 0 for a wall and 1 for floor")
        solid = ~solid & ~marked
    _check_border(solid | marked, found.numbers)
    if not (start and goals):
        remark_on_numbers(found.beside, codes.shape)
    return as_grid(solid, start, goals)


def as_grid(solid: Mask, start: Cell | None = None, goals: Iterable[Cell] = ()) -> OccupancyGrid:
    """`solid` has its rows from the top."""
    grid = replace(OccupancyGrid.from_blocks(solid[::-1]), diagonal=False)
    return grid.with_ends(
        start and (float(start[0]), float(start[1])), [(float(x), float(y)) for x, y in goals]
    )


def is_inverted(ones: Mask, marked: Mask) -> bool:
    """Whether the ones of a table of 0 and 1 are its corridors, and not its walls as is usual."""
    if min(ones.shape) < 3 or (ones | marked)[_border(ones)].mean() > 0.8:
        return False
    corners = (ones | marked)[[0, -1], [0, -1]].all()
    inside = (ones | marked)[1:-1, 1:-1]
    # Within a border of zeros, corridors reach every side. So would a wall, if the zeros were a
    # margin round the maze; but it would have no gaps.
    enclosed = (
        np.count_nonzero((ones | marked)[_border(ones)]) <= 2
        and all(side.any() for side in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
        and np.count_nonzero(~inside[_border(inside)]) > 2 * (not ones[_border(ones)].any())
    )
    if not (corners or enclosed):
        return False

    from scipy.ndimage import label  # slow to import

    regions, count = label(ones | marked)
    if enclosed:
        return bool(count == 1)
    zeros_join_the_marks = len(set(label(~ones)[0][marked])) == 1
    return bool(regions[0, 0] == regions[-1, -1] and not zeros_join_the_marks)


def write(grid: OccupancyGrid) -> str:
    """Unknown pixels become solid. Floor on the border is a dot, which no editor trims."""
    codes = np.full(grid.data.shape, ord("."), np.uint8)
    codes[1:-1, 1:-1] = ord(" ")
    codes[grid.blocked()] = ord("#")
    for mark, points in (("E", grid.goals), ("S", [grid.start] if grid.start else [])):
        for pixel in map(grid.pixel_at, points):
            if pixel and codes[pixel] != ord("#"):
                codes[pixel] = ord(mark)
    return joined(codes[::-1])


def _border(blocks: Mask) -> Mask:
    border = np.ones_like(blocks)
    border[1:-1, 1:-1] = False
    return border


def _check_border(solid: Mask, numbers: list[int]) -> None:
    """A border may have doors, or be left out; but one side missing alone is damage."""
    north, south, west, east = solid[0], solid[-1], solid[:, 0], solid[:, -1]

    def walled(side: Mask) -> bool:
        return bool(len(side) and side[0] and side[-1] and (~side).sum() <= min(len(side) // 4, 2))

    if walled(north[:-1]) and walled(west) and east.sum() == 1 and not (east[0] or east[-1]):
        raise LineError(numbers[int(east.argmax())], "this row is longer than the others")
    has_three_sides = walled(north) and walled(west) and walled(east[:-1])
    if has_three_sides and not walled(south):
        raise LineError(numbers[-1], "the maze is cut short: it has no bottom wall")
