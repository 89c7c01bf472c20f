"""Finding the rows of a block maze in a file, and which characters are its wall and its floor."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from micromouse.maze.formats.marks import GOALS, STARTS
from micromouse.maze.formats.text import LineError
from micromouse.maze.grid import check_pixels

_WALLS = "#█%1*XxW@"  # the usual ones, the likeliest first
_FLOORS = "0Oo_-"  # beside the space and the dot
_MARKS = STARTS + GOALS + (STARTS + GOALS).lower()
_SAMPLE = 300  # lines, and characters of each, by which a file's habits are judged
_WRAPPING = str.maketrans("", "", "[]{}\"'")
_DECIMALS = re.compile(r"(?<=[0-9])(?:\.0+(?:[eE]\+0+)?|[eE]\+0+)(?![^\s,;\]])")
_RUN = re.compile(r"([^\w\s=\[\]-])\1|(\w)\2\2")
_NEW_MAZE = "an empty line in the maze: is this a new one?"
_SIZE = re.compile(r"[0-9]{1,4}(?:[\s,;x]+[0-9]{1,4})?[,;]*")


class Rows(NamedTuple):
    rows: list[str]  #: from the top, all of one length
    numbers: list[int]  #: each row's line in the file, from 0
    wall: str
    floor: str  #: each character that is floor
    beside: list[tuple[int, str]]  #: the file's other lines, by number


def is_of_hashes(line: str) -> bool:
    """Whether a line is plainly a row of the commonest kind."""
    return "#" in line and not line.strip("#. \t" + _MARKS)


def find(original: list[str]) -> Rows | None:
    """The blocks, whatever stands above and below them."""
    lines = _without_delimiters(original)
    prose = _prose(lines)
    alphabet = _alphabet(_sample([line for n, line in enumerate(lines) if n not in prose]))
    if not alphabet:
        return None
    used = _longest_stretch(lines, prose, *alphabet)
    if len(used) < 2:
        return None
    stray = [n for n in set(range(used[0], used[-1])).difference(used) if lines[n].strip()]
    if len(stray) > 1 + len(used) / 4:
        return None
    if stray:
        raise LineError(min(stray), f"no row of a block maze of {alphabet[0]!r}: is it damaged?")
    numbers, rows = _squared(lines, used, *alphabet)
    beside = [(n, line) for n, line in enumerate(original) if not numbers[0] <= n <= numbers[-1]]
    return Rows(rows, numbers, *alphabet, beside)


def _sample(lines: list[str]) -> list[str]:
    filled = [line for line in lines if line and not line.isspace()]
    return [line.strip(" ")[:_SAMPLE] for line in filled[:: 1 + len(filled) // _SAMPLE]]


def _without_delimiters(lines: list[str]) -> list[str]:
    """A table, such as `1,0,1` or `[1 0 1]`, as a character for each of its cells."""
    filled = [line for line in lines if line.strip()]
    sample = filled[:: 1 + len(filled) // 30]
    for delimiter in (",", ";", "\t", None):
        rows = [row for line in sample if (row := _cells(line, delimiter))]
        # Spaces may be floor instead. Then some row has two blocks side by side.
        if delimiter is None and any(_RUN.search(_DECIMALS.sub("", line)) for line in sample):
            break
        if len(rows) >= max(2, len(sample) / 4) and (delimiter or set("".join(rows)) & set("01")):
            width = max(map(len, rows))
            return [_table_row(n, line, delimiter, width) for n, line in enumerate(lines)]
    return lines


def _table_row(index: int, line: str, delimiter: str | None, width: int) -> str:
    if row := _cells(line, delimiter):
        return row
    # A row with one odd cell must not pass for a title or a note, and be left out.
    cells = [cell.strip() for cell in _DECIMALS.sub("", line).translate(_WRAPPING).split(delimiter)]
    odd = [cell for cell in cells if len(cell) > 1]
    if len(cells) == width and len(odd) == 1 and sum(c in ("0", "1") for c in cells) > width / 2:
        raise LineError(index, f"{odd[0]!r} is no block: a cell of a maze holds one character")
    return line.strip(delimiter or "")


def _cells(line: str, delimiter: str | None) -> str:
    """Empty if the line is no row of such a table. An empty cell becomes a space."""
    bare = _DECIMALS.sub("", line) if ".0" in line or "+0" in line else line
    cells = [cell.strip() or " " for cell in bare.translate(_WRAPPING).split(delimiter)]
    row = "".join(cells)
    return row if len(row) == len(cells) > 1 else ""


def _prose(lines: list[str]) -> set[int]:
    """The lines with a word in them: three different letters, of which the maze is not built."""
    text = "".join("".join(_sample(lines)).split())
    common = [c for c, count in Counter(text).items() if count > len(text) / 5 and c.isalpha()]
    run = re.compile(rf"[^\W\d_XO{''.join(common)}]{{3,}}")

    def has_word(line: str) -> bool:
        row = line.strip()
        is_walled = row[:1] == row[-1:] and not row[:1].isalpha()
        letters = map(set, run.findall(row))
        return any(len(s) > 2 and not (is_walled and s <= set("oGP")) for s in letters)  # Pac-Man's

    return {index for index, line in enumerate(lines) if has_word(line)}


def _alphabet(sample: list[str]) -> tuple[str, str] | None:
    """The wall's character and those of the floor, which are the commonest in a maze."""
    # The maze's size has no say, and nor has a rule under its title.
    longest = max(map(len, sample), default=0)
    rows = [line for line in sample if len(line) == longest or not _SIZE.fullmatch(line)]
    rows = [line for line in rows if len(set(line)) > 1 or line[0] in _WALLS + "0"]
    counts = Counter("".join(rows or sample))
    spaces = sum(counts.pop(c, 0) for c in " .\t")
    ranked = [c for c, _ in counts.most_common() if c.upper() not in "SGE"]
    common = [c for c in ranked[:2] if counts[c] > counts[ranked[0]] / 20]
    if "0" in common and "1" in counts and not set(common) & set("#█%X"):
        common = ["1", "0"] if counts["1"] * 20 > counts["0"] or not spaces else common
    if sum(map(is_of_hashes, sample)) > len(sample) / 2 or ranked == ["#"]:
        return "#", ". "
    walls = [c for c in _WALLS if c in common] + [c for c in common if c not in _FLOORS] + common
    if not walls or (walls[0] != "#" and counts[walls[0]] < 2 and "0" not in common):
        return None
    others = [c for c in common if c != walls[0] and c.isascii() and c not in ",;|"]
    floors = [c for c in others if not spaces or (c in _FLOORS and counts[c] > spaces)]
    return walls[0], "." + ("".join(floors) or " ")


def _longest_stretch(lines: list[str], prose: set[int], wall: str, floor: str) -> list[int]:
    """The lines of the maze that are not blank."""
    widths = Counter(len(line.strip()) for n, line in enumerate(lines) if n not in prose)
    width = max(widths, key=lambda length: (widths[length] * length, length))
    blocks = str.maketrans("", "", wall + floor + " ")

    def is_row(index: int) -> bool:
        row = lines[index].strip()
        if not row or index in prose:
            return False
        rest = row.translate(blocks)
        if not rest.strip(_MARKS):
            return True
        # It has an odd mark or is damaged, unless it is a line of numbers.
        is_numbers = not row.strip("0123456789 ,") and len(row) < width
        return (
            not is_numbers and len(rest) <= len(row) / 2 and len(rest) < len(row.replace(" ", ""))
        )

    def is_heading(index: int) -> bool:
        """The maze's size, or a rule under its title."""
        row = lines[index].strip()
        is_short = len(lines[index]) != width > len(row)  # and not a row with an empty cell
        under_a_title = index - 1 in prose and len(row) in (1, len(lines[index - 1].strip()))
        is_rule = under_a_title and not row.strip(wall)
        return len(row) != width and (is_rule or bool(_SIZE.fullmatch(row) and is_short))

    stretches: list[list[int]] = []
    for index in filter(is_row, range(len(lines))):
        if stretches and prose.isdisjoint(range(stretches[-1][-1], index)):
            stretches[-1].append(index)
        elif not is_heading(index):
            stretches.append([index])
    stretches.sort(key=len)
    used = stretches.pop() if stretches else []
    if stretches and len(stretches[-1]) > 1:
        later = max(used[0], stretches[-1][0])
        raise LineError(later, "a second maze begins, or the line above is damaged")
    return used


def _squared(
    lines: list[str], used: list[int], wall: str, floor: str
) -> tuple[list[int], list[str]]:
    """All the maze's lines, with those of bare floor; and its rows, without their indentation."""
    indent = min(len(lines[index]) - len(lines[index].lstrip()) for index in used)
    end = max(len(lines[index].rstrip()) for index in used)
    lengths = {len(lines[index].rstrip()) for index in used[:-1]}
    if lengths == {end - 1} and len(used) > 3 and not lines[used[-1]].strip().strip(wall):
        end -= 1  # the bottom wall is a block too long, as in one of Berkeley's own layouts
    check_pixels(end - indent, len(used))

    # Only spaces get trimmed, so only a maze whose floor is spaces can have short rows.
    of_spaces = floor == ". " and not any("." in lines[index] for index in used)
    of_spaces |= " " in floor and any(" " in lines[index].strip() for index in used)
    for index in used:
        text = lines[index].rstrip()
        if len(text) < end and (not of_spaces or "." in text):
            raise LineError(index, f"{len(text) - indent} blocks where others have {end - indent}")
    if not of_spaces:
        _check_one_maze(lines, used, wall)
    numbers = _with_bare_rows(lines, used, slice(indent, end), wall) if of_spaces else used
    rows = [lines[index][indent:end].ljust(end - indent) for index in numbers]
    if end - indent > 3 and all(row[1::2].isspace() for row in rows):  # typed as `# # #`
        rows = [row[::2] for row in rows]
    return numbers, rows


def _with_bare_rows(lines: list[str], used: list[int], span: slice, wall: str) -> list[int]:
    """Add the blank lines that are rows of floor, in a maze whose floor is spaces."""

    def is_spaces(index: int) -> bool:
        return 0 <= index < len(lines) and lines[index].isspace() and len(lines[index]) >= span.stop

    def is_open(index: int) -> bool:
        row = lines[index].ljust(span.stop)[span]
        return not row[0] == row[-1] == wall

    def goes_on(edge: int, beyond: int) -> bool:
        if not (is_spaces(beyond) and lines[edge][span].strip(wall)):
            return False
        return is_open(edge) or len(lines[beyond]) == span.stop

    gaps = [index for index in range(used[0], used[-1]) if not lines[index].strip()]
    if _is_double_spaced(used) and not any(map(is_spaces, gaps)):
        return used
    for index in gaps:
        # An editor trims a row of floor to nothing. Between two walled rows it was never one.
        beside = [n for n in (index - 1, index + 1) if lines[n].strip()]
        if not (is_spaces(index) or any(map(is_open, beside))):
            raise LineError(index, _NEW_MAZE)
    top, bottom = used[0], used[-1]
    while goes_on(top, top - 1):
        top -= 1
    while goes_on(bottom, bottom + 1):
        bottom += 1
    return list(range(top, bottom + 1))


def _check_one_maze(lines: list[str], used: list[int], wall: str) -> None:
    """A blank line that is no floor is a slip, unless it parts two walls or equal pieces."""
    breaks = [n for n in range(1, len(used)) if used[n] > used[n - 1] + 1]
    heights = {end - start for start, end in pairwise([0, *breaks, len(used)])}
    for n in breaks:
        rows = [lines[index].strip() for index in used[n - 1 : n + 1]]
        are_walls = all(row.count(wall) >= max(len(row) - 2, 3) for row in rows)
        if (are_walls and not _is_double_spaced(used)) or (len(heights) == 1 and min(heights) > 2):
            raise LineError(used[n - 1] + 1, _NEW_MAZE)


def _is_double_spaced(used: list[int]) -> bool:
    return len(used) > 2 and all(below > above + 1 for above, below in pairwise(used))
