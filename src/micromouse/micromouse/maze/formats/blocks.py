"""Block mazes, as programming courses use them: a character for each block, solid or floor."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from micromouse.maze.formats import marks
from micromouse.maze.formats.block_rows import Rows, is_of_spaces, materials
from micromouse.maze.formats.text import LineError, among, characters, joined, remark, settle
from micromouse.maze.grid import OccupancyGrid, check_pixels
from micromouse.maze.walls import MAX_SIDE, Cell

Mask = NDArray[np.bool_]
_USUAL = "#█▓⬛%1*XxW@?⬜-_oO0 "  # from the surest wall to the surest floor; ? is any other


def read(found: Rows, chosen: str = "") -> OccupancyGrid:
    """`chosen` is the wall's character, if the user named it."""
    rows, kinds = _squared(found)
    wall, floor = sorted(kinds, key=lambda c: _USUAL.index(c if c in _USUAL else "?"))
    if chosen and chosen not in (wall, floor):
        raise settle(found.lines[0], f"it is not built of {chosen!r}", [f"wall={wall}"])
    # These two need not be ASCII, and take the places of characters that no maze has.
    codes = characters([row.replace(wall, "\0").replace(floor, "\1") for row in rows])
    solid, marked = codes == 0, ~among(codes, "\0\1.")
    if is_pacman := wall == "%" and among(codes, "P").any() and among(codes, ".").any():
        marked = among(codes, "P.")  # the food is the goal; ghosts and capsules are no obstacle
    if np.count_nonzero(marked) > MAX_SIDE**2:
        raise LineError(found.lines[0], f"a maze has at most {MAX_SIDE**2} marks")

    places = np.argwhere(marked).tolist()
    letters = "".join(rows[row][column] for row, column in places)
    if is_pacman:
        letters = letters.replace(".", "G")
    elif letters.isdigit() and len(set(letters)) == 2 and letters.count(min(letters)) == 1:
        remark(f"taking {min(letters)} for the start and {max(letters)} for the goal")
        letters = letters.replace(min(letters), "S").replace(max(letters), "G")
    found_marks = []
    for letter, (row, column) in zip(letters, places, strict=True):
        if not (letter.isalnum() or letter in marks.STARTS + marks.LONE_GOALS):
            cause = f"{letter!r} does not belong in column {column + 1} of a maze of {wall!r}"
            raise LineError(found.lines[row], cause)
        found_marks.append(marks.Mark(letter, found.lines[row], (column, len(rows) - 1 - row)))
    is_sure = chosen or wall in "#█" or floor == " "
    if chosen == floor or not (is_sure or is_wall(solid, marked, (wall, floor), found.lines[0])):
        solid = ~solid & ~marked
    _check_border(solid | marked, found.lines)
    return as_grid(solid, *marks.ends(found_marks))


def _squared(found: Rows) -> tuple[list[str], str]:
    """The rows without their indentation, one character to a block; and their `materials`."""
    rows, kinds = [row.rstrip() for row in found.rows], materials(found.rows)
    indent = min(len(row) - len(row.lstrip()) for row in rows if row)
    if "%" in kinds and set(rows[-1].strip()) == {"%"} and len(rows[-1]) == len(rows[0]) + 1:
        rows[-1] = rows[-1][:-1]  # as in one of Berkeley's own layouts
    end, of_spaces = max(map(len, rows)), is_of_spaces(rows, kinds)
    check_pixels(end - indent, len(rows))
    for line, row in zip(found.lines, rows, strict=True):
        if len(row) < end and ("." in row or not of_spaces):
            raise LineError(line, f"{len(row) - indent} blocks where others have {end - indent}")
    rows = [row.ljust(end)[indent:] for row in rows]
    if end - indent > 2 and all(row[1::2].isspace() for row in rows):  # typed as `# # #`
        rows = [row[::2] for row in rows]
        return rows, materials(rows)
    # Characters are twice as tall as wide, so some draw each block as two.
    left, right = ([row[half::2] for row in rows] for half in (0, 1))
    walls = [[[c == kinds[0] for c in row] for row in half[:MAX_SIDE]] for half in (left, right)]
    is_drawn = not kinds.isascii() or sum(row[0] == kinds[0] for row in rows) > len(rows) - 3 > -1
    if is_drawn and walls[0] == walls[1] and rows[::2] != rows[1::2]:
        pairs = (zip(*halves, strict=True) for halves in zip(left, right, strict=True))
        rows = ["".join(b if a in kinds + "." else a for a, b in row) for row in pairs]
    return rows, kinds


def is_wall(these: Mask, marked: Mask, names: tuple[str, str], line: int | None) -> bool:
    """Whether the blocks of the first name are the walls. Refuses if it could be either."""
    ways, is_usual = these | marked, any(name in (*_USUAL, "black") for name in names)
    border = _border(ways)
    if border.mean() > 0.8 or (border.mean() < 0.2 and not is_usual):
        return bool(border.mean() > 0.8)

    from scipy.ndimage import label  # slow to import

    # Custom makes them the walls, unless they would do as corridors: from corner to corner, or
    # all over the inside of a border, which might also be a margin.
    regions, count = label(ways)
    inside = ways[1:-1, 1:-1] if min(ways.shape) > 4 or border.sum() == 2 else ways[:0]
    reach = inside.size and inside[[0, -1]].any(1).all() and inside[:, [0, -1]].any(0).all()
    enclosed = reach and border.sum() <= 2 and (count == 1 or _border(inside).mean() > 0.8)
    if enclosed and border.sum() == 2 and count == 1 and min(ways.shape) > 4:  # no margin has doors
        remark(f"taking {names[1]} for a wall and {names[0]} for floor")
        return False
    if is_usual and not (enclosed or regions[0, 0] == regions[-1, -1] != 0):
        return True
    cause = "either {} or {} could be the wall".format(*names)
    raise settle(line, cause, [f"wall={name}" for name in names])


def as_grid(solid: Mask, start: Cell | None = None, goals: Iterable[Cell] = ()) -> OccupancyGrid:
    """`solid` has its rows from the top."""
    grid = replace(OccupancyGrid.from_blocks(solid[::-1]), diagonal=False)
    return grid.with_ends(
        start and (float(start[0]), float(start[1])), [(float(x), float(y)) for x, y in goals]
    )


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
    return np.concatenate((blocks[0], blocks[1:-1, 0], blocks[1:-1, -1], blocks[-1]))


def _check_border(solid: Mask, lines: list[int]) -> None:
    """A border may have doors, or be left out; but one side missing alone is damage."""
    north, south, west, east = solid[0], solid[-1], solid[:, 0], solid[:, -1]

    def walled(side: Mask) -> bool:
        return bool(len(side) and side[0] and side[-1] and (~side).sum() <= min(len(side) // 4, 2))

    if walled(north[:-1]) and walled(west) and east.sum() == 1 and not (east[0] or east[-1]):
        raise LineError(lines[int(east.argmax())], "this row is longer than the others")
    if walled(north) and walled(west) and walled(east[:-1]) and not walled(south):
        raise LineError(lines[-1], "the maze is cut short: it has no bottom wall")
