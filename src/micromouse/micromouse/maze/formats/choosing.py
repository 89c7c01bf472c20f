"""Which maze a text holds, where its format does not announce itself."""

import re
from contextlib import suppress
from typing import NamedTuple

from micromouse.errors import InputError
from micromouse.maze.formats import block_rows, blocks, drawings, drawn, sides, tables
from micromouse.maze.formats.text import LineError, remark, settle
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.yaml_tree import suggest

_END = re.compile(r"""(?im)(?:^|[{,]) *["']?(start|goal)s?["']? *[:=]([-\s\[\](),0-9]*)""")


class Choice(NamedTuple):
    """What the user put after the file's name."""

    table: str = ""
    layout: str = ""
    wall: str = ""

    @classmethod
    def of(cls, words: list[str]) -> "Choice":
        return cls(**{_role(word): word.removeprefix("wall=") for word in words})


def _role(word: str) -> str:
    return "wall" if word.startswith("wall=") else "layout" if word in sides.LAYOUTS else "table"


def read_text(lines: list[str], choice: Choice) -> Maze | OccupancyGrid:
    found = tables.find(lines)
    fits = [(table, fit) for table in found if (fit := sides.best_fit(table))]
    if fits:
        table, fit = fits[_pick([table for table, _ in fits], choice.table)]
        layout = choice.layout or sides.layout_of(table, fit)
        maze = sides.read_table(table, fit, layout)
        with suppress(InputError):  # a drawing in a comment may have marks, or be a mere sketch
            if (drawing := drawings.find(lines)) and len(fits) == 1:
                marked = drawn.read(drawing)
                if marked == Maze.from_walls(maze.lattice, marked.start, marked.goals):
                    return marked
        return _with_stated_ends(maze, lines, layout == "columns-from-south" and len(fits) == 1)
    if not choice.table and (drawing := drawings.find(lines)):
        return drawn.read(drawing)
    if listed := sides.read_numbers(lines):
        return listed
    of_blocks = [(t, rows) for t in found if (rows := block_rows.in_table(t, lines))]
    index = _pick([table for table, _ in of_blocks], choice.table)
    if rows := of_blocks[index][1] if of_blocks else block_rows.in_text(lines):
        grid = blocks.read(rows, choice.wall)
        if not (grid.start and grid.goals) and len(of_blocks) < 2:
            _remark_on_numbers(lines, rows.lines, grid.data.shape)
        return grid
    if found and (table := max(found, key=lambda table: table.size)).size > 3:
        table.check_values()
        cause = "they are neither blocks of two kinds nor the sides of a closed maze's cells"
        raise LineError(table.lines[0], f"a table of {table.size} values begins, but {cause}")
    raise LineError(
        next(index for index, line in enumerate(lines) if line.strip()),
        "cut short, or not a maze or map: expected drawn text (+---+), blocks (#, or 0 and 1), "
        "a table of cells' sides, .num, binary .maz, Moving AI, map_server YAML or a picture",
    )


def _remark_on_numbers(lines: list[str], used: list[int], size: tuple[int, ...]) -> None:
    """Numbers beside an unmarked maze may be its start and goal, but in what order is unknown."""
    for n in (*range(used[0]), *range(used[-1] + 1, len(lines))):
        numbers = re.findall("[0-9]+", lines[n]) if re.fullmatch(r"[0-9\s,;()]+", lines[n]) else []
        if len(numbers) > 1 and sorted(numbers) != sorted(map(str, size)):
            return remark(
                f"ignoring the numbers on line {n + 1}; if needed, give --start and --goal"
            )


def _pick(mazes: list[tables.Table], wanted: str) -> int:
    """One with no name of its own goes by its number."""
    names = [table.name for table in mazes]
    names = [name if name and names.count(name) == 1 else str(n) for n, name in enumerate(names, 1)]
    if wanted in names:
        return names.index(wanted)
    if wanted:
        hint = f"; {suggest(wanted, names)}" if names else ""
        raise InputError(f"it has no maze called {wanted}{hint}")
    if len(names) > 1:
        raise settle(
            None,
            f"it holds {len(names)} mazes, the second from line {mazes[1].lines[0] + 1}",
            names,
        )
    return 0


def _with_stated_ends(maze: Maze, lines: list[str], is_x_first: bool) -> Maze:
    """Keys such as `goal: [7, 7]`. Only in a table of columns is it plain how they count."""
    ends = {}
    for key, value in _END.findall("\n".join(lines)):
        numbers = [int(number) for number in re.findall("[0-9]{1,9}", value)]
        if numbers and len(numbers) % 2 == 0 and is_x_first:
            ends[key.lower()] = list(zip(numbers[::2], numbers[1::2], strict=True))
        elif numbers:
            remark(f"ignoring its {key}, which could count from any corner: give --{key.lower()}")
    return maze.with_ends(ends.get("start", [None])[0], ends.get("goal", ()))
