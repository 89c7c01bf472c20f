"""How the time and memory of loading a ROS map and planning across it grow with its size.

Each map has square obstacles a metre wide on a fifth of its area. Memory is the growth of a fresh
process's peak, so this needs Linux or macOS.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from micromouse import load_robot
from micromouse.maze.formats import load_map, save_map
from micromouse.maze.grid import OccupancyGrid
from micromouse.planning.grid_planner import GridPlanner, warm_up


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e3)


def make(path, side):
    blocked = np.random.default_rng(0).random((side // 16, side // 16)) < 0.2
    blocked[:3, :3] = blocked[-3:, -3:] = False
    data = (blocked * np.int8(100)).repeat(16, 0).repeat(16, 1)
    save_map(OccupancyGrid(data, 1 / 16), path, load_robot("club"))


def measure(path, side):
    robot = load_robot("club")
    for planner in ("flood", "astar", "fastest"):
        warm_up(robot, planner)
    before, times = peak_megabytes(), [time.process_time()]
    planner = GridPlanner(load_map(path), robot)
    times.append(time.process_time())
    assert planner.maze is None and planner.free.any()
    times.append(time.process_time())
    for name in ("flood", "astar", "fastest"):
        assert planner.plan(name, (0.5, 0.5), [(side / 16 - 0.5,) * 2]).found
        times.append(time.process_time())
    columns = " | ".join(f"{1e3 * seconds:.1f}" for seconds in np.diff(times))
    print(f"| {side} | {columns} | {peak_megabytes() - before:.0f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sides", nargs="*", type=int, default=[512, 1024, 2048, 4096, 8192])
    sides = parser.parse_args().sides
    print("| Pixels a side | Load, ms | Inflate | flood | astar | fastest | Memory, MB |")
    print("|---|---|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for side in sides:
            for job in (make, measure):
                process = multiprocessing.Process(target=job, args=(Path(folder, "m.yaml"), side))
                process.start()
                process.join()


if __name__ == "__main__":
    main()
