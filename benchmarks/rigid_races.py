"""Whole races on MuJoCo's rigid bodies: contacts, finishes, and the driven run over a planned one.

It needs the extra `dev`. Even seeds have strong motors, whose wheels skid. Odd ones have weak
motors, whose wheels fall behind.
"""

import argparse
import csv
import math
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import numpy as np
from common import add_collection, solvable_mazes

from micromouse import fastest_trajectory, load_robot

ROBOTS = "club", "racer", "halfsize", "ukmarsbot", "pico", "raspimouse", "tof", "lab"
#: A plan is timed from rest, and a driven run from leaving the start cell.
TIMES = "from_rest_s", "from_start_cell_s"


def heats(collection, names, count):
    """For each robot, that many mazes of its size from all over the collection, and their seeds."""
    mazes = {
        kind: list(solvable_mazes(collection, (kind,)).items()) for kind in ("classic", "halfsize")
    }
    for name in names:
        own = mazes["halfsize" if name == "halfsize" else "classic"]
        yield name, [(name, *own[seed * len(own) // count], seed) for seed in range(count)]


def planned(robot_name, maze_name, maze, seed):
    robot = load_robot(robot_name)
    run = fastest_trajectory(maze, robot)
    middle = (np.array(maze.start) + 0.5) * robot.cell
    out = np.maximum.accumulate(np.abs(run.table[:, 1:3] - middle).max(axis=1))
    left = np.interp(robot.cell / 2, out, run.t)
    times = dict(zip(TIMES, (round(run.time, 4), round(run.time - left, 4)), strict=True))
    return {"robot": robot_name, "maze": maze_name} | times


def race(heat):
    from micromouse_testing.rigid_world import rigid_contest

    robot, _, maze, seed = heat
    began = time.process_time()
    result = rigid_contest(maze, load_robot(robot), seed=seed).run()
    return result, time.process_time() - began


def report(name, own, outcomes, plans):
    results, spent = zip(*outcomes, strict=True)
    ratios = {key: [] for key in TIMES}
    for heat, result in zip(own, results, strict=True):
        _, maze, _, seed = heat
        if not result.finished:
            print(f"  FAILED {maze}, seed {seed}: {result.message}")
            continue
        plan = plans[name, maze] if plans else planned(*heat)
        for key in TIMES:
            ratios[key].append(result.best_run_s / float(plan[key]))
    finished, contacts = sum(r.finished for r in results), sum(r.contacts for r in results)
    medians = "".join(f"{median(values or [math.nan]):19.3f}" for values in ratios.values())
    print(f"{name:11}{finished:4}/{len(own):<4}{contacts:9}{medians}{sum(spent):7.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    parser.add_argument("--robots", nargs="+", default=ROBOTS)
    parser.add_argument("--count", type=int, default=30, help="races for each robot")
    parser.add_argument("--every", type=int, default=1, help="race only every so many of them")
    parser.add_argument("--plans", type=Path, help="times to compare with, in place of today's")
    parser.add_argument("--save-plans", type=Path, help="write such a CSV, and do not race")
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()

    robots = dict(heats(args.mazes, args.robots, args.count))
    if args.save_plans:
        with args.save_plans.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, ("robot", "maze", *TIMES))
            writer.writeheader()
            writer.writerows(planned(*heat) for own in robots.values() for heat in own)
        return
    lines = args.plans.read_text(encoding="utf-8-sig").splitlines() if args.plans else []
    plans = {(row["robot"], row["maze"]): row for row in csv.DictReader(lines)}
    wanted = {heat[:2] for own in robots.values() for heat in own}
    if args.plans and (missing := wanted - set(plans)):
        raise SystemExit(f"error: {args.plans} has no time for {' in '.join(min(missing))}")
    print(f"{'':29}{'median run, over the plan':>38}")
    print(f"{'robot':11}{'finished':9}{'contacts':>9}{TIMES[0]:>19}{TIMES[1]:>19}{'CPU s':>7}")
    with ProcessPoolExecutor(args.jobs) as pool:
        for name, own in robots.items():
            own = own[:: args.every]
            report(name, own, pool.map(race, own), plans)


if __name__ == "__main__":
    main()
