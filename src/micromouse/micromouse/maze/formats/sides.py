"""Formats that list each cell's four walls: binary `.maz`, `.num` text, and tables of numbers.

All store an inner wall twice, and none has a start, a goal or unknown walls.
"""

import math
import re
import statistics
from collections.abc import Callable
from contextlib import suppress
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError
from micromouse.maze.formats.text import LineError, first, remark_on_numbers
from micromouse.maze.walls import MAX_SIDE, OPEN, Cell, Maze, check_size

Sides = NDArray[np.uint8]  #: [x, y, side]: 1 for a wall

_NAMES = ("north", "east", "south", "west")
_PLACES = (np.s_[2::2, 1::2], np.s_[1::2, 2::2], np.s_[:-1:2, 1::2], np.s_[1::2, :-1:2])
_BITS = np.arange(4, dtype=np.uint8)
_SIZES = (16 * 16, 32 * 32)
_TABLE_ROW = re.compile(r"[0-9a-fA-Fx\s,;{}\[\]]+")
_NUMBERS = re.compile(r"\s*" + r"[\s,;]+".join([r"(-?[0-9]{1,9})"] * 6) + r"[\s,;]*(?:#.*)?")


def recognise_binary(data: bytes) -> bool:
    head = np.frombuffer(data[:4096], np.uint8)
    if (head < 16).mean() > 0.75 and data[:4096].strip():
        return True
    # Some robots keep flags in the upper bits, which makes their bytes look like anything.
    side = math.isqrt(len(data))
    return len(data) in _SIZES and bool((head[:side] & 8).all() and (head[::side] & 4).all())


def read_binary(data: bytes) -> Maze:
    if len(data) not in _SIZES:
        raise InputError(
            f"a binary maze has 256 bytes, or 1024 for 32x32, and this has {len(data)}: "
            "is it cut short, or was it saved as text?"
        )
    side = math.isqrt(len(data))
    codes = np.frombuffer(data, np.uint8).reshape(side, side, 1)
    sides = np.unpackbits(codes, axis=2, count=4, bitorder="little")
    return _assemble(sides, lambda cell: f"byte {side * cell[0] + cell[1]}")


def write_binary(maze: Maze) -> bytes:
    if (maze.width, maze.height) != (16, 16):
        raise InputError(f"a binary maze is 16x16, not {maze.width}x{maze.height}: use .num")
    return (_sides(maze) << _BITS).sum(axis=2, dtype=np.uint8).tobytes()


def count_numbers(lines: list[str]) -> int:
    """How many lines could be those of a `.num` file."""
    rows = [tuple(map(int, match.groups())) for match in map(_NUMBERS.fullmatch, lines) if match]
    rows = [row for row in rows if set(row[2:]) <= {0, 1}]
    if 2 * len(rows) < sum(line.lstrip()[:1].isdigit() for line in lines):
        return 0
    # Six columns of 0 and 1 may be blocks instead. Those repeat their x and y, or have no border.
    cells = {row[:2] for row in rows}
    closed = all((x or west) and (y or south) for x, y, _, _, south, west in rows)
    return len(rows) if len(cells) >= 0.8 * len(rows) and (closed or len(cells) > 7) else 0


def read_numbers(lines: list[str]) -> Maze:
    """Read lines of `x y N E S W`, in any order and whatever stands above and below them."""
    found: dict[Cell, tuple[int, list[int]]] = {}
    stray = None
    for index, line in enumerate(lines):
        match = _NUMBERS.fullmatch(line)
        if not match:
            if found and stray is None and line.strip()[:1] not in ("", "#"):
                stray = index
            continue
        if stray is not None:
            raise LineError(stray, "expected six numbers: x y north east south west")
        x, y, *walls = map(int, match.groups())
        if min(x, y) < 0 or not set(walls) <= {0, 1}:
            raise LineError(index, "expected x and y from 0 up, and then 0 or 1 for each wall")
        try:
            check_size(x + 1, y + 1)
        except InputError as error:
            raise LineError(index, str(error)) from None
        if (before := found.setdefault((x, y), (index, walls)))[1] != walls:
            raise LineError(index, f"cell {x},{y} has other walls on line {before[0] + 1}")

    cells = np.array(list(found))
    sides = np.full((*(cells.max(axis=0) + 1), 4), 2, np.uint8)
    sides[tuple(cells.T)] = [walls for _, walls in found.values()]
    if missing := first(sides[..., 0] == 2):
        last = max(index for index, _ in found.values())
        raise LineError(
            last, f"the list ends without cell {missing[0]},{missing[1]}: is it cut short?"
        )
    # Each inner wall is given twice, so only the right order of the four makes a whole maze.
    for order in permutations(range(4)) if len(found) > 4 else ():
        with suppress(InputError):
            return _assemble(sides[..., order], str)
    return _assemble(sides, lambda cell: f"line {found[cell][0] + 1}")


def write_numbers(maze: Maze) -> str:
    return "".join(
        f"{x} {y} {north} {east} {south} {west}\n"
        for x, column in enumerate(_sides(maze).tolist())
        for y, (north, east, south, west) in enumerate(column)
    )


def read_table(lines: list[str]) -> Maze | None:
    """Read a number for each cell, whose bits are its sides. None if there is no such table.

    A line is a row from the north, or a column from the west. Every inner wall is given twice,
    so a wrong guess at the layout does not go unnoticed.
    """
    rows = {index: row for index, line in enumerate(lines) if len(row := _numerals(line)) > 1}
    if not rows:
        return None
    length = statistics.mode(map(len, reversed(rows.values())))
    rows = {index: row for index, row in rows.items() if len(row) == length}
    numerals = {numeral for row in rows.values() for numeral in row}
    if len(rows) < 2 or not any(map(str.isdigit, numerals)) or len(numerals - set("0123")) < 3:
        return None
    top = min(rows)
    if max(length, len(rows)) <= MAX_SIDE:
        base = 10 if all(map(str.isdigit, numerals)) else 16
        table = np.array([[int(numeral, base) for numeral in row] for row in rows.values()])
        bits = (table[..., None] >> _BITS & 1).astype(np.uint8)
        layouts = [bits[::-1].swapaxes(0, 1), 1 - bits]  # the second is Udacity's: 1 for a way out
        layouts += [bits] if table[0, 0] == 14 else []  # as a binary maze, with its start cell
        for sides in layouts if table.max() < 16 else []:
            with suppress(InputError):
                maze = _assemble(sides, str)
                beside = ((index, line) for index, line in enumerate(lines) if index not in rows)
                remark_on_numbers(beside, table.shape)
                return maze
    raise LineError(
        top,
        f"a table of {len(rows)} rows of {length} numbers begins, but they are neither blocks "
        "(0 and 1) nor the sides of a closed maze's cells (north 1, east 2, south 4, west 8)",
    )


def _numerals(line: str) -> list[str]:
    if len(line) > 8 * MAX_SIDE or not _TABLE_ROW.fullmatch(line):
        return []
    numerals = re.findall("(?:0x)?([0-9a-f]+)", line.lower())
    if len(numerals) == 1 and len(numerals[0]) > 2:  # a digit for each cell
        return list(numerals[0])
    return numerals if all(len(numeral) < 4 for numeral in numerals) else []


def _sides(maze: Maze) -> Sides:
    """Unknown walls become walls, which is the side to err on."""
    return np.dstack([maze.lattice[place].T != OPEN for place in _PLACES]).astype(np.uint8)


def _assemble(sides: Sides, source: Callable[[Cell], str]) -> Maze:
    """`source` says where in the file a cell stands."""
    width, height, _ = sides.shape
    lattice = np.zeros((2 * height + 1, 2 * width + 1), np.uint8)
    for side, place in enumerate(_PLACES):
        lattice[place] |= sides[..., side].T
    inner = lattice.copy()
    lattice[[0, -1]] = lattice[:, [0, -1]] = 1
    for side, place in enumerate(_PLACES):
        if cell := first(sides[..., side] != lattice[place].T):
            one_sided = inner[place].T[cell]
            cause = "a wall on one side only" if one_sided else "the outer wall is open"
            x, y = cell
            raise InputError(f"{source(cell)}: {cause}: cell {x},{y} has no {_NAMES[side]} wall")
    return Maze.from_walls(lattice)
