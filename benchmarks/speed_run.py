"""Speed runs: their times against stopping to turn, and the time to plan them."""

import argparse
import csv
import time
from pathlib import Path

import numpy as np
from common import KINDS, add_collection, print_times, seconds_a_call, solvable_mazes

from micromouse import fastest_route, fastest_trajectory, load_maze, load_robot
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.stop_and_turn import stop_and_turn
from micromouse.trajectory.check import faults

KNOWN = ("best_known_s", "stop_and_turn_s", "peer_run_s")


def compare_runs(mazes, reference):
    """Print how the runs compare. Returns the CPU seconds that each classic maze took to plan."""
    lines = reference.read_text(encoding="utf-8").splitlines() if reference else []
    known = {(row["maze"], row["robot"]): row for row in csv.DictReader(lines)}
    ratios, planning, unsound, fallen_back, count = {}, [], 0, 0, 0
    for name, maze in mazes.items():
        robots = ("halfsize",) if name.startswith("halfsize") else ("club", "racer")
        for robot in map(load_robot, robots):
            began = time.process_time()
            run = fastest_trajectory(maze, robot)
            spent = time.process_time() - began
            planning += [spent] if name.startswith("classic") else []
            count += 1
            unsound += bool(faults(run, maze, robot))
            fallen_back += not run.optimised
            textbook = stop_and_turn(maze, robot).time
            found = {"fastest / stop-and-turn": run.time / textbook}
            row = known.get((name, robot.name), {})
            found |= {
                f"fastest / {key}": run.time / float(row[key]) for key in KNOWN if row.get(key)
            }
            if row.get("stop_and_turn_s"):
                found["stop-and-turn / stop_and_turn_s"] = textbook / float(row["stop_and_turn_s"])
            for label, ratio in found.items():
                ratios.setdefault(label, []).append(ratio)

    print(f"{count} runs: {unsound} break a limit or the margin, {fallen_back} are not optimised")
    print(f"{'':34}{'runs':>6}{'least':>8}{'median':>8}{'most':>8}")
    for label, values in ratios.items():
        figures = "".join(f"{value:8.3f}" for value in np.percentile(values, (0, 50, 100)))
        print(f"{label:34}{len(values):6}{figures}")
    return planning


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    parser.add_argument(
        "--reference", type=Path, help=f"a CSV to compare with: maze, robot, {', '.join(KNOWN)}"
    )
    parser.add_argument("--every", type=int, default=1, help="take only every so many mazes")
    args = parser.parse_args()

    mazes = dict(list(solvable_mazes(args.mazes, tuple(KINDS)).items())[:: args.every])
    club = load_robot("club")
    fastest_trajectory(load_maze("classic-1"), club)  # compile
    planning = compare_runs(mazes, args.reference)
    if classic := [maze for name, maze in mazes.items() if name.startswith("classic")]:
        print_times(
            {
                "fastest_trajectory, median": np.median(planning),
                "fastest_trajectory, worst": max(planning),
                "fastest_route": seconds_a_call(lambda maze: fastest_route(maze, club), classic),
                "Alternatives.wall_times": seconds_a_call(
                    lambda maze: Alternatives(maze, club, 1.02).wall_times(), classic
                ),
            }
        )


if __name__ == "__main__":
    main()
