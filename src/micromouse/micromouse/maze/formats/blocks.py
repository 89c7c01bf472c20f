"""Block mazes, as programming courses use them: `#` is solid, S the start and E the end."""

import re
from dataclasses import replace

import numpy as np

from micromouse.maze.formats.text import LineError, among, characters, first, joined
from micromouse.maze.grid import OccupancyGrid, check_pixels
from micromouse.maze.walls import MAX_SIDE

_START, _GOAL = "SsAa", "EeGgBb"
_ROW = re.compile(rf"[#. {_START}{_GOAL}]*")
_WORD = re.compile(r"[A-Za-z]{3}")


def count_rows(lines: list[str]) -> int:
    """How many lines could be rows of a block maze."""
    rows = list(filter(_is_row, lines))
    return len(rows) if len(rows) > 1 and any("#" in row for row in rows) else 0


def read(lines: list[str]) -> OccupancyGrid:
    """Read the blocks, whatever stands above and below them."""
    top, rows = _rows(lines)
    codes = characters(rows)
    if where := first(~among(codes, "#. " + _START + _GOAL)):
        row, column = where
        found = rows[row][column]
        raise LineError(top + row, f"{found!r} does not belong in column {column + 1} of a maze")
    if codes.shape[1] > 3 and (codes[:, 1::2] == ord(" ")).all():  # typed as `# # #`
        codes = codes[:, ::2]
    _check_border(codes, top)

    marks = []
    for letters in (_START, _GOAL):
        marked = among(codes, letters)
        if np.count_nonzero(marked) > MAX_SIDE**2:
            raise LineError(top, f"a maze has at most {MAX_SIDE**2} marks")
        found_at = np.argwhere(marked).tolist()
        if letters == _START and len(found_at) > 1:
            raise LineError(top + found_at[1][0], "a second start: a maze has one S")
        marks.append([(float(x), float(len(rows) - 1 - y)) for y, x in found_at])
    starts, goals = marks
    grid = OccupancyGrid.from_blocks(codes[::-1] == ord("#"))
    return replace(grid, start=starts[0] if starts else None, goals=tuple(goals), diagonal=False)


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


def _is_row(line: str) -> bool:
    row = line.strip()
    return bool(_ROW.fullmatch(row) and ("#" in row or "." in row))


def _is_damaged_row(line: str) -> bool:
    row = line.strip()
    return row.count("#") > 1 and row[0] == row[-1] == "#" and not _WORD.search(row)


def _rows(lines: list[str]) -> tuple[int, list[str]]:
    """The index of the first row, and the rows without their indentation, all of one length."""
    used = [index for index, line in enumerate(lines) if _is_row(line) or _is_damaged_row(line)]
    # A title may be underlined with #, so the maze is the longest stretch without words in it.
    stretches = [[used[0]]]
    for index in used[1:]:
        between = lines[stretches[-1][-1] + 1 : index]
        if any(_WORD.search(line) for line in between) or (between and len(stretches[-1]) == 1):
            stretches.append([])
        stretches[-1].append(index)
    stretches.sort(key=len)
    used = stretches.pop()
    if stretches and len(stretches[-1]) > 1:
        later = max(used[0], stretches[-1][0])
        raise LineError(later, "a second maze begins, or the line above is damaged")
    top = used[0]
    rows = [line.rstrip() for line in lines[top : used[-1] + 1]]
    if "" in rows:
        raise LineError(top + rows.index(""), "an empty line in the maze: is this a new one?")
    indent = min(len(row) - len(row.lstrip()) for row in rows)
    width = max(map(len, rows)) - indent
    check_pixels(width, len(rows))
    for index, row in enumerate(rows):
        # Only spaces get trimmed, so only a maze whose floor is spaces can have short rows.
        if len(row) - indent < width and "." in row:
            raise LineError(top + index, f"{len(row) - indent} blocks where others have {width}")
    return top, [row[indent:].ljust(width) for row in rows]


def _check_border(codes: np.ndarray, top: int) -> None:
    """A border may have doors, or be left out; but one side missing alone is damage."""
    solid, last = among(codes, "#" + _START + _GOAL), top + len(codes) - 1
    if len(codes) < 2:
        raise LineError(top, "the maze is cut short")
    north, south, west, east = solid[0], solid[-1], solid[:, 0], solid[:, -1]

    def walled(side: np.ndarray) -> bool:
        return bool(len(side) and side[0] and side[-1] and (~side).sum() <= min(len(side) // 4, 2))

    if walled(north[:-1]) and walled(west) and east.sum() == 1 and not (east[0] or east[-1]):
        raise LineError(top + int(east.argmax()), "this row is longer than the others")
    if walled(north) and walled(west) and walled(east[:-1]):
        no_end = among(codes, _START).any() and not among(codes, _GOAL).any()
        if not walled(south) or (no_end and not (codes[-1] == ord("#")).all()):
            raise LineError(last, "the maze is cut short: it has no bottom wall")
