"""Whole races: safety, the search's length and the driven time.

It races generated mazes, and those of a collection too if one is given.
"""

import argparse
import csv
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from statistics import median

from common import KINDS, add_collection, solvable_mazes

from micromouse import fastest_trajectory, flood, load_robot
from micromouse.exploration.navigator import as_raced
from micromouse.maze.generator import generate
from micromouse.sim.contest_run import ContestRun
from micromouse.trajectory.check import least_gap


def race(job):
    name, maze, robot, conditions, seed = job
    began = time.process_time()
    contest = ContestRun(maze, robot, conditions, seed, record=True)
    row = {"maze": name, "seed": seed, **contest.run().as_dict()}
    row["cpu_s"] = time.process_time() - began
    row["gap_m"] = least_gap(contest.trace, maze, robot)
    if row["finished"]:
        explored, full = (
            fastest_trajectory(m, as_raced(robot)) for m in (contest.stack.maze, maze)
        )
        row["explored"] = explored.time / full.time if full.time else 1.0
        row["planned_s"] = fastest_trajectory(maze, robot).time
        row["shortest"] = int(flood(maze)[maze.start[::-1]])
    return row


def which(row):
    return f"{row['maze']}, seed {row['seed']}"


def report(rows, reference):
    """`reference` has this robot's row for each maze, or another's for the figures of any robot."""
    good = [row for row in rows if row["finished"]]
    for row in rows:
        if not row["finished"] or row["wrong_walls"]:
            print(f"  FAILED {which(row)}: {row['message']}")

    def paired(key, column):
        known = [(row, reference.get(row["maze"], {}).get(column)) for row in good]
        return [(row[key], float(value)) for row, value in known if value]

    print(f"  finished            {len(good)}/{len(rows)}")
    print(f"  contacts            {sum(row['contacts'] for row in rows)}")
    print(f"  wrong walls         {sum(row['wrong_walls'] for row in rows)}")
    closest = min(rows, key=lambda row: row["gap_m"])
    print(f"  least gap           {1e3 * closest['gap_m']:.1f} mm ({which(closest)})")
    if moves := paired("search_moves", "peer_search_moves"):
        ours, peer = map(sum, zip(*moves, strict=True))
        print(f"  moves / peer's      {ours / peer:.3f} ({len(moves)} races)")
    for kind in ("classic", "generated 16x16"):
        if times := [row["search_s"] for row in good if row["maze"].startswith(kind)]:
            print(f"  search              median {median(times):.1f} s ({kind})")
    if good:
        moves, shortest = (sum(row[key] for row in good) for key in ("search_moves", "shortest"))
        print(f"  moves / shortest    {moves / shortest:.2f}")
        driven = median(row["best_run_s"] / row["planned_s"] for row in good)
        print(f"  run / best plan     median {driven:.3f}")
        worst = max(good, key=lambda row: row["explored"])
        ratios = [row["explored"] for row in good]
        print(
            f"  explored / full     median {median(ratios):.3f}, worst {worst['explored']:.3f}"
            f" ({which(worst)}), {sum(ratio > 1.01 for ratio in ratios)} over 1.01"
        )
    if runs := paired("best_run_s", "best_known_s"):
        print(
            f"  run / best known    median {median(a / b for a, b in runs):.3f} ({len(runs)} races)"
        )
    speed = sum(row["simulated_s"] for row in rows) / sum(row["cpu_s"] for row in rows)
    print(f"  simulated s / s     {speed:.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    parser.add_argument(
        "--reference",
        type=Path,
        help="a CSV to compare with: maze, robot, best_known_s, peer_search_moves",
    )
    parser.add_argument("--robots", nargs="+", default=["club", "racer", "halfsize"])
    parser.add_argument("--conditions", nargs="+", default=["standard"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1])
    parser.add_argument("--generated", type=int, default=200, help="mazes to add, 5x5 to 32x32")
    parser.add_argument("--every", type=int, default=1, help="take only every so many mazes")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()

    mazes = list(solvable_mazes(arguments.mazes, tuple(KINDS)).items()) if arguments.mazes else []
    for seed in range(1000, 1000 + arguments.generated):
        side = (16, 5, 16, 8, 16, 11, 16, 20, 16, 32)[seed % 10]
        mazes.append((f"generated {side}x{side} {seed}", generate(side, side, seed)))
    lines = arguments.reference.read_text(encoding="utf-8") if arguments.reference else ""
    table = list(csv.DictReader(lines.splitlines()))

    with ProcessPoolExecutor(arguments.jobs) as pool:
        for name, conditions in product(arguments.robots, arguments.conditions):
            robot = load_robot(name)
            reference = {row["maze"]: row | {"best_known_s": ""} for row in table}
            reference |= {row["maze"]: row for row in table if row["robot"] == name}
            # Each race draws errors of its own: a seed alone would give every maze the same ones.
            jobs = [
                (*maze, robot, conditions, 1000 * seed + number)
                for (number, maze), seed in product(enumerate(mazes), arguments.seeds)
                if number % arguments.every == 0
            ]
            print(f"{name}, {conditions}", flush=True)
            report(list(pool.map(race, jobs)), reference)


if __name__ == "__main__":
    main()
