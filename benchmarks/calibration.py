"""Calibrate random robots from a ruler's description, and race each by it and by its true one."""

import argparse
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from micromouse import InputError
from micromouse.driving.fitness import refuse_unfit
from micromouse.maze.generator import generate
from micromouse_testing.plausible_robots import plausible_robot
from micromouse_testing.rough_robots import as_built, by_ruler, calibrate, race


def can_race(seed):
    try:
        refuse_unfit(plausible_robot(seed))
    except InputError:
        return False
    return True


def trial(seed, size, conditions):
    actual, maze = as_built(plausible_robot(seed), seed), generate(size, size, seed)
    calibration, sim = calibrate(maze, actual, by_ruler(actual, seed), conditions, seed)
    row = {"seconds": sim.time, "contacts": sim.contacts, "calibrated": bool(calibration.findings)}
    text = f"{seed} {actual.sensors[0].kind.value:15} {sim.time:4.0f} s  {calibration.message}"
    if calibration.findings:
        fitted = calibration.findings.robot
        ours, true = (race(maze, actual, robot, seed) for robot in (fitted, actual))
        row |= {"race contacts": ours.contacts, "finished": ours.finished, "true": true.finished}
        for name in ("accel", "lateral", "yaw_accel", "speed"):
            text += f"  {name} {getattr(fitted, name) / getattr(actual, name):.2f}"
        if ours.finished and true.finished:
            row["ratio"] = ours.best_run_s / true.best_run_s
            text += f"  run {row['ratio']:.3f}"
        else:
            text += f"  fitted: {ours.message}; true: {true.message}"
    print(text, flush=True)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="the first robot's seed")
    parser.add_argument("--robots", type=int, default=30, help="of those that can race at all")
    parser.add_argument("--size", type=int, default=10, help="of the mazes")
    parser.add_argument("--conditions", default="standard", help="of the calibration")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + 2 * arguments.robots)
    seeds = [*filter(can_race, seeds)][: arguments.robots]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        one = partial(trial, size=arguments.size, conditions=arguments.conditions)
        rows = list(pool.map(one, seeds))
    for name in ("calibrated", "contacts", "finished", "race contacts", "true"):
        print(f"{name}: {sum(row.get(name, 0) for row in rows)} of {len(rows)}")
    for name in ("seconds", "ratio"):
        values = sorted(row[name] for row in rows if name in row)
        print(
            f"{name}: {values[0]:.3g} to {values[-1]:.3g}, median {statistics.median(values):.3g}"
        )


if __name__ == "__main__":
    main()
