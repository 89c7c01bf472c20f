"""Finding tables in text: arrays in source code, JSON or YAML, and lines of values as in CSV."""

import re
import statistics
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from micromouse.maze.formats.text import LineError

_STRING = r""""[^"\n]*"|'[^'\n]*'"""
_COMMENT = re.compile(rf"({_STRING})|/\*.*?(?:\*/|\Z)|(?://|#)[^\n]*", re.DOTALL)
_REMARK = re.compile(r"(?<!\S)(?:# +\w|#[a-z]|//).*")  # not a wall, nor a spreadsheet's #N/A
_ROW = re.compile(r"[\[{(]([^\[\]{}()]*)[\]})]")
_ARRAY = re.compile(rf"{_ROW.pattern}(?:[\s,;-]*{_ROW.pattern})*")
_NAME = re.compile(r"""(\w+)["']?(?: ?\[[^=\n]*\])?(?: PROGMEM)?\s*(?::[^=\n]*=|[=:])[^=:;]*$""")
_VALUE = re.compile(r".?|-?[0-9a-fx]+[ul]*|[nesw]+", re.IGNORECASE)
_DECIMAL = re.compile(r"(?<![\w.])[0-9]+(?:\.[0-9]*(?:[eE][-+]?[0-9]+)?|[eE][-+][0-9]+)(?![\w.])")
_DIGITS = re.compile(r"[0-9a-fA-F]{3,}|(?=[^,;]{4})[01]*[^01\s][01]*")  # one to a cell
_LONG_STRING = re.compile(r"""["'](?!0x)....""")
_DASHES = re.compile(r"^(?: *- )*")  # of a list in YAML
_WORD = re.compile(rf"{_STRING}|[^\s,;]+")


class Table(NamedTuple):
    name: str  #: empty if it has none
    rows: list[list[str]]
    lines: list[int]  #: each row's line in the file, from 0

    @property
    def size(self) -> int:
        return sum(map(len, self.rows))

    def check_values(self) -> None:
        for line, row in zip(self.lines, self.rows, strict=True):
            if odd := [word for word in row if not (word and _VALUE.fullmatch(word))]:
                raise LineError(line, f"{odd[0]!r} is no value for a cell of a maze")


def find(lines: list[str]) -> list[Table]:
    text = "\n".join(lines)
    arrays = list(_in_brackets(text)) if any(bracket in text for bracket in "[{(") else []
    taken = {line for table in arrays for line in table.lines}
    return arrays + list(_in_lines(["" if n in taken else line for n, line in enumerate(lines)]))


def _in_brackets(text: str) -> Iterator[Table]:
    text = _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    line = counted = 0
    for array in _ARRAY.finditer(text):
        rows: list[tuple[int, list[str]]] = []
        inner = list(_ROW.finditer(text, *array.span()))
        for row in inner:
            line, counted = line + text.count("\n", counted, row.start()), row.start()
            # The rows of a flat array are its lines, or end in semicolons as in MATLAB.
            for down, piece in enumerate(row[1].split("\n") if len(inner) == 1 else [row[1]]):
                parts = _whole(piece).split(";")
                rows += [(line + down, words) for words in map(_WORD.findall, parts) if words]
        values = {word for _, words in rows for word in words}
        odd = sum(not (v[0] in "\"'" or _VALUE.fullmatch(v)) for v in values)
        if len(values) < 2 or odd > (len(values) > 8):  # one among many is a slip, to be named
            continue
        if len(inner) == len({*map(len, values)}) == 1 and _LONG_STRING.match(min(values)):
            rows = [(n, list(word[1:-1])) for n, words in rows for word in words]  # each is a row
        cells = [[word.strip("\"'") for word in words] for _, words in rows]
        name = _name(text[max(array.start() - 200, 0) : array.start()])
        yield Table(name, cells, [n for n, _ in rows])


def _in_lines(lines: list[str]) -> Iterator[Table]:
    """Any other line ends a table, but for a comment or an empty one."""
    blank = {n for n, line in enumerate(lines) if not line.strip(" \t,;")}
    kept = (n for n, line in enumerate(lines) if n not in blank and not _REMARK.match(line.strip()))
    cells = {n: _cells(lines[n]) for n in kept}
    for is_table, group in groupby(cells, lambda n: bool(cells[n])):
        run = list(group)
        length = statistics.mode(len(cells[n]) for n in reversed(run))
        full = [n for n in run if len(cells[n]) >= length]
        # Shorter lines above and below hold the size or the like, unless they look like the rest.
        used_characters = set(" ".join(lines[n] for n in full[:300]))
        alike = [n for n in run if set(lines[n]) <= used_characters]
        alike = [n for n in alike if n > full[-1] or len("".join(cells[n])) > max(length / 2, 2)]
        top, bottom = min(full + alike), max(full + alike)
        run = [n for n in run if top <= n <= bottom]
        for used in _parted(run, cells, blank) if is_table and len(run) > 1 else ():
            yield Table(_name(lines[used[0] - 1]), [cells[n] for n in used], used)


def _parted(run: list[int], cells: dict[int, list[str]], blank: set[int]) -> list[list[int]]:
    """An empty line is a slip, unless it parts two walls, equal pieces, or tables of sides."""
    breaks = [i for i in range(1, len(run)) if run[i] - 1 in blank]
    pieces = [run[begin:end] for begin, end in pairwise([0, *breaks, len(run)])]
    heights, beside = {*map(len, pieces)}, [cells[n] for i in breaks for n in run[i - 1 : i + 1]]
    are_walls = all(row.count(row[0]) >= max(len(row) - 2, 3) for row in beside)
    is_varied = len({word for row in beside for word in row}) > 3
    return pieces if min(heights) > 1 and (len(heights) == 1 or are_walls or is_varied) else [run]


def _cells(line: str) -> list[str]:
    """Empty if the line is no row. One with an odd cell is a row, or it would pass for a title."""
    line = _REMARK.sub("", line) if "#" in line or "//" in line else line
    if _DIGITS.fullmatch(line.strip()):
        return list(line.strip())
    line = _whole(_DASHES.sub("", line.rstrip(), count=1))
    if re.search(r"[0-9]\w?$", (trimmed := line.rstrip(",; \t"))[-2:]):  # a comma after the last
        line = trimmed
    delimiter = next((d for d in ",;\t" if d in line.lstrip("\t")), None)
    pieces = line.split(delimiter)
    bare = {piece: piece.strip(" \t\"'") for piece in set(pieces)}
    cells, odd = (
        list(map(bare.get, pieces, pieces)),
        sum(not _VALUE.fullmatch(x) for x in bare.values()),
    )
    return (
        cells if not odd or (odd == 1 and sum(map(bool, cells)) > 2 + 2 * (not delimiter)) else []
    )


def _whole(text: str) -> str:
    """With 14 for 14.0 or 1.4e+01, as spreadsheets and NumPy save it."""
    has_any = "." in text or "+" in text
    return _DECIMAL.sub(lambda found: f"{float(found[0]):g}", text) if has_any else text


def _name(before: str) -> str:
    found = _NAME.search(before[-200:])
    return found[1] if found else ""
