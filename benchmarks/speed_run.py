"""Speed runs over a folder of mazes: their times against known ones, and the time to plan them."""

import argparse
import csv
import runpy
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from micromouse import fastest_route, fastest_trajectory, load_maze, load_robot
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.stop_and_turn import stop_and_turn
from micromouse.trajectory.check import faults

KNOWN = ("best_known_s", "stop_and_turn_s", "peer_run_s")


def robots_for(path: Path) -> tuple[str, ...]:
    return ("halfsize",) if path.parent.name == "halfsize" else ("club", "racer")


def mean_time(job: Callable[[Any], object], inputs: Sequence[Any]) -> float:
    """CPU seconds a call, with a different input each time: the best of nine rounds."""
    rounds = []
    for _ in range(9):
        began = time.process_time()
        for each in inputs:
            job(each)
        rounds.append(time.process_time() - began)
    return min(rounds) / len(inputs)


def compare_runs(folder: Path, paths: list[Path], reference: Path | None) -> list[float]:
    """Print how the runs compare. Returns the CPU seconds that each classic maze took to plan."""
    lines = reference.read_text(encoding="utf-8").splitlines() if reference else []
    known = {(folder / row["maze"], row["robot"]): row for row in csv.DictReader(lines)}
    ratios: dict[str, list[float]] = {}
    planning, unsound, fallen_back, count = [], 0, 0, 0
    for path in paths:
        maze = load_maze(path)
        for robot in map(load_robot, robots_for(path)):
            began = time.process_time()
            run = fastest_trajectory(maze, robot)
            spent = time.process_time() - began
            if run is None:
                continue
            planning += [spent] if path.parent.name == "classic" else []
            count += 1
            unsound += bool(faults(run, maze, robot))
            fallen_back += not run.optimised
            textbook = stop_and_turn(maze, robot).time
            found = {"fastest / stop-and-turn": run.time / textbook}
            row = known.get((path, robot.name), {})
            found |= {
                f"fastest / {key}": run.time / float(row[key]) for key in KNOWN if row.get(key)
            }
            if row.get("stop_and_turn_s"):
                found["stop-and-turn / stop_and_turn_s"] = textbook / float(row["stop_and_turn_s"])
            for name, ratio in found.items():
                ratios.setdefault(name, []).append(ratio)

    print(f"{count} runs: {unsound} break a limit or the margin, {fallen_back} are not optimised")
    print(f"{'':34}{'runs':>6}{'least':>8}{'median':>8}{'most':>8}")
    for name, values in ratios.items():
        figures = "".join(f"{value:8.3f}" for value in np.percentile(values, (0, 50, 100)))
        print(f"{name:34}{len(values):6}{figures}")
    return planning


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mazes", type=Path, help="a folder with `classic` and `halfsize` folders")
    parser.add_argument("--reference", type=Path, help=f"a CSV: maze, robot, {', '.join(KNOWN)}")
    parser.add_argument("--yardstick", type=Path, help="a script with read(path) and yardstick()")
    parser.add_argument("--every", type=int, default=1, help="take only every so many mazes")
    args = parser.parse_args()

    paths = sorted(args.mazes.rglob("*.txt"))[:: args.every]
    club = load_robot("club")
    fastest_trajectory(load_maze("small-1"), club)  # compile
    planning = compare_runs(args.mazes, paths, args.reference)
    classic = [path for path in paths if path.parent.name == "classic"]
    if not planning:
        return

    mazes = [load_maze(path) for path in classic]
    seconds = {
        "fastest_trajectory, median": float(np.median(planning)),
        "fastest_trajectory, worst": max(planning),
        "fastest_route": mean_time(lambda maze: fastest_route(maze, club), mazes),
        "Alternatives.wall_times": mean_time(
            lambda maze: Alternatives(maze, club, 1.02).wall_times(), mazes
        ),
    }
    yardstick = None
    if args.yardstick:
        script = runpy.run_path(str(args.yardstick))
        yardstick = mean_time(script["yardstick"], [script["read"](path) for path in classic])
    for name, spent in seconds.items():
        relative = f"{spent / yardstick:10.2f} yardsticks" if yardstick else ""
        print(f"{name:34}{1e3 * spent:10.3f} ms{relative}")


if __name__ == "__main__":
    main()
