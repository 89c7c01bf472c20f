import io
import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from click.testing import CliRunner

from micromouse import fastest_route, flood, load_maze, load_robot
from micromouse.cli.main import main
from micromouse.maze.formats import parse_maze
from micromouse.maze.generator import generate
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.mms.mouse import Mouse
from micromouse.mms.moves import moves_along
from micromouse.mms.protocol import Failed, Simulator
from micromouse_testing.mms_server import Server

ROBOT = load_robot("club")


def race(maze, resets=(), diagonals=True):
    server = Server(maze, resets)
    Mouse(Simulator(server, server), ROBOT, diagonals, lambda message: None).race()
    assert server.cell in server.goals
    return server


@pytest.mark.parametrize("seed", range(8))
def test_it_searches_returns_and_runs_a_route_near_the_fastest(seed):
    maze = generate(5 + 2 * seed, 16 - seed, seed)
    server = race(maze)
    assert len(server.runs) >= 2
    assert all(maze.lattice[wall] == WALL for wall in server.walls)
    shown = [line.split() for line in server.log if line.startswith("setColor") and line[-1] == "Y"]
    route = [(int(x), int(y)) for _, x, y, _ in shown] + [server.cell]
    corridor = Maze.filled(maze.width, maze.height, WALL)
    for (x, y), (next_x, next_y) in pairwise(route):
        corridor.lattice[y + next_y + 1, x + next_x + 1] = OPEN
    assert fastest_route(corridor, ROBOT).time <= 1.1 * fastest_route(maze, ROBOT).time


def test_the_numbers_shown_are_the_flood_of_the_walls_shown():
    server = race(load_maze("classic-1"))
    shown = Maze.filled(16, 16, OPEN)
    shown.lattice[tuple(np.transpose(list(server.walls)))] = WALL
    expected = {(x, y): str(d) for (y, x), d in np.ndenumerate(flood(shown)) if d >= 0}
    assert server.texts == expected


def test_diagonals_are_run_unless_turned_off():
    maze = load_maze("classic-2")
    diagonal, square = race(maze), race(maze, diagonals=False)
    assert diagonal.diagonal_steps > 0
    assert diagonal.runs[-1] < square.runs[-1]
    assert not any("Half" in line or "45" in line.split()[0] for line in square.log)


def test_a_staircase_is_one_diagonal():
    cells = [(0, 0), (0, 1), (1, 1), (1, 2), (2, 2), (3, 2), (3, 3)]
    assert moves_along(cells, True) == [(2, 1), (1, 3), (0, 3), (2, 2)]


def test_a_reset_at_any_move_costs_nothing_learnt():
    maze = load_maze("small-2")
    for moves in range(race(maze).moves):
        server = race(maze, [moves, moves + 3])
        assert "ackReset" in server.log
        drawn = [line for line in server.log if line.startswith("setWall")]
        assert len(drawn) == len(server.walls)


@pytest.mark.parametrize("size", [(1, 1), (2, 2), (2, 3), (1, 7), (16, 16)])
def test_mazes_with_no_inner_wall(size):
    assert race(Maze.filled(*size, OPEN)).cell in Maze.filled(*size, OPEN).goals


def test_a_start_that_opens_to_the_east():
    maze = parse_maze(
        "+---+---+---+\n|           |\n+   +   +   +\n|   |   |   |\n+---+---+   +\n"
        "|           |\n+---+---+---+"
    )
    assert race(maze).cell == (1, 1)


def test_no_route():
    with pytest.raises(Failed, match="no route"):
        race(Maze.filled(5, 5, WALL))


def test_a_crash_ends_the_run():
    with pytest.raises(Failed, match="crashed"):
        Simulator(io.StringIO("crash\n"), io.StringIO()).advance(2, True)


@pytest.mark.parametrize(
    ("replies", "status", "message"),
    [
        ("", 1, "for mms to run"),
        ("wide\n16\n", 2, "the maze's size"),
        ("9999\n9999\n", 2, "1 to 256 cells"),
        ("5\r\n5\r\nmaybe\r\n", 2, "true or false"),
    ],
)
def test_bad_replies(replies, status, message):
    result = CliRunner().invoke(main, ["mms"], replies)
    assert result.exit_code == status
    assert message in result.output


@pytest.mark.long
def test_the_command_over_real_pipes():
    server = Server(load_maze("classic-3"), [40])
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [sys.executable, "-m", "micromouse", "mms"], stdin=pipe, stdout=pipe, text=True
    ) as child:
        for line in child.stdout:
            if (reply := server.obey(line)) is not None:
                print(reply, file=child.stdin, flush=True)
    assert child.returncode == 0
    assert server.cell in server.goals
    assert len(server.runs) >= 2


class OldServer(Server):
    def obey(self, line):
        return None if line.startswith("moveForwardHalf") else super().obey(line)


@pytest.mark.parametrize("name", ["classic-1", "classic-2", "small-2"])
def test_an_mms_without_half_steps_is_noticed_and_the_run_goes_on(name):
    server, log = OldServer(load_maze(name)), []
    Mouse(Simulator(server, server), ROBOT, True, log.append).race()
    assert server.cell in server.goals and len(server.runs) >= 2
    assert sum("--no-diagonals" in line for line in log) == 1
