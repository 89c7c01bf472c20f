"""Finding the rows of a block maze: in plain text, or in a table."""

import re
from collections import Counter
from typing import NamedTuple

from micromouse.maze.formats.marks import GOALS, STARTS
from micromouse.maze.formats.tables import Table
from micromouse.maze.formats.text import LineError

_SIZE = re.compile(r"[0-9]+(?:[\s,;x]+[0-9]+)*")


class Rows(NamedTuple):
    rows: list[str]  #: from the top, a character for each block
    lines: list[int]  #: each row's line in the file, from 0


def materials(rows: list[str]) -> str:
    """The characters of wall and floor, which are the commonest. A space stands for dots too."""
    sample = "".join(row.strip()[:300] for row in rows[:: 1 + len(rows) // 300]).replace(".", " ")
    counts = Counter(re.sub("[SGEsge\t,;]", "", sample))
    if counts["0"] and counts["1"] and counts["0"] + counts["1"] > counts.total() / 3:
        return "10"
    ranked = [c for c, _ in counts.most_common() if c != " "]
    # A few spaces may be in a heading, but a letter is never the floor beside them.
    has_other = len(ranked) > 1 and counts[ranked[1]] > max(counts[" "], 1)
    has_other = has_other and not (counts[" "] and ranked[1].isalpha() and ranked[1] not in "Oo")
    return "".join(ranked[:2]) if has_other else "".join(ranked[:1] or "#") + " "


def is_of_spaces(rows: list[str], kinds: str) -> bool:
    """Whether the floor is spaces, which an editor may have trimmed from the ends of rows."""
    has_dots = any("." in row for row in rows)
    return " " in kinds and (not has_dots or any(" " in row.strip() for row in rows))


def in_table(table: Table, file: list[str]) -> Rows | None:
    """None unless its cells are single characters, and mostly of two kinds."""
    counts = Counter(word for row in table.rows[:: 1 + len(table.rows) // 100] for word in row)
    common = dict(counts.most_common(2))
    # Spaces alone may be floor, and a narrow table beside other lines holds coordinates.
    is_delimited = re.search(r"[,;\[{]|\S\t+\S", file[table.lines[0]]) or {"0", "1"} <= {*counts}
    is_narrow = len(table.rows[0]) < 3 and len(file) > len(table.rows) + 2
    is_plain = max(map(len, common)) == 1 and 3 * sum(common.values()) >= 2 * counts.total()
    if len(table.rows) < 2 or is_narrow or "-1" in counts or not (is_delimited and is_plain):
        return None
    for line, row in zip(table.lines, table.rows, strict=True):
        if len(odd := max(set(row), key=len)) > 1:
            raise LineError(line, f"{odd!r} is no block: a cell of a maze holds one character")
    return Rows(["".join([word or " " for word in row]) for row in table.rows], table.lines)


def in_text(lines: list[str]) -> Rows | None:
    """The blocks, whatever stands above and below them."""
    prose = _prose(lines)
    filled = [n for n, line in enumerate(lines) if line.strip() and n not in prose]
    width = Counter(len(lines[n].rstrip()) for n in reversed(filled)).most_common(1)
    filled = [n for n in filled if not _is_heading(lines, n, prose, width[0][0])]
    kinds = materials([lines[n] for n in filled])
    blocks = str.maketrans("", "", kinds + " ." + STARTS + GOALS + "sge")
    used = [
        n for n in filled if 2 * len(lines[n].strip().translate(blocks)) <= len(lines[n].strip())
    ]
    stray = [n for n in range(used[0], used[-1]) if lines[n].strip()] if used else []
    stray = sorted(set(stray).difference(used))
    if len(used) < 2 or len(stray) > 1 + len(used) / 4:
        return None
    if stray:
        raise LineError(stray[0], "this is no row of blocks: is it damaged, or does a maze follow?")
    if len(used) > 2 and not any(lines[n + 1] for n in used[:-1]):  # double-spaced
        used = [n for n in range(used[0], used[-1] + 1) if lines[n]]
    else:
        used = _with_bare_rows(lines, used, kinds)
    return Rows([lines[n] for n in used], used)


def _prose(lines: list[str]) -> set[int]:
    """The lines with a word in them: three different letters, of which the maze is not built."""
    counts = Counter("".join("".join(line[:300] for line in lines[:300]).split()))
    common = "".join(c for c, n in counts.items() if n > counts.total() / 5 and c.isalpha())
    letters = re.compile(rf"[^\W\d_XO{common}]{{3,}}")

    def is_prose(line: str) -> bool:
        words = ({*word} for word in letters.findall(line))
        is_quote = line.strip() in ("```", '"""', "'''")
        return is_quote or any(len(word) > 2 and word != {*"oGP"} for word in words)  # Pac-Man's

    return {n for n, line in enumerate(lines) if is_prose(line)}


def _is_heading(lines: list[str], n: int, prose: set[int], width: int) -> bool:
    """Numbers such as the maze's size, or a rule under its title."""
    row = lines[n].strip()
    if len(lines[n].rstrip()) == width:
        return False
    if _SIZE.fullmatch(row):
        return len(row) < width / 2 or not set(row) <= set("01 \t")
    return len(set(row)) == 1 and n - 1 in prose and len(row) == len(lines[n - 1].strip())


def _with_bare_rows(lines: list[str], used: list[int], kinds: str) -> list[int]:
    """Add the blank lines that are rows of floor, in a maze whose floor is spaces."""
    indent = min(len(lines[n]) - len(lines[n].lstrip()) for n in used)
    end = max(len(lines[n].rstrip()) for n in used)
    of_spaces = is_of_spaces([lines[n] for n in used], kinds)
    walled = [n for n in used if lines[n][indent] == lines[n].ljust(end)[end - 1] == kinds[0]]
    for n in sorted(set(range(used[0], used[-1])).difference(used)):
        # An editor trims a row of floor to nothing. Between two walled rows it was never one.
        beside = [other for other in (n - 1, n + 1) if lines[other].strip()]
        if not (of_spaces and (len(lines[n]) >= end or not set(beside) <= set(walled))):
            raise LineError(n, "an empty line in the maze: is this a new one?")
    edges = [used[0], used[-1]]
    for side, step in enumerate((-1, 1)):
        while of_spaces and lines[edges[side]][indent:end].strip(kinds[0]):
            beyond = edges[side] + step
            if not (
                0 <= beyond < len(lines) and lines[beyond].isspace() and lines[beyond][end - 1 :]
            ):
                break
            edges[side] = beyond
    return list(range(edges[0], edges[1] + 1))
