import random

import numpy as np
import pytest

from micromouse import InputError, Maze, flood, load_maze, load_robot
from micromouse.maze.formats import load_map, load_scenario
from micromouse.maze.formats.reading import parse
from micromouse.maze.formats.writing import encode
from micromouse.maze.walls import EAST, NORTH, OPEN, UNKNOWN, WALL
from micromouse_testing.random_mazes import any_maze

ROBOT = load_robot("club")
DRAWN = "o---o---o---o\n| G     .   |\no   o---o   o\n|   | S     |\no---o---o---o\n"
NUM = "0 0 0 1 1 1\n0 1 1 0 0 1\n1 0 0 1 1 1\n1 1 1 1 0 0\n"
BLOCKS = "#######\n#S  # #\n# #   #\n#   #E#\n#######\n"
MOVING_AI = "type octile\nheight 3\nwidth 4\nmap\n.@..\n.T.S\nG..W\n"
SCENARIO = (
    "version 1\n1\tmaps/a.map\t4\t3\t0\t0\t2\t0\t6\n0\tmaps/a.map\t4\t3\t2\t0\t3\t1\t1.41421\n"
)
YAML = (
    "image: a.pgm\nresolution: 0.5\norigin: [1.0, 2.0, 0.0]\nnegate: 0\n"
    "occupied_thresh: 0.65\nfree_thresh: 0.196\n"
)
BINARY = encode(load_maze("classic-1"), "binary", ROBOT)[0]
TEXTS = {"drawn": DRAWN, "num": NUM, "blocks": BLOCKS, "map": MOVING_AI, "scen": SCENARIO}
TEXTS["yaml"] = YAML

HABITS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "title": lambda text: "# Finale régionale, 2024\n\n" + text,
    "notes": lambda text: text + "\n# Start at S. Best time: 4.2 s\n",
    "indented": lambda text: "".join("   " + line for line in text.splitlines(True)),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last newline": str.rstrip,
    "blank lines around": lambda text: f"\n\n{text}\n\n",
    "lower case": str.lower,
}


@pytest.fixture
def load(tmp_path):
    folder = tmp_path / "labyrinthe été"
    folder.mkdir()
    (folder / "a.map").write_text(MOVING_AI)
    (folder / "a.pgm").write_bytes(b"P5\n2 1\n255\n\x00\xfe")

    def load(content, loader=load_map):
        (folder / "X.MAZ").write_bytes(content.encode() if isinstance(content, str) else content)
        return loader(folder / "X.MAZ")

    load.folder = folder
    return load


def essence(held):
    array = held.lattice if isinstance(held, Maze) else held.data
    return array.tolist(), held.start, held.goals


def test_drawn(load):
    maze = load(DRAWN)
    assert (maze.width, maze.height, maze.start, maze.goals) == (3, 2, (1, 0), ((0, 1),))
    assert [maze.wall((1, 1), side) for side in range(4)] == [UNKNOWN, WALL, OPEN, WALL]
    assert maze.heading == EAST
    assert load(DRAWN.replace("o", "+")) == load(DRAWN.replace("G", "E")) == maze


def test_binary_goes_column_by_column_with_north_in_the_lowest_bit(load):
    data = bytearray(
        (y == 15) + 2 * (x == 15) + 4 * (y == 0) + 8 * (x == 0) for x, y in np.ndindex(16, 16)
    )
    data[16 * 2 + 5] |= 1
    data[16 * 2 + 6] |= 4
    expected = Maze.filled(16, 16, OPEN)
    expected.lattice[12, 5] = WALL
    assert load(bytes(data)) == expected
    assert load(bytes(byte | 0x50 for byte in data)) == expected


def test_num(load):
    maze = load(NUM)
    assert (maze.wall((0, 0), NORTH), maze.wall((0, 0), EAST)) == (OPEN, WALL)
    assert load("x y N E S W\n" + "".join(NUM.replace(" ", "\t").splitlines(True)[::-1])) == maze


def test_a_move_in_a_block_maze_is_one_block(load):
    maze = load(BLOCKS)
    assert (maze.start, maze.goals) == ((1, 3), ((5, 1),))
    assert flood(maze)[3, 1] == 6
    assert (
        load(BLOCKS.replace(" ", ".")) == load(BLOCKS.replace("S", "A").replace("E", "B")) == maze
    )
    assert load("\n".join(" ".join(row) for row in BLOCKS.replace(" ", ".").split())) == maze
    assert load("7 5 1 1 5 3\n" + BLOCKS) == maze
    assert load("Maze 1\n######\n\n" + BLOCKS + "S = start, E = end, # = wall") == maze


@pytest.mark.parametrize(
    ("text", "moves"),
    [
        ("#S###\n#   #\n### #\n###E#\n", 5),
        ("#####\nS   #\n### E\n#####\n", 5),
        ("##  E\n   #\nS###\n", 6),
        ("### #\n#   #\n# ###\n# ###\n", 5),
        ("S.#\n..#\n#.E\n", 4),
        ("S...\n..#.\n...E\n", 5),
        ("#####\n#S E#\n#####\n", 2),
    ],
)
def test_block_mazes_with_doors_or_no_border(load, text, moves):
    maze = load(text)
    assert flood(maze)[maze.start[::-1]] == moves


def test_moving_ai_counts_rows_from_the_top(load):
    grid = load(MOVING_AI)
    assert grid.occupied()[::-1].tolist() == [[0, 1, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]
    assert grid.pixel_at(grid.with_ends((3, 0)).start) == (2, 3)


def test_a_scenario_finds_its_map_beside_it(load):
    grid, problems = load(SCENARIO, load_scenario)
    assert [problem[3:] for problem in problems] == [((0, 0), (2, 0), 6), ((2, 0), (3, 1), 1.41421)]
    assert essence(load(SCENARIO)) == essence(grid.with_ends((0, 0), [(2, 0)]))


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("kind", TEXTS)
def test_files_as_people_save_them(load, kind, habit):
    assert essence(load(HABITS[habit](TEXTS[kind]))) == essence(load(TEXTS[kind]))


@pytest.mark.parametrize("kind", ["drawn", "num", "blocks", "map", "scen"])
def test_plain_words_above_and_below(load, kind):
    text = b"Caf\xe9 maze 2\n" + TEXTS[kind].encode() + b"Drawn from a photo.\nGoal is G\n"
    assert essence(load(text)) == essence(load(TEXTS[kind]))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("Dear diary\n", "line 1: .*not a maze or map"),
        (DRAWN.encode("utf-16"), "line 1: .*save it as UTF-8"),
        (b"P5\n2 1\n255\n\xfe\xfe", "YAML"),
        (DRAWN[:-14], "line 4: .*cut short"),
        (DRAWN[:-28], "line 3: the outer wall is open"),
        (DRAWN[:-6], "line 5: .*damaged"),
        (DRAWN.replace("o   o---", "o   o- -"), "line 3: .*partly drawn"),
        (DRAWN.replace("G", "S"), "line 4: a second start"),
        (DRAWN + DRAWN, "line 6: .*new maze"),
        ("o---" * 257 + "o\n", "1 to 256 cells"),
        (BINARY[:200], "has 200: is it cut short"),
        (b"\x0c" + BINARY[1:], "byte 0: a wall on one side only"),
        (b"\x06" + BINARY[1:], "byte 0: the outer wall is open"),
        (NUM.replace("0 0 0 1", "0 0 0 0"), "line 1: a wall on one side only"),
        (NUM[:24], "line 2: the outer wall is open"),
        (NUM[:-5], "line 3: .*without cell 1,1"),
        (NUM.replace("0 1 1 0 0 1", "0 1 1 0"), "line 2: expected six numbers"),
        (NUM + "0 0 1 1 1 1", "line 5: .*other walls on line 1"),
        (NUM + "0 99999 1 1 1 1", "line 5: .*1 to 256 cells"),
        (BLOCKS[:-8], "line 4: .*cut short"),
        (BLOCKS[:-4], "line 5: .*cut short"),
        (BLOCKS.replace("# #   #", "# # ? #"), "line 3: '\\?' does not belong"),
        (BLOCKS.replace("# #   #", "# #    #"), "line 3: .*longer"),
        (BLOCKS.replace("E", "S"), "line 4: a second start"),
        (BLOCKS + "\n" + BLOCKS, "line 6: .*new one"),
        (MOVING_AI[:-5], "line 6: cut short after 2 of 3 rows"),
        (MOVING_AI[:-2], "line 7: 3 characters"),
        (MOVING_AI + "....", "line 8: more rows"),
        (MOVING_AI.replace("T", "?"), "line 6: '\\?' in column 2"),
        (MOVING_AI.replace("3", "99999999"), "1 to 8192 pixels"),
        (SCENARIO[:-12], "line 3: expected bucket"),
        (SCENARIO.replace("a.map", "b.map"), "line 2: map maps/b.map: no such file"),
        (SCENARIO.replace("\t4\t", "\t5\t"), "line 2: expected the 4x3 map"),
        (YAML[:-20], "line 5: .*without free_thresh"),
        (YAML.replace("0.5", "0,5"), "line 2: resolution must be a plain number"),
        (YAML.replace("0.5", "-1"), "line 2: resolution is -1, but must be from"),
        (YAML.replace(", 0.0]", "]"), "line 3: origin .* must be 3 numbers"),
        (YAML.replace("0.196", "0.9"), "line 6: free_thresh is 0.9, but must be from 0 to 0.65"),
        (YAML + "mode: binary", "line 7: mode must be one of"),
        (YAML + "negate: 1", "line 7: negate is given twice"),
        (YAML.replace("a.pgm", "b.pgm"), "line 1: image b.pgm: no such file"),
        (YAML.replace("a.pgm", "a.map"), "line 1: image a.map: .*not an image"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_refusal_names_the_file_the_line_and_the_cause(load, content, message):
    with pytest.raises(InputError, match=f"X.MAZ: .*{message}"):
        load(content)


@pytest.mark.parametrize("kind", ["drawn", "num", "blocks", "map"])
def test_a_file_cut_anywhere_is_refused(load, kind):
    text = TEXTS[kind].rstrip()
    for length in range(len(text)):
        with pytest.raises(InputError):
            parse(text[:length].encode(), load.folder / "x")


@pytest.mark.long
@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("text", {}),
        ("mms", {}),
        ("num", {"unknown": False, "ends": False}),
        ("binary", {"unknown": False, "ends": False, "size": (16, 16)}),
    ],
)
def test_round_trips(load, form, options):
    for seed in range(60):
        maze = any_maze(seed, **options)
        content, lost = encode(maze, form, ROBOT)
        assert (load(content), lost) == (maze, [])


@pytest.mark.long
@pytest.mark.parametrize("kind", [*TEXTS, "binary"])
def test_mutated_files_are_read_or_refused(load, kind):
    rng = random.Random(kind)
    clean = TEXTS[kind].encode() if kind in TEXTS else BINARY
    refused = 0
    for _ in range(300):
        data = bytearray(clean)
        for _ in range(rng.randint(1, 4)):
            at, source = rng.randrange(len(data) + 1), rng.randrange(len(clean))
            copied = clean[source : source + rng.randrange(20)]
            insert = rng.choice([b"", rng.randbytes(1), b"\n", b" ", b"9" * 12, copied])
            data[at : at + rng.choice([0, 1, 1, 9, 999])] = insert
        try:
            load(bytes(data))
        except InputError:
            refused += 1
    assert refused > 150
