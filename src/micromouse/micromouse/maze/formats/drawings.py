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
from micromouse.maze.walls import check_size

POSTS = "oO+"
_WIDEST = 8  # characters from post to post
_UNKNOWN = re.compile("[·•:]")  # walls, as UKMARS's mazerunner prints them
_BOX = {chr(code): unicodedata.name(chr(code)) for code in range(0x2500, 0x2580)}
_ACROSS = "".join(c for c, name in _BOX.items() if re.search("LEFT|RIGHT|HORIZONTAL", name))
_DOWN = "".join(c for c, name in _BOX.items() if re.search("DOWN|VERTICAL", name))
_UPRIGHT = "".join(c for c, name in _BOX.items() if re.search("UP|DOWN|VERTICAL", name))
_NO_WORD = r"(?!.*[A-Za-np-z]{3})"
#: For each style: its top line and the next, and any line that could be its last
_STYLES = {
    "posts": (
        rf"(?=.*-)[oO+][-. ]{{1,7}}[oO+][-oO+. ]*\n|{_NO_WORD}[oO+](?=.*-).*[-oO+]\n.*\|"
        r"|[oO+]( ?\.+ ?[oO+])+\n[|.].* ",
        rf"{_NO_WORD}([oO+][-.# ].*|[oO+]|\|.*)",
    ),
    "boxes": (rf"(?=.*[{_DOWN}])[─-╿].*[─-╿]\n{_NO_WORD}.*[{_UPRIGHT}]", rf"{_NO_WORD}.*[─-╿].*"),
    "underscores": (rf"[.,]? *_[_ .,]*\n{_NO_WORD}.*\|", rf"{_NO_WORD}.*\|.*"),
}


class Drawing(NamedTuple):
    """Rows of posts and rows of cells by turns, all of one length."""

    rows: list[str]
    numbers: list[int]  #: each row's line in the file, from 0
    pitch: int  #: characters from post to post


def find(lines: list[str]) -> Drawing | None:
    """The drawing, whatever stands above and below it."""
    filled = [(n, _UNKNOWN.sub(".", line.rstrip())) for n, line in enumerate(lines) if line.strip()]
    texts = [line.lstrip() for _, line in filled]
    for top, pair in enumerate(map("\n".join, zip(texts, [*texts[1:], ""], strict=False))):
        for style, (beginning, row) in _STYLES.items():
            if re.match(beginning, pair):
                if top and re.fullmatch(r"[|.].*[|.]", texts[top - 1]) and " " in texts[top - 1]:
                    raise LineError(filled[top - 1][0], "the top wall is missing or damaged")
                # To the last line of its kind, so that damage cannot pass for a smaller maze.
                last = max(
                    (n for n, text in enumerate(texts) if re.fullmatch(row, text)), default=0
                )
                return _redrawn(style, filled[top : max(last, top) + 1])
    if any(re.fullmatch(r"\|_[_| .]*\|", text) for text in texts):  # the top wall is implied
        rows = [n for n, text in enumerate(texts) if re.fullmatch(_STYLES["underscores"][1], text)]
        number, line = filled[rows[0]]
        roof = ("_" * len(line.lstrip())).rjust(len(line))
        return _redrawn("underscores", [(number, roof), *filled[rows[0] : rows[-1] + 1]])
    return None


def _redrawn(style: str, lines: list[tuple[int, str]]) -> Drawing:
    if style != "posts":
        lines = _of_boxes(lines) if style == "boxes" else _of_underscores(lines)
    numbers, rows = [n for n, _ in lines], [row for _, row in lines]
    if len({len(row.lstrip()) for row in rows}) == 1:  # however each is indented
        rows = [row.lstrip() for row in rows]
    edges = rows[1::2] if style == "underscores" else rows[:1]
    left = min(len(row) - len(row.lstrip()) for row in rows)
    width = max(map(len, edges), default=0) - left
    for index, (number, row) in enumerate(zip(numbers, rows, strict=True)):
        if index % 2 and re.search("[oO+]-+[oO+]", row):
            raise LineError(number, "expected a row of cells: is one missing, or is it a new maze?")
        # A door at the end of a row of cells may have been trimmed.
        if len(row) - left > width or (
            len(row) - left < width and style == "posts" and index % 2 < 1
        ):
            raise LineError(number, f"the line is damaged: the maze is {width} characters wide")
    rows = [row[left:].ljust(width) for row in rows]
    if "--" not in rows[0]:  # walls typed as `+ - +`
        rows[::2] = [row.replace("+ - +", "+---+").replace("+ - ", "+---") for row in rows[::2]]
    # The widest cells that have each post and upright wall on their sides, and no floor half drawn
    columns = {x for row in rows[::2] for x, c in enumerate(row) if c in POSTS}
    common = math.gcd(
        width - 1, *columns, *(row.find("|", 1) % width for row in rows if "|" in row[1:])
    )
    pitches = [pitch for pitch in range(min(common, _WIDEST), 1, -1) if common % pitch == 0]
    if not pitches:
        raise LineError(numbers[0], "the walls of the maze that begins here do not line up")
    pitch = next((p for p in pitches if style == "posts" or _is_whole(rows, p)), pitches[-1])
    check_size(width // pitch, max(len(rows) // 2, 1))
    if len(rows) % 2 == 0 or len(rows) == 1:
        raise LineError(numbers[-1], "the maze is cut short: it has no bottom wall")
    return Drawing(rows, numbers, pitch)


def _is_whole(rows: list[str], pitch: int) -> bool:
    spans = {row[x + 1 : x + pitch] for row in rows for x in range(0, len(row), pitch)}
    return not any("|" in span or {" ", "-"} <= set(span) for span in spans)


def _of_boxes(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    if any(c in _DOWN for c in lines[-1][1]):
        raise LineError(lines[-1][0], "the maze is cut short: it has no bottom wall")
    if any(c in _ACROSS for _, row in lines[1::2] for c in row):
        # Only the rows of posts are drawn. The walls between them are the strokes that point down.
        below = [(n, "".join("│" if c in _DOWN else " " for c in row)) for n, row in lines]
        lines = [line for pair in zip(lines, below, strict=True) for line in pair][:-1]
    strokes = str.maketrans(dict.fromkeys(_ACROSS, "-") | dict.fromkeys(_UPRIGHT, "|"))
    return [(n, row.translate(strokes).rstrip()) for n, row in lines]


def _of_underscores(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    if stray := [n for n, row in lines[1:] if "|" not in row]:
        raise LineError(stray[0], "this is no row of the maze: is it damaged, or is one to follow?")
    # A cell may be two lines high: one for its mark, and one for its floor.
    if len(lines) < 4 or len(lines) % 2 == 0 or any("_" in row for _, row in lines[1::2]):
        lines = [line for line in lines for _ in range(2)][1:]
    drawn = []
    for index, (n, row) in enumerate(lines):
        floor = re.sub("[^-|]", " ", re.sub(r"[^\s|.,]*_[^\s|.,]*", lambda m: "-" * len(m[0]), row))
        drawn.append((n, re.sub("[_.]", " ", row) if index % 2 else floor.rstrip()))
    return drawn
