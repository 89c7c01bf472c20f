"""Contests in which one thing is wrong with the robot or the maze, each time another."""

import argparse
import math
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from micromouse import load_robot
from micromouse.maze.generator import generate
from micromouse.sim.conditions import MISHAPS
from micromouse.sim.contest_run import ContestRun

ROBOTS = "club", "racer", "halfsize", "ukmarsbot", "pico", "raspimouse", "tof", "lab"
#: Words of which a stop's message must have one. `{}` is the sensor or the side that was hit.
NAMES = {
    "gyro": ("gyro",),
    "ranges": ("sensor",),
    "sensors": ("swapped",),
    "sensor": ("sensor {}",),
    "encoder": ("{} wheel",),
    "motor": ("{} wheel",),
    "sides": ("wheels are swapped",),
    "lamp": ("lamp",),
    "wrong": ("wrong way",),
    "floor": ("slipped",),
    "worn": ("wheel",),
    "wide": ("track",),
    "stalls": ("stall",),
    "low": ("battery",),
    "dusty": ("skid",),
}
WIRING = {
    *("gyro-reversed", "gyro-scale", "sensors-swapped", "encoder-reversed", "motor-reversed"),
    *("sides-swapped", "wrong-way"),
}


def varied(name, random):
    """The named mishap, or a milder or another one of its kind."""
    choices = {
        "gyro-scale": {"gyro_gain": (1 / 8, 0.5, 2.0, 57.3)},
        "gyro-saturates": {"gyro_range": np.radians((250, 500))},
        "ranges-long": {"range_offset": (0.02, 0.03)},
        "ranges-scale": {"range_gain": (0.75, 0.85, 1.15, 1.3)},
        "low-battery": {"top_speed": (0.7, 0.85)},
        "dusty-floor": {"grip": (0.7, 0.8)},
        "worn-wheels": {"wheel_size": (0.95, 0.97, 1.04)},
        "wide-track": {"track_size": (0.9, 1.12)},
        "wrong-way": {"start_turn": (math.pi / 2, math.pi, -math.pi / 2)},
    }.get(name, {})
    return replace(MISHAPS[name], **{key: float(random.choice(of)) for key, of in choices.items()})


def applies(name, robot):
    """An offset is a time-of-flight sensor's error, and a gain or stray light the others'."""
    kind = robot.sensors[0].kind.value
    only = {"ranges-long": kind == "time-of-flight", "ranges-scale": kind != "time-of-flight"}
    only["crosstalk"] = kind == "reflective"
    return only.get(name, robot.gyro or not name.startswith("gyro"))


def race(case):
    seed, names, robots, size = case
    random = np.random.default_rng(seed)
    name = names[seed % len(names)]
    fitting = [robot for robot in map(load_robot, robots) if applies(name, robot)]
    robot = fitting[random.integers(len(fitting))]
    contest = ContestRun(generate(size, size, seed), robot, varied(name, random), seed)
    result, hit = contest.run(), contest.simulator.tampering
    part = robot.sensors[hit.sensor].name if "sensor" in name else ("left", "right")[hit.wheel]
    said = " ".join((result.message, *(f"{a} {b}" for a, b in contest.stack.findings.items())))
    is_named = any(words.format(part) in said for words in NAMES.get(name.split("-")[0], ()))
    return name, robot.name, seed, result, is_named


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=500)
    parser.add_argument("--first", type=int, default=0, help="seed")
    parser.add_argument("--size", type=int, default=16, help="of the mazes, in cells")
    parser.add_argument("--mishaps", nargs="+", default=list(MISHAPS), choices=list(MISHAPS))
    parser.add_argument("--robots", nargs="+", default=ROBOTS)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--list", action="store_true", help="each race that went badly")
    args = parser.parse_args()

    cases = [(args.first + n, args.mishaps, args.robots, args.size) for n in range(args.count)]
    rows = defaultdict(list)
    with ProcessPoolExecutor(args.jobs) as pool:
        for name, robot, seed, result, is_named in pool.map(race, cases, chunksize=4):
            stopped = not (result.finished or result.contacts)
            counts = 1, result.contacts, result.finished, stopped, stopped and is_named
            for row in (name, "wiring" if name in WIRING else "not wiring", "all"):
                rows[row].append((*counts, result.wrong_walls > 0))
            if args.list and (result.contacts or result.wrong_walls or (stopped and not is_named)):
                print(name, robot, seed, f"{result.simulated_s:.1f} s:", result.message[:90])
    print("| Mishap | Races | Contacts | Finished | Stopped | Named the part | With wrong walls |")
    print("|---|---|---|---|---|---|---|")
    for name in filter(rows.get, (*args.mishaps, "wiring", "not wiring", "all")):
        print(f"| {name} |", " | ".join(map(str, np.sum(rows[name], axis=0))), "|")


if __name__ == "__main__":
    main()
