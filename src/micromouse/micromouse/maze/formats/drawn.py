"""Drawn mazes: posts `o` or `+`, walls `---` and `|`, dots for unknown walls, and marks."""

import string

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.formats import marks
from micromouse.maze.formats.drawings import POSTS, Drawing
from micromouse.maze.formats.text import LineError, among, characters, first, joined, remark
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Maze

Mask = NDArray[np.bool_]
_MOST_DOORS = 4
_MARKS = marks.STARTS + marks.GOALS + marks.LONE_GOALS


def read(drawing: Drawing) -> Maze:
    rows, numbers, pitch = drawing
    codes = characters(rows)

    def refuse(mask: Mask, cause: str) -> None:
        if where := first(mask):
            row, column = where
            raise LineError(numbers[row], cause.format(found=rows[row][column], at=column + 1))

    on_post_row = (np.arange(len(rows)) % 2 == 0)[:, None]
    on_post_column = np.arange(len(rows[0])) % pitch == 0
    on_post, in_cell = on_post_row & on_post_column, ~on_post_row & ~on_post_column
    on_border = np.pad(np.zeros_like(codes[1:-1, 1:-1], np.bool_), 1, constant_values=True)
    # A mark stands in a cell, in a doorway, or on the post in the middle of the goal.
    marked = (on_border & ~on_post & among(codes, _MARKS + _MARKS.lower())) | (
        ~on_border & on_post & among(codes, marks.GOALS + marks.GOALS.lower())
    )
    allowed = np.select(
        [on_post, in_cell, on_post_row],
        [among(codes, POSTS + "-|. "), ~among(codes, "|\t"), among(codes, "-#. ")],
        among(codes, "|#. "),
    )
    refuse(~(allowed | marked), "{found!r} does not belong in column {at} of the drawing")

    # Each run of characters between two posts becomes one element of the lattice.
    starts = np.flatnonzero(on_post_column | np.roll(on_post_column, 1))
    lengths = np.diff(starts, append=len(rows[0]))
    solid = among(codes, "-|#") & ~on_post & ~in_cell
    walls = np.logical_or.reduceat(solid, starts, axis=1)
    partly = walls.repeat(lengths, axis=1) & ~solid & ~marked
    refuse(partly, "the wall at column {at} is only partly drawn")
    dotted = np.logical_or.reduceat(codes == ord("."), starts, axis=1)
    walls |= dotted & np.logical_and.reduceat(on_border, starts, axis=1)  # unseen, but it stands
    doors = ~walls
    doors[1:-1, 1:-1] = doors[::2, ::2] = False
    # Many gaps, above all in the bottom wall, are the inner walls of a maze that was cut short.
    too_many = doors.sum() > _MOST_DOORS or doors[-1].sum() > 1 + doors.shape[1] // 32
    refuse((doors & too_many).repeat(lengths, axis=1), "the outer wall is open at column {at}")

    start, goals = marks.ends(
        _marks(drawing, marked | _texts(codes, in_cell)), others_are_text=True
    )
    start, goals = _through_doors(doors, start, goals, numbers)
    lattice = np.where(walls | doors, WALL, np.where(dotted, UNKNOWN, OPEN)).astype(np.uint8)
    return Maze.from_walls(lattice[::-1], start, goals)


def _texts(codes: NDArray[np.uint8], in_cell: Mask) -> Mask:
    """What may be a mark in a cell: an S, G or E anywhere, or another that is no part of a word."""
    text = np.pad(in_cell & (codes != ord(" ")), ((0, 0), (1, 1)))
    alone = text[:, 1:-1] & ~text[:, :-2] & ~text[:, 2:]
    letter = among(codes, string.ascii_letters + _MARKS)
    return (alone & letter) | (in_cell & among(codes, "SsGgEe"))


def _marks(drawing: Drawing, where: Mask) -> list[marks.Mark]:
    """A mark counts for each cell that it touches."""
    rows, numbers, pitch = drawing
    width, height = len(rows[0]) // pitch, len(rows) // 2
    return [
        marks.Mark(rows[row][column], numbers[row], (x, height - 1 - down))
        for row, column in np.argwhere(where).tolist()
        for x in {(column - 1) // pitch, column // pitch}
        for down in {(row - 1) // 2, row // 2}
        if 0 <= x < width and 0 <= down < height
    ]


def _through_doors(
    doors: Mask, start: Cell | None, goals: list[Cell], numbers: list[int]
) -> tuple[Cell, list[Cell]]:
    """The cells inside the doors stand for ends that have no mark. The first is the way in."""
    width, height = doors.shape[1] // 2, doors.shape[0] // 2
    inside = {
        (min(column // 2, width - 1), height - 1 - min(row // 2, height - 1)): row
        for row, column in np.argwhere(doors).tolist()
    }
    spare = [cell for cell in inside if cell != start and cell not in goals]
    if start is None and len(spare) > 2 - bool(goals):
        cause = "the outer wall is open in several places: mark the start S and the goal G"
        raise LineError(numbers[inside[spare[-1]]], cause)
    if start is None and not goals and len(spare) == 1 and spare != [(0, 0)]:
        remark("taking its one door for the goal")
    elif start is None and spare:
        start = spare.pop(0)
    return start or (0, 0), goals or spare


def draw_maze(maze: Maze, post: str = "o") -> str:
    """The maze as text, north at the top, with its marks."""
    lattice = maze.lattice
    codes = np.full((lattice.shape[0], 4 * maze.width + 1), ord(" "), np.uint8)
    codes[::2, ::4] = ord(post)
    codes[1::2, ::4] = characters([" |."])[0, lattice[1::2, ::2]]
    for offset, symbols in enumerate((" - ", " -.", " - "), 1):
        codes[::2, offset::4] = characters([symbols])[0, lattice[::2, 1::2]]
    for x, y in maze.goals:
        codes[2 * y + 1, 4 * x + 2] = ord("G")
    x, y = maze.start
    codes[2 * y + 1, 4 * x + 2 - (maze.start in maze.goals)] = ord("S")
    return joined(codes[::-1])
