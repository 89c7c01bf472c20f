"""Formats that list each cell's four walls: binary `.maz`, `.num` text, and tables.

All store an inner wall twice. So only the right layout makes neighbours agree, which proves it.
"""

import math
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError
from micromouse.maze.formats.tables import Table
from micromouse.maze.formats.text import LineError, first, remark, settle
from micromouse.maze.walls import MAX_SIDE, OPEN, Cell, Maze

Sides = NDArray[np.uint8]  #: [x, y, side]: 1 for a wall

#: Ways to lay a table out, each with the sides of a `Fit` that are north, east, south and west.
#: A row runs from the west, and columns follow one another from the west.
LAYOUTS = {
    "rows-from-north": (3, 0, 1, 2),
    "rows-from-south": (1, 0, 3, 2),
    "columns-from-south": (0, 1, 2, 3),
    "columns-from-north": (2, 1, 0, 3),
}
_NAMES = ("north", "east", "south", "west")
_PLACES = (np.s_[2::2, 1::2], np.s_[1::2, 2::2], np.s_[:-1:2, 1::2], np.s_[1::2, :-1:2])
_BITS = np.arange(4, dtype=np.uint8)
_ORDERS = np.array(list(permutations(range(4))))
_SIZES = (16 * 16, 32 * 32)
_NUMBERS = re.compile(r"\s*" + r"[\s,;]+".join([r"(-?[0-9]{1,9})"] * 6) + r"[\s,;]*(?:#.*)?")


class Fit(NamedTuple):
    """A way to read a table, whichever way is north."""

    agreement: float  #: the share of walls that both sides agree on, or that close the border
    sides: Sides  #: [line, place in the line, bit]
    bits: tuple[int, ...]  #: that face the next place, the next line, and back from each
    is_open: bool  #: a set bit is a way out


def recognise_binary(data: bytes) -> bool:
    head = np.frombuffer(data[:4096], np.uint8)
    if data[:4096].strip() and (head < 16).mean() > 0.75:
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
    sides = _bits(np.frombuffer(data, np.uint8).reshape(side, side))
    return _assemble(sides, lambda cell: f"byte {side * cell[0] + cell[1]}")


def write_binary(maze: Maze) -> bytes:
    if (maze.width, maze.height) != (16, 16):
        raise InputError(f"a binary maze is 16x16, not {maze.width}x{maze.height}: use .num")
    return (_sides(maze) << _BITS).sum(axis=2, dtype=np.uint8).tobytes()


def read_numbers(lines: list[str]) -> Maze | None:
    """Read lines of `x y N E S W`, in any order. None if these are not such lines."""
    matches = enumerate(map(_NUMBERS.fullmatch, lines))
    rows = {index: tuple(map(int, match.groups())) for index, match in matches if match}
    cells = {
        (x, y): index for index, (x, y, *walls) in reversed(rows.items()) if {*walls} <= {0, 1}
    }
    # Six columns of blocks repeat their x and y, or have no wall to the south and west of 0,0.
    corner = rows[cells[0, 0]][2:] if (0, 0) in cells else ()
    if 1.25 * len(cells) < len(rows) or (len(cells) < 8 and not (all(corner[2:]) and corner)):
        return None
    for index in range(min(rows), max(rows) + 1):
        if index not in rows and lines[index].strip()[:1] not in ("", "#"):
            raise LineError(index, "expected six numbers: x y north east south west")
    for index, (x, y, *walls) in rows.items():
        if not (0 <= min(x, y) <= max(x, y) < MAX_SIDE and {*walls} <= {0, 1}):
            cause = f"expected x and y from 0, for 1 to {MAX_SIDE} cells, then 0 or 1 for each wall"
            raise LineError(index, cause)
        if rows[cells[x, y]] != rows[index]:
            raise LineError(index, f"cell {x},{y} has other walls on line {cells[x, y] + 1}")
    table = np.array(list(rows.values()))
    sides = np.full((*(table[:, :2].max(axis=0) + 1), 4), 2, np.uint8)
    sides[table[:, 0], table[:, 1]] = table[:, 2:]
    if missing := first(sides[..., 0] == 2):
        cause = "the list ends without cell {},{}: is it cut short?".format(*missing)
        raise LineError(max(rows), cause)
    order = _fit(sides, False).bits if len(cells) > 4 else range(4)
    return _assemble(sides[..., order], lambda cell: f"line {cells[cell] + 1}")


def write_numbers(maze: Maze) -> str:
    cells = np.ndindex(maze.width, maze.height)
    rows = zip(cells, _sides(maze).reshape(-1, 4).tolist(), strict=True)
    return "".join(" ".join(map(str, (*cell, *walls))) + "\n" for cell, walls in rows)


def best_fit(table: Table) -> Fit | None:
    """The reading under which most neighbours agree. None unless all do, but for a few slips."""
    # An array's lines may break anywhere, so each length of row is tried, the squarest first.
    size, fits = table.size, []
    lengths = [n for n in range(2, MAX_SIDE + 1) if size % n == 0 and 1 < size / n <= MAX_SIDE]
    lengths.sort(key=lambda length: length + size / length)
    words = [word for row in table.rows for word in row] if lengths else []
    for codes, length, is_open in product(_numbers(words), lengths, (False, True)):
        fits.append(_fit(_bits(codes.reshape(-1, length)), is_open))
        if fits[-1].agreement == 1:
            return fits[-1]
    # Blocks, taken for cells that are walled all round, would nearly agree too.
    near = [fit for fit in fits if fit.agreement > 0.9 and fit.sides.mean() < 0.8]
    return max(near, key=lambda fit: fit.agreement, default=None)


def read_table(table: Table, fit: Fit, layout: str) -> Maze:
    """`layout` is one of `LAYOUTS`."""
    lines = np.repeat(table.lines, [len(row) for row in table.rows]).reshape(fit.sides.shape[:2])
    order = [fit.bits[side] for side in LAYOUTS[layout]]
    sides, lines = _turned(fit.sides, layout)[..., order], _turned(lines, layout)
    return _assemble(sides, lambda cell: f"line {lines[cell] + 1}")


def layout_of(table: Table, fit: Fit) -> str:
    """Agreement cannot tell a maze from its mirror image. The usual bits or a start cell can."""
    bits = {layout: [fit.bits[side] for side in sides] for layout, sides in LAYOUTS.items()}
    usual = [layout for layout in LAYOUTS if bits[layout] == [0, 1, 2, 3]]
    is_lettered = not set("NSW").isdisjoint("".join(table.rows[0]).upper())
    if not is_lettered and usual == ["columns-from-north"]:
        usual = []  # rows from the north, with north as 8, look the same and are commoner
    starts = [x for x in LAYOUTS if _turned(fit.sides, x)[0, 0, bits[x]].tolist() == [0, 1, 1, 1]]
    if usual and (is_lettered or fit.is_open or usual[0] in ("rows-from-north", *starts)):
        return usual[0]
    # Any corner may be a dead end. It is the start if the maze is as printed, or has a goal room.
    x, y = (side // 2 for side in fit.sides.shape[:2])
    room = fit.sides[x - 1, y - 1, fit.bits[:2]], fit.sides[x, y, fit.bits[2:]]
    likely = usual + (starts if not np.any(room) or starts == ["rows-from-north"] else [])
    if len(likely) != 1:
        raise settle(table.lines[0], "nothing shows which way is north in this table", LAYOUTS)
    remark(f"taking its table for {likely[0]}")
    return likely[0]


def _turned(table: NDArray[Any], layout: str) -> NDArray[Any]:
    """From [line, place in the line] to [x, y]."""
    columns = table.swapaxes(0, 1) if layout.startswith("rows") else table
    return columns[:, ::-1] if layout.endswith("north") else columns


def _numbers(words: list[str]) -> Iterator[NDArray[np.uint8]]:
    """The lowest four bits of each cell, in each base that fits all the words. None is letters."""
    for base in (10, 0, 16, 8, 2, None):
        with suppress(ValueError):
            values = {word: _value(word.upper(), base) for word in set(words)}
            if len(set(values.values())) > 2:  # the corners alone differ more than blocks do
                yield np.array([values[word] for word in words], np.uint8)


def _value(word: str, base: int | None) -> int:
    if base is None:
        return sum(1 << "NESW".index(letter) for letter in set(word))
    return int(word.rstrip("UL"), base) & 15


def _bits(codes: NDArray[np.uint8]) -> Sides:
    return np.unpackbits(codes[..., None], axis=2, count=4, bitorder="little")


def _fit(bits: Sides, is_open: bool) -> Fit:
    """Find which bit is which side."""
    sides, axes = bits ^ np.uint8(is_open), []
    for along in (sides.swapaxes(0, 1), sides):
        # At [i, j]: the walls that are right if bit i faces onward along this axis, and j back
        inner = (along[:-1, :, :, None] == along[1:, :, None, :]).sum(axis=(0, 1))
        axes.append(inner + along[-1].sum(axis=0)[:, None] + along[0].sum(axis=0))
    north, east, south, west = _ORDERS.T
    right = axes[0][north, south] + axes[1][east, west]
    width, height, _ = sides.shape
    share = right.max() / (2 * width * height + width + height)
    return Fit(share, sides, tuple(_ORDERS[right.argmax()].tolist()), is_open)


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
