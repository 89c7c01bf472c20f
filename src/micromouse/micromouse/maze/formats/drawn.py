"""Drawn mazes: posts `o` or `+`, walls `---` and `|`, dots for unknown walls, marks S and G."""

import re

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.formats.text import LineError, among, characters, first, joined
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Cell, Maze, check_size

_POSTS = "oO+"
_POST_ROW = re.compile(r"[oO+]([-. ]{1,3})[oO+][-oO+. ]*")
_CELL_ROW = re.compile(r"[|.].*[|.]")


def recognise(lines: list[str]) -> bool:
    return _top(lines) is not None


def read(lines: list[str]) -> Maze:
    """Read the drawing, whatever stands above and below it."""
    top = _top(lines)
    if top is None:
        raise InputError("there is no drawn maze: no line looks like +---+---+")
    pitch = 1 + min(lines[top].strip()[1:].translate(str.maketrans("oO", "++")).index("+"), 3)
    numbers, rows = _rows(lines, top, pitch)
    check_size(len(rows[0]) // pitch, len(rows) // 2)
    codes = characters(rows)

    def refuse(mask: np.ndarray, cause: str) -> None:
        if where := first(mask):
            row, column = where
            raise LineError(numbers[row], cause.format(found=rows[row][column], at=column + 1))

    on_post_row = (np.arange(len(rows)) % 2 == 0)[:, None]
    on_post_column = np.arange(len(rows[0])) % pitch == 0
    allowed = np.where(
        on_post_row,
        np.where(on_post_column, among(codes, _POSTS + "-. "), among(codes, "-. ")),
        np.where(on_post_column, among(codes, "|. "), ~among(codes, "|\t")),
    )
    refuse(~allowed, "{found!r} does not belong in column {at} of the drawing")

    # Each run of characters between two posts becomes one element of the lattice.
    starts = np.flatnonzero(on_post_column | np.roll(on_post_column, 1))
    lengths = np.diff(starts, append=len(rows[0]))
    solid = among(codes, "-|") & (on_post_row != on_post_column)
    walls = np.logical_or.reduceat(solid, starts, axis=1)
    refuse(walls.repeat(lengths, axis=1) & ~solid, "the wall at column {at} is only partly drawn")
    gaps = ~walls
    gaps[1:-1, 1:-1] = gaps[::2, ::2] = False
    refuse(gaps.repeat(lengths, axis=1), "the outer wall is open at column {at}")
    dotted = np.logical_or.reduceat(codes == ord("."), starts, axis=1)

    def marked(letters: str) -> list[Cell]:
        found = np.argwhere(among(codes, letters)).tolist()
        return [(column // pitch, (len(rows) - 2 - row) // 2) for row, column in found]

    start, *others = marked("Ss") or [(0, 0)]
    if others:
        raise LineError(numbers[-2 - 2 * others[0][1]], "a second start: a maze has one S")
    lattice = np.where(walls, WALL, np.where(dotted, UNKNOWN, OPEN)).astype(np.uint8)
    return Maze.from_walls(lattice[::-1], start, marked("Gg") or marked("Ee"))


def _top(lines: list[str]) -> int | None:
    for index, line in enumerate(lines):
        if "-" in line and _POST_ROW.fullmatch(line.strip()):
            return index
    return None


def _rows(lines: list[str], top: int, pitch: int) -> tuple[list[int], list[str]]:
    """The indices of the drawing's lines, and those lines without their indentation."""
    length = len(lines[top].strip())
    indent = len(lines[top].rstrip()) - length
    if (length - 1) % pitch:
        raise LineError(top, "the top wall does not end on a post: is the file cut short?")
    above = next((index for index in range(top - 1, -1, -1) if lines[index].strip()), None)
    if above is not None and len(row := lines[above].strip()) == length and row[0] == "|":
        raise LineError(above, "the top wall is missing or damaged above this line")
    # The drawing ends at its last row of posts, so that damage cannot pass for a smaller maze.
    filled = [index for index in range(top, len(lines)) if lines[index].strip()]
    last = max(n for n, index in enumerate(filled) if _POST_ROW.fullmatch(lines[index].strip()))
    numbers = filled[: last + 1]
    check_size(length // pitch, max(len(numbers) // 2, 1))
    after = lines[filled[last + 1]].strip() if last + 1 < len(filled) else ""
    goes_on = after.startswith("|") and len(after) <= length + pitch
    has_gaps = not set(lines[numbers[-1]].strip()) <= set(_POSTS + "-")
    if last == 0 or (goes_on and (has_gaps or _CELL_ROW.fullmatch(after))):
        raise LineError(filled[: last + 3][-1], "the maze is cut short: it has no bottom wall")
    rows: list[str] = []
    for index in numbers:
        row = lines[index].strip()
        if len(rows) % 2 and _POST_ROW.fullmatch(row):
            raise LineError(
                index, "expected a row of cells: is one missing, or is this a new maze?"
            )
        if len(row) != length:
            row = lines[index].rstrip()[indent:]  # an open west wall looks like indentation
        if len(row) != length:
            raise LineError(
                index,
                f"{len(row)} characters where the top wall has {length}: "
                "the outer wall is open, or the line is damaged",
            )
        rows.append(row)
    if len(rows) % 2 == 0:
        raise LineError(numbers[-1], "a row of the maze is missing")
    return numbers, rows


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
