"""Algorithms that were written for mms, on the simulated robot."""

import shlex
import sys
from dataclasses import replace
from itertools import groupby

import numpy as np
import psutil
import pytest

from micromouse import InputError, load_robot, race
from micromouse.maze.generator import generate
from micromouse.maze.walls import UNKNOWN
from micromouse.mms.virtual_mouse import Unseen, VirtualMouse
from micromouse.plugins.program import command_words
from micromouse.sim.contest_run import ContestRun
from micromouse_testing.mms_server import Server

CLUB, MAZE = load_robot("club"), generate(6, 6, 3)
API = """
import os, sys
open(sys.argv[0] + ".pid", "w").write(str(os.getpid()))
def ask(command):
    print(command, flush=True)
    return input()
"""
# Depth first to the centre, writing down where it believes itself to be
DEPTH_FIRST = """
path, seen, log = [(0, 0)], {(0, 0)}, open(sys.argv[0] + ".log", "w", 1)
dx, dy = 0, 1
while not {2, 3} >= set(path[-1]):
    x, y = path[-1]
    options = []
    for _ in range(4):
        ask("wallFront FAR")
        if ask("wallFront") == "false" and (x + dx, y + dy) not in seen:
            options.append((x + dx, y + dy))
        ask("turnLeft")
        dx, dy = -dy, dx
    path = path + options[:1] if options else path[:-1]
    while (x + dx, y + dy) != path[-1]:
        ask("turnRight")
        dx, dy = dy, -dx
    assert ask("moveForward") == "ack"
    print("setText 0 0 hello")
    seen.add(path[-1])
    print(*path[-1], file=log)
"""


def algorithm(folder, text):
    (folder / "main.py").write_text(API + text)
    return "mms:" + shlex.join([sys.executable, str(folder / "main.py")])


def cells_entered(contest):
    cells = map(tuple, (contest.trace.table[:, 1:3] // CLUB.cell).astype(int).tolist())
    return [cell for cell, _ in groupby(cells)]


@pytest.mark.long
@pytest.mark.parametrize("ending", ["", "while True: ask('wallLeft')"])
def test_the_robot_makes_the_algorithms_moves_and_then_a_speed_run(tmp_path, ending):
    explorer = algorithm(tmp_path, DEPTH_FIRST.replace("FAR", "1") + ending)
    contest = ContestRun(MAZE, CLUB, explorer=explorer, record=True)
    assert contest.run().finished
    believed = [tuple(cell) for cell in np.loadtxt(tmp_path / "main.py.log", int).tolist()]
    assert cells_entered(contest)[1 : len(believed) + 1] == believed
    assert not psutil.pid_exists(int((tmp_path / "main.py.pid").read_text()))


def test_the_robot_goes_to_look_at_a_wall_that_is_asked_about_from_afar(tmp_path):
    assert race(MAZE, CLUB, explorer=algorithm(tmp_path, DEPTH_FIRST.replace("FAR", "9"))).finished


@pytest.mark.long
def test_our_own_algorithm_comes_home_by_its_diagonals():
    explorer = "mms:" + shlex.join([sys.executable, "-m", "micromouse", "mms"])
    assert race(generate(8, 8, 2), CLUB, explorer=explorer).finished


@pytest.mark.long
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 / 0", "exited with status 1"),
        ("assert ask('moveForward 9') == 'ack'", "status 1, after moving into a wall in (0, "),
        ("pass", "exited in (0, 0), short of the goal"),
        ("ask('wallfront')", "no move in 2 s, after sending 'wallfront'"),
        ("while True: ask('turnLeft')", "made no move in"),
        ("while True: print('x' * 999, end='')", "made no move in 2 s"),
    ],
)
def test_a_broken_algorithm_is_named(tmp_path, monkeypatch, text, message):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "2")
    result = race(MAZE, CLUB, explorer=algorithm(tmp_path, text))
    assert not result.finished and not result.contacts and message in result.message


@pytest.mark.parametrize("command", ["", "no-such-program", "python 'main.py"])
def test_a_command_that_cannot_run_is_bad_input(command):
    with pytest.raises(InputError, match="mms:"):
        race(MAZE, CLUB, explorer=f"mms:{command}")


def test_a_backslash_parts_folders_on_windows(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda word: word)
    with monkeypatch.context() as windows:
        windows.setattr("os.sep", "\\")
        words = command_words(r'py "C:\My mice\Main.py" src\a.txt')
    assert words == ["py", r"C:\My mice\Main.py", r"src\a.txt"]


@pytest.mark.parametrize("seed", range(5))
def test_its_replies_are_those_of_the_simulator_and_it_never_guesses(seed):
    random, maze = np.random.default_rng(seed), generate(5, 5, seed)
    server, mouse, known = Server(maze), VirtualMouse((0, 0)), maze.unexplored()
    commands = ["wallFront", "wallLeft", "wallBack", "turnLeft45", "turnRight", "moveForwardHalf 1"]
    for command in random.choice(commands, 3000):
        if command.startswith("move") and server.blocked(server.heading):
            assert mouse.obey(command, maze) == "crash"
            continue
        try:
            reply = mouse.obey(command, known)
        except Unseen as unseen:
            (x, y), (other_x, other_y) = unseen.cells[-2:]
            wall, lattice = (y + other_y + 1, x + other_x + 1), known.lattice.copy()
            assert lattice[wall] == UNKNOWN
            lattice[wall] = maze.lattice[wall]
            reply = mouse.obey(command, known := replace(known, lattice=lattice))
        assert reply == server.obey(command)
        x, y = mouse.route[-1]
        assert abs(2 * x + 1 - server.x) + abs(2 * y + 1 - server.y) <= 1
    assert len(mouse.route) > 3
