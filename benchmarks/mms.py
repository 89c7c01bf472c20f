"""Run `micromouse mms` on mazes against the tests' server, and print mms's scores."""

import argparse
import time

import numpy as np
from common import add_collection, solvable_mazes

from micromouse import flood, load_robot
from micromouse.maze.walls import centre_cells
from micromouse.mms.mouse import Mouse
from micromouse.mms.protocol import Failed, Simulator
from micromouse_testing.mms_server import Server


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    mazes = solvable_mazes(parser.parse_args().mazes).values()
    robot = load_robot("club")
    print("| Diagonals | Finished | No route | Mean score | Mean last run | Median CPU time, s |")
    print("|---|---|---|---|---|---|")
    for diagonals in (True, False):
        results = []
        for maze in mazes:
            solvable = flood(maze.with_ends(goals=centre_cells(maze.width, maze.height)))[0, 0] >= 0
            server, began = Server(maze), time.process_time()
            try:
                Mouse(Simulator(server, server), robot, diagonals, lambda message: None).race()
            except Failed:
                assert not solvable
            else:
                assert server.cell in server.goals
                last_run = server.runs[-1] if server.runs else 0
                results.append((server.score, last_run, time.process_time() - began))
        scores, runs, times = np.transpose(results)
        print(
            f"| {diagonals} | {len(results)} | {len(mazes) - len(results)} | {scores.mean():.1f} "
            f"| {runs.mean():.1f} | {np.median(times):.3f} |"
        )


if __name__ == "__main__":
    main()
