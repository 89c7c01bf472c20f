"""What the sketch's link costs, and what it survives. All but `load` run in simulated time.

python benchmarks/link.py gaps     contests with gaps and damaged frames
python benchmarks/link.py cuts     the link cut for good, at random moments of speed runs
python benchmarks/link.py avr      contests on the sketch itself, in simavr
python benchmarks/link.py load     the host's share of a core, against `emulate` in real time
"""

import argparse
import os
import random
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle

import numpy as np
from common import add_collection, solvable_mazes

from micromouse import load_maze, load_robot, race, warm_up
from micromouse.contest.gaps import gaps, nearest_walls
from micromouse.hardware.driver import Driver, port_for
from micromouse.hardware.emulator import model_of
from micromouse.hardware.robot_run import RobotRun
from micromouse.maze.walls import WALL
from micromouse_testing.avr_board import AvrBoard
from micromouse_testing.linked_race import LinkedRace

ROBOTS = [load_robot("ukmarsbot"), load_robot("tof")]


def contests(mazes, robots, kind):
    """With a gap of up to 300 ms about every 10 s, and 1% of the frames damaged each way."""
    outcomes, ratios = [], []
    for (name, maze), robot in zip(mazes, cycle(robots)):
        linked = LinkedRace(maze, robot, kind=kind)
        linked.damage = 0.01
        outcomes.append(outcome := linked.race(gap_every=10))
        ratios.append(ratio(outcome, maze, robot))
        print(robot.name, name, *outcome, ratios[-1], flush=True)
    finished, contacts = (sum(column) for column in [*zip(*outcomes, strict=True)][:2])
    print(f"{finished} of {len(outcomes)} finished, with {contacts} contacts")
    print_ratios(ratios)


def ratio(outcome, maze, robot):
    direct = race(maze, robot)
    return outcome.speed_run_s / direct.best_run_s if outcome.finished and direct.finished else None


def print_ratios(ratios):
    ratios = list(filter(None, ratios))
    median, mean = statistics.median(ratios), statistics.mean(ratios)
    print(f"speed run over the link / direct: median {median:.3f}, mean {mean:.3f}")


def cuts(mazes, each=20):
    """A race is forked at each cut, which spares searching the maze again. It needs POSIX."""
    clearances, ratios = [], []
    for (name, maze), robot in zip(mazes, cycle(ROBOTS)):
        linked = LinkedRace(maze, robot)
        while not linked.on_speed_run:
            assert linked.tick(), linked.stack.message
        plan, chance = linked.stack.follower.trajectory, random.Random(name)
        for moment in sorted(chance.uniform(0, plan.duration) for _ in range(each)):
            while linked.run.readings.time < plan.t[0] + moment and linked.tick():
                pass
            clearances.append(in_a_fork(cut, linked, maze, robot))
        ratios.append(ratio(linked.race(), maze, robot))
        print(robot.name, name, f"{1000 * min(clearances[-each:]):.1f} mm", ratios[-1], flush=True)
    touched = sum(clearance == -1 for clearance in clearances)
    print(f"{len(clearances)} cuts, {touched} contacts, least gap {1000 * min(clearances):.1f} mm")
    print_ratios(ratios)


def cut(linked, maze, robot):
    """The least gap to a wall as drawn on the way to rest, or -1 for a contact."""
    board, poses = linked.board, []
    for _ in range(round(3 / board.step)):
        board.advance(board.time + board.step)
        poses.append(linked.simulator.pose)
    assert abs(linked.simulator.truth[3]) < 1e-6 and not any(board.powers)
    path = np.array(poses)
    walls = nearest_walls(robot, maze.assuming(WALL).lattice == WALL, path)
    return -1 if linked.simulator.contacts else gaps(robot, path, walls).min()


def in_a_fork(function, *arguments):
    read, write = os.pipe()
    if not (child := os.fork()):
        try:
            os.write(write, struct.pack("d", function(*arguments)))
        finally:
            os._exit(0)
    os.close(write)
    os.waitpid(child, 0)
    with open(read, "rb") as pipe:
        return struct.unpack("d", pipe.read())[0]


def load(maze="classic-1"):
    robot = ROBOTS[0]
    with tempfile.TemporaryDirectory() as folder:
        port = f"{folder}/port"
        command = [sys.executable, "-m", "micromouse", "emulate", maze, "--robot", robot.name]
        with (
            subprocess.Popen([*command, "--port", port], stdout=subprocess.PIPE) as emulator,
            closing(Driver(robot, port_for(robot, port))) as driver,
        ):
            try:
                run = RobotRun(load_maze(maze).unexplored(), driver)
                warm_up.real_race(robot)
                next(line for line in emulator.stdout if b"in cell" in line)
                assert run.get_ready(), run.trouble
                answered = []
                run.observer = lambda v, w: answered.append(v == v)
                began, used = time.monotonic(), time.process_time()
                run.run()
                used, seconds = time.process_time() - used, time.monotonic() - began
            finally:
                emulator.terminate()
    print(
        f"{run.trouble or run.stack.message} in {seconds:.0f} s, on {used / seconds:.1%} of a core"
    )
    print(f"{sum(answered) / seconds:.0f} answers a second; longest gap {run.longest_gap:.3f} s")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["gaps", "cuts", "avr", "load"])
    add_collection(parser)
    parser.add_argument("--count", type=int, help="of mazes: by default 100, 10 and 3")
    options = parser.parse_args()
    if options.what == "load":
        return load()
    mazes = list(solvable_mazes(options.mazes).items())
    count = options.count or {"gaps": 100, "cuts": 10, "avr": 3}[options.what]
    mazes = random.Random(0).sample(mazes, min(count, len(mazes)))
    if options.what == "cuts":
        cuts(mazes)
    elif options.what == "gaps":
        contests(mazes, ROBOTS, model_of)
    else:
        contests(mazes, ROBOTS[:1], AvrBoard)


if __name__ == "__main__":
    main()
