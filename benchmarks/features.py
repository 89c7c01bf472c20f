"""Time each feature through Python and the command line, on small and large inputs.

Times are CPU time. A ROS callback's own work is a row of the Python table: the tick for `mapper`
and `motion`, the decision for `planner`, and the conversions to and from an occupancy grid.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time

import numpy as np
from common import seconds_a_call, yardstick

from micromouse import fastest_route, fastest_trajectory, flood, grid_path, load_robot
from micromouse.exploration.legs import Task
from micromouse.jit import numba
from micromouse.maze.generator import generate
from micromouse.maze.grid import locate_maze, to_grid
from micromouse.planning.cells.astar import astar
from micromouse.sim.contest_run import ContestRun

CLUB = load_robot("club")
SIDES = (5, 16, 32, 128)


def row(name, cells):
    print(f"{name:44}" + "".join(f"{cell:>15}" for cell in cells), flush=True)


def through_python(seed):
    counts = (40, 20, 6, 2)
    mazes = [
        [generate(n, n, seed + i) for i in range(k)] for n, k in zip(SIDES, counts, strict=True)
    ]

    def picture(maze):
        return to_grid(maze, CLUB.cell, CLUB.wall)

    features = {
        "flood": flood,
        "astar": astar,
        "fastest_route": lambda maze: fastest_route(maze, CLUB),
        "fastest_trajectory": lambda maze: fastest_trajectory(maze, CLUB),
        "maze to occupancy grid": picture,
        "maze to grid and back": lambda maze: locate_maze(
            picture(maze), CLUB.cell, CLUB.wall, maze.start, maze.goals
        ),
    }
    row("Python, ms", [f"{side}x{side}" for side in SIDES])
    for name, function in features.items():
        row(name, [f"{1e3 * seconds_a_call(function, some, rounds=3):.3g}" for some in mazes])

    sides, cells = (256, 1024, 4096), []
    row("", [f"{side}x{side} px" for side in sides])
    for side in sides:
        free = np.random.default_rng(seed).random((side, side)) > 0.25
        free[:4, :4] = free[-4:, -4:] = True
        spent = seconds_a_call(
            lambda grid: grid_path(grid, (0, 0), (len(grid) - 1,) * 2), [free], rounds=3
        )
        cells.append(f"{1e3 * spent:.3g}")
    row("grid_path, corner to corner, 25% blocked", cells)


class TimedRace(ContestRun):
    """Times the stack's share of each tick, and each decision of the search."""

    def run_timed(self, ticks, decisions):
        plan, clock = self.stack.navigator.plan, time.thread_time

        def timed_plan(request):
            began = clock()
            leg = plan(request)
            if request.task == Task.SEARCH:
                decisions.append(clock() - began)
            return leg

        def timed(call):
            def wrapper(*given):
                began, result = clock(), call(*given)
                ticks[-1] += clock() - began
                return result

            return wrapper

        stack = self.stack
        stack.navigator.plan = timed_plan
        stack.mapper.move, stack.mapper.sense = timed(stack.mapper.move), timed(stack.mapper.sense)
        stack.follower.command = timed(stack.follower.command)
        while not stack.done and not self.simulator.contacts:
            ticks.append(0.0)
            self.tick()


def in_a_race(seed):
    unit = yardstick()
    if numba:
        ContestRun(generate(8, 8), CLUB).run()  # compile
    row("In a race, club", ["median, ms", "99th, ms", "99th, yardst."])
    for side, count in ((16, 4), (32, 1)) if numba else ((5, 1),):
        ticks, decisions = [], []
        for i in range(count):
            TimedRace(generate(side, side, seed + i), CLUB).run_timed(ticks, decisions)
        for name, times in (("control tick", ticks), ("decision and trajectory", decisions)):
            middle, slow = np.percentile(times, (50, 99))
            share = f"{slow / unit:.3g}"
            row(f"{name}, {side}x{side}", [f"{1e3 * middle:.3g}", f"{1e3 * slow:.3g}", share])


def command(line, **environment):
    """The CPU time and the peak memory of one command."""
    # A child's peak counts the memory of whoever forked it, so a small process does that.
    script = (
        "import resource, subprocess, sys; "
        "subprocess.run(sys.argv[1:], capture_output=True, check=True); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)"
    )
    words = [sys.executable, "-c", script, sys.executable, "-m", "micromouse", *line.split()]
    printed = subprocess.check_output(words, env=os.environ | environment)
    return tuple(map(float, printed.split()))


def cell(seconds, megabytes):
    return f"{seconds:.2f} {megabytes:4.0f} MB"


def through_commands(seed):
    lines = [
        "generate --size {n} --seed {seed} {n}.txt --force",
        "convert {n}.txt {n}.yaml --force",
        "solve {n}.txt --planner flood",
        "solve {n}.txt",
        "solve {n}.txt --plot plot.png",
        "solve {n}.yaml",
        "explain {n}.txt --out page.html",
    ]
    row("Command line, s and peak memory", [f"{side}x{side}" for side in SIDES])
    for line in lines:
        command(line.format(n=6, seed=seed))  # so that nothing compiles
        name = line.format(n="M", seed="S")
        row(name, [cell(*command(line.format(n=side, seed=seed))) for side in SIDES])
    line = "race {}.txt --rules practice"
    command(line.format(6))
    row(line.format("M"), [cell(*command(line.format(side))) for side in SIDES[:-1]])
    row("--help", [cell(*command("--help"))])


def long_commands(seed):
    for side in (32, 128):
        command(f"generate --size {side} --seed {seed} {side}.txt --force")
    for line in ("race 128.txt --rules practice", "race 32.txt --rules practice --runs 10"):
        row(line, [cell(*command(line))])
    row("race, compiling from nothing", [cell(*command("race", NUMBA_CACHE_DIR="empty"))])
    row("race, without numba", [cell(*command("race", NUMBA_DISABLE_JIT="1"))])


PARTS = {
    "python": through_python,
    "race": in_a_race,
    "commands": through_commands,
    "long": long_commands,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=5000, help="of the first generated maze")
    parser.add_argument("--only", choices=PARTS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, measure in PARTS.items():
            if arguments.only in (None, name):
                measure(arguments.seed)


if __name__ == "__main__":
    main()
