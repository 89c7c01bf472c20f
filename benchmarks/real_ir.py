"""Replay a real contest mouse's IR logs through the mapper.

The logs are of Ryotaro Onuki's KERISE v5. The sensors' mounts and gains, and where each log begins,
were fitted to the logs; the true path is taken to be the odometry from there.
"""

import argparse
import math
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from micromouse import Mapper, Maze, load_robot
from micromouse.maze.walls import EAST, OPEN, UNKNOWN, WALL, WEST
from micromouse.robot.description import Sensor

FOLDER = "firmware/tools/wall/data"
#: Its file; how far ahead of a cell boundary and left of the centre line it begins; and the cells
#: that have side walls. In a comb, a wall runs outward from every post.
LOGS = {
    "walls and gaps": ("20220116-031243.csv", -0.002, -0.003, (0, 2)),
    "comb": ("20220116-031958.csv", 0.005, -0.005, ()),
    "comb, off centre": ("20220116-032143.csv", 0.004, 0.013, ()),
}
FITTED_TO = 0.3  # m along the log
CELL = 0.09
SIDES = [
    Sensor(name, 0.015, s * 0.01, s * 1.06, 0.005, 0.085, beam=0.22)
    for name, s in (("left", 1), ("right", -1))
]
ROBOT = replace(load_robot("halfsize"), sensors=tuple(SIDES), control_rate=1000.0)


def replay(log, ahead, left, walled, start_error):
    """The side walls that are wrong and unknown, and the worst and last errors of position."""
    # The log runs north up the middle column, from the boundary at the top of the start cell.
    mapper = Mapper(Maze.filled(5, 8, UNKNOWN, start=(2, 1), goals=[(0, 7)]), ROBOT)
    first = np.array([CELL / 2 + ahead, left])
    believed = first + start_error
    for tick, share in enumerate(
        np.sin(np.linspace(0, math.pi / 2, 300)) ** 2
    ):  # roll it there blind
        mapper.move(tick / 1000, *(share * believed), 0.0, 0.0)
    errors, rates = [], np.diff(log[:, 9], prepend=0) * 1000  # its yaw is the gyro's
    for tick, row in enumerate(log[log[:, 5] < 1000 * FITTED_TO], 300):
        moved = row[[5, 7]] / 1000
        mapper.move(tick / 1000, *(believed + moved), row[9], rates[tick - 300])
        mapper.sense([tick / 1000] * 2, 0.036 * np.sqrt([908, 511] / (row[[10, 13]] + 79)))
        north, west = first + moved
        errors.append(math.dist(mapper.pose[:2], (2.5 * CELL - west, 1.5 * CELL + north)))
    found = [
        (mapper.maze.wall((2, 2 + cell), side), WALL if cell in walled else OPEN)
        for cell, side in product(range(4), (EAST, WEST))
    ][:-2]  # the beams only just reach the last cell
    unknown = sum(seen == UNKNOWN for seen, _ in found)
    return sum(seen != true for seen, true in found) - unknown, unknown, max(errors), errors[-1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path, help="of github.com/kerikun11/micromouse-kerise-v4")
    folder = parser.parse_args().clone / FOLDER
    starts = [(0.0, 0.0)] + [
        (0.003 * math.cos(a), 0.003 * math.sin(a)) for a in np.arange(8) * math.tau / 8
    ]
    print("| Log, 9 starts | Wrong walls | Unknown | Worst error, mm | At the end, mm |")
    print("|---|---|---|---|---|")
    for name, (file, *facts) in LOGS.items():
        log = np.loadtxt(folder / file, encoding="utf-8")
        rows = np.array([replay(log, *facts, np.array(start)) for start in starts])
        wrong, unknown = rows[:, :2].sum(axis=0)
        worst, last = 1e3 * rows[:, 2:].max(axis=0)
        print(f"| {name} | {wrong:.0f} | {unknown:.0f} | {worst:.1f} | {last:.1f} |")


if __name__ == "__main__":
    main()
