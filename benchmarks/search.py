"""Compare the cell-by-cell planners on classic mazes, and time flood fill and A*."""

import argparse
import statistics
import time

from common import add_collection, print_times, seconds_a_call, solvable_mazes

from micromouse import flood, load_robot
from micromouse.planning.catalogue import PLANNERS, TIMED
from micromouse.planning.cells.astar import astar
from micromouse.planning.planners import plan, warm_up


def compare(mazes):
    robot = load_robot("club")
    shortest = {
        i: made.moves for i, maze in enumerate(mazes) if (made := plan(maze, robot, "flood")).moves
    }
    print(f"{len(shortest)} mazes with a route. Medians are of those solved.")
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


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    classic = list(solvable_mazes(parser.parse_args().mazes).values())
    compare(classic)
    print_times({job.__name__: seconds_a_call(job, classic, rounds=50) for job in (flood, astar)})
