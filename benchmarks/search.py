"""Compare the cell-by-cell planners over a folder of mazes, and time flood fill and A*."""

import argparse
import runpy
import statistics
import time
from pathlib import Path

from micromouse import flood, load_maze, load_robot
from micromouse.planning.catalogue import PLANNERS, TIMED
from micromouse.planning.cells.astar import astar
from micromouse.planning.planners import plan, warm_up


def seconds_a_call(function, inputs):
    """One round with a different input each call, so that the processor learns none of them."""
    began = time.process_time()
    for one in inputs:
        function(one)
    return (time.process_time() - began) / len(inputs)


def compare(mazes):
    robot = load_robot("club")
    shortest = {
        i: made.moves for i, maze in enumerate(mazes) if (made := plan(maze, robot, "flood")).moves
    }
    print(f"{len(shortest)} of {len(mazes)} mazes have a route. Medians are of those solved.")
    print(
        f"{'planner':20}{'solved':>8}{'shortest':>10}{'moves/least':>13}{'expanded':>10}{'ms':>8}"
    )
    for planner in (name for name in PLANNERS if name not in TIMED):
        warm_up(robot, planner)
        rows = []
        for i, least in shortest.items():
            began = time.process_time()
            made = plan(mazes[i], robot, planner)
            if made.found:
                rows.append((made.moves / least, made.expanded, time.process_time() - began))
        ratio, expanded, spent = map(statistics.median, zip(*rows or [(0, 0, 0)], strict=True))
        best = sum(row[0] == 1 for row in rows)
        print(f"{planner:20}{len(rows):8}{best:10}{ratio:13.2f}{expanded:10.0f}{spent * 1e3:8.2f}")


def time_compiled(paths, mazes, yardstick):
    jobs = {"flood": (flood, mazes), "astar": (astar, mazes)}
    if yardstick:
        script = runpy.run_path(str(yardstick))
        jobs["yardstick"] = script["yardstick"], [script["read"](path) for path in paths]
    rounds = [{name: seconds_a_call(*job) for name, job in jobs.items()} for _ in range(50)]
    best = {name: min(times[name] for times in rounds) for name in jobs}
    print("\nThrough Python, best of 50 rounds:")
    for name, spent in best.items():
        relative = f"{spent / best['yardstick']:8.3f} yardsticks" if yardstick else ""
        print(f"{name:10}{spent * 1e6:8.2f} µs{relative}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of mazes as drawn text")
    parser.add_argument("--yardstick", type=Path, help="a script with read(path) and yardstick()")
    arguments = parser.parse_args()
    files = sorted(arguments.folder.glob("*.txt"))
    loaded = [load_maze(path) for path in files]
    compare(loaded)
    time_compiled(files, loaded, arguments.yardstick)
