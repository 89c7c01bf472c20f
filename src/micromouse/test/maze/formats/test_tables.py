"""Mazes kept as arrays, and files that could be read in more than one way."""

import json
import random
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
import yaml

from micromouse import InputError, flood, load_maze, load_robot
from micromouse.maze.formats import draw_maze, load_map
from micromouse.maze.formats.sides import LAYOUTS
from micromouse.maze.generator import generate
from micromouse.maze.walls import EAST, NORTH, OPEN, SOUTH, UNKNOWN, WALL, WEST, Maze
from micromouse.viz import plot_map

CASES = Path(__file__).parent / "cases"
MAZE = generate(8, 6, 1)


@pytest.fixture
def load(tmp_path):
    def load(text, choices=""):
        (tmp_path / "m").write_text(text, encoding="utf-8")
        return load_maze(f"{tmp_path / 'm'}{choices}")

    return load


def moves(maze):
    return flood(maze)[maze.start[::-1]]


def codes(maze, layout="columns-from-south", bits=(1, 2, 4, 8)):
    table = np.zeros((maze.width, maze.height), int)
    for cell in np.ndindex(table.shape):
        table[cell] = np.dot([maze.wall(cell, way) for way in (NORTH, EAST, SOUTH, WEST)], bits)
    table = table[:, ::-1] if layout.endswith("north") else table
    return (table.T if layout.startswith("rows") else table).tolist()


def in_c(table, form="0x{:02X}", name="maze"):
    rows = (
        f"  {{{', '.join(map(form.format, row))}}}, // row {n}\n" for n, row in enumerate(table)
    )
    return f"const uint8_t {name}[WIDTH][HEIGHT] PROGMEM = {{ /* (0, 0) */\n{''.join(rows)}}};\n"


def rewrapped(table):
    flat = [f"{code}u," for row in table for code in row]
    lines = (" ".join(flat[n : n + 20]) for n in range(0, len(flat), 20))
    return "#include <stdint.h>\nint dx[] = {0, 1, 0, -1};\nint m[] = {" + "\n".join(lines) + "};"


def lettered(table):
    return [["".join(c for n, c in enumerate("NESW") if x >> n & 1) for x in row] for row in table]


WRITERS = {
    "hexadecimal": in_c,
    "binary": lambda table: in_c(table, "0b{:04b}"),
    "octal": lambda table: in_c(table, "0{:o}"),
    "flags": lambda table: in_c([[x | 16 * (7 * x % 13) for x in row] for row in table], "{}"),
    "rewrapped": rewrapped,
    "python": lambda table: f"# Ann's maze\nMAZE: list[list[int]] = {table}\nprint(MAZE[0][1])",
    "tuples": lambda table: f"MAZE = {tuple(map(tuple, table))}",
    "numpy": lambda table: str(np.array(table, float)),
    "matlab": lambda table: "m = [" + "; ".join(" ".join(map(str, r)) for r in table) + "];",
    "json": lambda table: json.dumps({"name": "final [2024]", "walls": table}, indent=2),
    "yaml": lambda table: yaml.dump({"size": 8, "walls": table}),
    "yaml rows": lambda table: yaml.dump({"walls": table}, default_flow_style=None),
    "csv": lambda table: "Maze 3\n" + "\n".join(";".join(map(str, row)) for row in table),
    "savetxt": lambda table: "\n".join(" ".join(f"{x:.18e}" for x in row) for row in table),
    "no brackets": lambda table: ",\n".join(", ".join(f"0x{x:02X}" for x in row) for row in table),
    "bare bits": lambda table: "\n".join(" ".join(f"{x:04b}" for x in row) for row in table),
    "strings": lambda table: str(["".join(f"{x:x}" for x in row) for row in table]),
    "letters": lambda table: json.dumps(lettered(table)),
    "open letters": lambda table: json.dumps(lettered(15 - np.array(table))),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_table_from_wherever_it_stands(load, writer):
    for seed, layout in enumerate(["rows-from-north", "columns-from-south", "rows-from-south"] * 2):
        maze = generate(6 + 2 * seed, 8, seed)
        assert load(WRITERS[writer](codes(maze, layout))) == maze


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_order_of_bits_is_read_once_the_layout_is_named(load, layout):
    for bits in permutations((1, 2, 4, 8)):
        assert load(in_c(codes(MAZE, layout, bits)), f":{layout}") == MAZE


def test_a_start_cell_shows_where_north_is_and_without_one_nothing_does(load, caplog):
    assert load(in_c(codes(MAZE, "rows-from-north", (8, 4, 2, 1)))) == MAZE
    assert "taking its table for rows-from-north" in caplog.text
    with pytest.raises(InputError, match=r"which way is north .*m:rows-from-north"):
        load(in_c(codes(Maze.filled(4, 4, OPEN), "rows-from-north", (8, 4, 2, 1))))


def test_a_slip_in_a_table_is_named_and_never_read(load):
    rng = random.Random(0)
    for _ in range(40):
        table, x, y = codes(MAZE), rng.randrange(1, 8), rng.randrange(6)
        table[x][y] ^= 1 << rng.randrange(4)
        with pytest.raises(InputError, match=f"line [{x + 1}-{min(x + 3, 9)}]: .* has no .* wall"):
            load(in_c(table))


@pytest.mark.parametrize("writer", ["csv", "json", "yaml rows"])
@pytest.mark.parametrize("value", ["NaN", "null", "n/a"])
def test_a_cell_that_is_no_number_is_named(load, writer, value):
    table = codes(MAZE)
    table[3][2] = 99
    with pytest.raises(InputError, match=rf"line \d+: '{value}' is no value"):
        load(WRITERS[writer](table).replace("99", value))


def test_one_of_several_arrays_is_named(load):
    other, distances = generate(8, 6, 2), in_c(flood(MAZE), "{}", "flood")
    text = in_c(codes(MAZE), name="japan") + distances + in_c(codes(other), name="apec")
    assert (load(text, ":japan"), load(text, ":apec")) == (MAZE, other)
    assert load(json.dumps([codes(MAZE), codes(other)]), ":2") == other
    assert load(distances + in_c(codes(MAZE))) == MAZE
    with pytest.raises(InputError, match=r"holds 2 mazes.*m:japan, or with :apec"):
        load(text)
    with pytest.raises(InputError, match="no maze called japn; did you mean japan"):
        load(text, ":japn")


def test_a_drawing_in_a_comment_counts_only_if_it_is_of_the_array(load):
    marked = Maze.from_walls(MAZE.lattice, (1, 1), [(5, 5)])
    assert load(f"/*\n{draw_maze(marked)}*/\n{in_c(codes(MAZE))}") == marked
    assert load(f"/*\n+---+\n|   |\n+---+\n*/\n{in_c(codes(MAZE))}") == MAZE


def test_a_stated_goal_is_read_only_where_its_meaning_is_plain(load, caplog):
    maze = load_maze(CASES / "cell_list.yaml")
    assert (maze.width, maze.height, maze.goals, moves(maze)) == (2, 2, ((1, 1),), 2)
    assert load(json.dumps({"goal": [7, 1], "walls": codes(MAZE)})).goals == ((7, 1),)
    assert load(json.dumps({"goal": [1, 7], "walls": codes(MAZE, "rows-from-north")})) == MAZE
    assert "ignoring its goal" in caplog.text


def test_open_sides_as_letters():
    maze = load_maze(CASES / "open_sides.json")
    assert [maze.wall((0, 1), EAST), maze.wall((0, 0), EAST)] == [OPEN, WALL]
    assert maze.wall((0, 0), NORTH) == maze.wall((1, 0), NORTH) == OPEN


def test_the_top_wall_of_underscores_is_implied(load):
    text = (CASES / "underscores_no_top.mz").read_text()
    assert load(text) == load(" _______\n" + text)
    assert (load(text).width, load(text).height) == (4, 4)


def test_the_border_stands_though_it_was_not_seen(load):
    maze = load_maze(CASES / "unseen_border.maze")
    assert [maze.wall((2, 1), way) for way in (EAST, WEST, SOUTH)] == [WALL, UNKNOWN, UNKNOWN]
    text = "o . o . o\n.   .   .\no   o . o\n|   |   .\no---o . o\n"
    assert load(text).height == 2 and (load(text).lattice[[0, -1]] == WALL).all()


@pytest.mark.parametrize(
    ("name", "right"),
    {
        "commented_rows.c": 55,
        "flag_bits.c": 55,
        "open_room.csv": 10,
        "ones_are_floor.txt:wall=0": 16,
    }.items(),
)
def test_the_shortest_route(name, right):
    assert moves(load_map(CASES / name)) == right


@pytest.mark.parametrize(
    ("text", "wall", "right"),
    [
        ((CASES / "ones_are_floor.txt").read_text(), "1", 20),
        ("1 0 0 0\n1 1 0 1\n0 1 0 0\n1 1 1 1\n", "0", 6),
        ("1 0 0 0\n1 1 0 1\n0 1 0 0\n1 1 1 1\n", "1", 4),
        ("u,u,v\nv,u,v\nv,u,u\n", "v", 4),
    ],
)
def test_wall_and_floor_that_could_be_either_way_round(load, text, wall, right):
    with pytest.raises(InputError, match=f"could be the wall: .*:wall={wall}") as error:
        load(text)
    path = str(error.value).split(": ")[0]
    assert moves(load_map(f"{path}:wall={wall}")) == right


def test_a_plot_is_no_maze(tmp_path):
    plot_map(tmp_path / "plot.png", load_maze("small-1"), load_robot("club"))
    with pytest.raises(InputError, match="black and white blocks only"):
        load_maze(tmp_path / "plot.png")
