"""Finding a drawn maze in a file, in any of three styles, and redrawing it in the first.

+---+---+      ┌───┬───┐       _ _
|   |   |      │   │   │      | | |
+   +   +      │   ╵   │      |_ _|
|       |      │       │
+---+---+      └───────┘
"""

import math
import re
import unicodedata
from typing import NamedTuple

from micromouse.maze.formats.text import LineError
from micromouse.maze.walls import MAX_SIDE, check_size

POSTS = "oO+"
_WIDEST = 8  # characters from post to post
_UNKNOWN = re.compile("[·•:]")  # walls, as UKMARS's mazerunner prints them
_POST_ROW = re.compile(r"[oO+][-.# ]{1,7}[oO+][-oO+.# ]*")
_CELL_ROW = re.compile(r"[|.].*[|.]")
_BOX = {chr(code): unicodedata.name(chr(code)) for code in range(0x2500, 0x2580)}
_ACROSS = "".join(c for c, name in _BOX.items() if re.search("LEFT|RIGHT|HORIZONTAL", name))
_DOWN = "".join(c for c, name in _BOX.items() if re.search("DOWN|VERTICAL", name))
_UPRIGHT = "".join(c for c, name in _BOX.items() if re.search("UP|DOWN|VERTICAL", name))
_BOX_ROW = re.compile(r"[─-╿](?:.*[─-╿])?")
_ROOF = re.compile(r"[ .,]*_[_ .,]*")
_UNDERSCORE_ROW = re.compile(r"(?!.*[A-Za-z]{3}).*\|.*")


class Drawing(NamedTuple):
    """Rows of posts and rows of cells by turns, all of one length."""

    rows: list[str]
    numbers: list[int]  #: each row's line in the file, from 0
    pitch: int  #: characters from post to post


def find(lines: list[str]) -> Drawing | None:
    """The drawing, whatever stands above and below it."""
    for top, line in enumerate(lines):
        row = line.strip()
        below = next((text for text in lines[top + 1 : top + 3] if text.strip()), "")
        if "-" in row and _is_top(row, below):
            return _with_posts([_UNKNOWN.sub(".", text) for text in lines], top)
        if row and row[0] in _BOX and _BOX_ROW.fullmatch(row) and _is_box_top(row, below):
            return _with_boxes(lines, top)
        if "_" in row and _ROOF.fullmatch(row) and _is_under_a_roof(below):
            return _with_underscores(lines, top)
    return None


def _is_top(row: str, below: str) -> bool:
    if _POST_ROW.fullmatch(row) and "#" not in row:
        return True
    return "|" in below and _is_post_row(row)


def _is_post_row(row: str) -> bool:
    """It may have marks on it, and walls drawn right through its posts."""
    if len(row) < 3 or re.search("[A-Za-z]{3}", row.replace("o", "+")) or not set(row) & set(POSTS):
        return False
    return bool(_POST_ROW.fullmatch(row)) or (row[0] in POSTS and row[-1] in POSTS + "-")


def _with_posts(lines: list[str], top: int) -> Drawing:
    length = len(lines[top].strip())
    indent = len(lines[top].rstrip()) - length
    above = next((index for index in range(top - 1, -1, -1) if lines[index].strip()), None)
    if above is not None and len(row := lines[above].strip()) == length and row[0] == "|":
        raise LineError(above, "the top wall is missing or damaged above this line")
    # The drawing ends at its last row of posts, so that damage cannot pass for a smaller maze.
    filled = [index for index in range(top, len(lines)) if lines[index].strip()]
    last = next(n for n in reversed(range(len(filled))) if _is_post_row(lines[filled[n]].strip()))
    numbers = filled[: last + 1]
    pitch = _pitch_of_posts([lines[index].strip() for index in numbers[: 2 * MAX_SIDE]])
    if (length - 1) % pitch:
        raise LineError(top, "the top wall does not end on a post: is the file cut short?")
    check_size(length // pitch, max(len(numbers) // 2, 1))
    after = lines[filled[last + 1]].strip() if last + 1 < len(filled) else ""
    goes_on = after.startswith("|") and len(after) <= length + pitch
    has_gaps = not set(lines[numbers[-1]].strip()) <= set(POSTS + "-")
    if last == 0 or (goes_on and (has_gaps or _CELL_ROW.fullmatch(after))):
        raise LineError(filled[: last + 3][-1], "the maze is cut short: it has no bottom wall")
    rows: list[str] = []
    for index in numbers:
        row, of_cells = lines[index].strip(), len(rows) % 2
        if of_cells and _POST_ROW.fullmatch(row) and "-" in row:
            raise LineError(
                index, "expected a row of cells: is one missing, or is this a new maze?"
            )
        if len(row) != length and of_cells:  # a door looks like indentation, or has been trimmed
            row = lines[index].rstrip()[indent:].ljust(length)
        if len(row) != length:
            cause = f"{len(row)} characters where the top wall has {length}: the line is damaged"
            raise LineError(index, cause)
        rows.append(row)
    if len(rows) % 2 == 0:
        raise LineError(numbers[-1], "a row of the maze is missing")
    if " - " in rows[0] and "--" not in rows[0]:  # walls typed as `+ - +`
        rows[::2] = [row.replace(" - ", "---") for row in rows[::2]]
    return Drawing(rows, numbers, pitch)


def _pitch_of_posts(rows: list[str]) -> int:
    """The least distance between posts. A straight wall may be drawn without those along it."""

    def gaps(row: str) -> set[int]:
        return {len(gap) + 1 for gap in re.split("[oO+]", row)[1:-1] if gap}

    top = gaps(rows[0])
    if len(top) == 1 and max(top) <= 4:
        return max(top)
    return min(set().union(*map(gaps, rows[::2])), default=2)


def _is_box_top(row: str, below: str) -> bool:
    """And not a rule under a title, nor a frame round one."""
    has_sides = any(c in _DOWN for c in row) and any(c in _UPRIGHT for c in below)
    return has_sides and not re.search("[A-Za-z]{3}", below)


def _with_boxes(lines: list[str], top: int) -> Drawing:
    numbers, rows = _cut_out(
        lines, top, _UPRIGHT + _ACROSS, re.compile("(?!.*[A-Za-z]{3}).*[─-╿].*")
    )
    if any(c in _DOWN for c in rows[-1]) or len(rows) < 2:
        raise LineError(numbers[-1], "the maze is cut short: it has no bottom wall")
    if any(c in _ACROSS for row in rows[1::2] for c in row):
        # Only the rows of posts are drawn. The walls between them are the strokes that point down.
        between = ["".join("│" if c in _DOWN else " " for c in row) for row in rows]
        rows = [row for pair in zip(rows, between, strict=True) for row in pair][:-1]
        numbers = [index for index in numbers for _ in range(2)][:-1]
    pitch = _pitch_of_walls(rows[::2], _ACROSS, rows, _UPRIGHT, numbers[0])
    walls = str.maketrans(dict.fromkeys(_ACROSS, "-") | dict.fromkeys(_UPRIGHT, "|"))
    rows = [row.translate(walls) for row in rows]
    rows[::2] = [_put_posts(row, pitch) for row in rows[::2]]
    return Drawing(rows, numbers, pitch)


def _is_under_a_roof(line: str) -> bool:
    return bool(_UNDERSCORE_ROW.fullmatch(line))


def _with_underscores(lines: list[str], top: int) -> Drawing:
    numbers, rows = _cut_out(lines, top, "|", _UNDERSCORE_ROW)
    # A cell may be two lines high: one for its mark, and one for its floor.
    tall = len(rows) > 3 and len(rows) % 2 and not any("_" in row for row in rows[1::2])
    cells, floors = (rows[1::2], rows[::2]) if tall else (rows[1:], rows)
    numbers = numbers if tall else [numbers[0], *(index for index in numbers[1:] for _ in range(2))]
    pitch = _pitch_of_walls(floors, "_", cells, "|", top)
    drawn = []
    for floor, row in zip(floors, [*cells, ""], strict=True):
        spans = (floor[x + 1 : x + pitch] for x in range(0, len(floor) - 1, pitch))
        drawn.append("".join("+" + ("-" if "_" in s else " ") * (pitch - 1) for s in spans) + "+")
        drawn.append(row.replace("_", " ").replace(".", " "))
    return Drawing(drawn[:-1], numbers, pitch)


def _cut_out(
    lines: list[str], top: int, edges: str, row: re.Pattern[str]
) -> tuple[list[int], list[str]]:
    """The lines from `top` to the last that is a `row`, from the leftmost edge to the rightmost."""
    filled = [index for index in range(top + 1, len(lines)) if lines[index].strip()]
    last = max((index for index in filled if row.fullmatch(lines[index])), default=top)
    numbers = [top, *(index for index in filled if index <= last)]
    if len(numbers) > 2 * MAX_SIDE + 1 or len(lines[top].strip()) > _WIDEST * MAX_SIDE + 1:
        raise LineError(top, f"a maze has 1 to {MAX_SIDE} cells a side")
    if stray := [index for index in numbers[1:] if not row.fullmatch(lines[index])]:
        raise LineError(stray[0], "this is no row of the maze: is it damaged, or is one to follow?")
    columns = [x for index in numbers for x, c in enumerate(lines[index]) if c in edges] or [0]
    left, right = min(columns), max(columns) + 1
    if len(lines[top].rstrip()) > right:
        raise LineError(numbers[-1], "the maze is cut short: it is narrower than its top wall")
    return numbers, [lines[index][left:right].ljust(right - left) for index in numbers]


def _pitch_of_walls(floors: list[str], across: str, rows: list[str], upright: str, top: int) -> int:
    """The widest cells that have every upright wall on their sides, and no floor half drawn."""
    common = math.gcd(*{x for row in rows for x, c in enumerate(row) if c in upright})
    for pitch in range(min(common, _WIDEST), 1, -1):
        spans = {row[x + 1 : x + pitch] for row in floors for x in range(0, len(row), pitch)}
        if common % pitch == 0 and not any(" " in s and set(s) & set(across) for s in spans):
            return pitch
    raise LineError(top, "the walls of the maze that begins here do not line up in columns")


def _put_posts(row: str, pitch: int) -> str:
    return "".join("+" if x % pitch == 0 and not c.isalpha() else c for x, c in enumerate(row))
