"""What recording costs: CPU time beside the same race unrecorded, and the sizes of bag and page.

python benchmarks/recording.py [MAZE]
"""

import sys
import tempfile
from pathlib import Path
from time import process_time

from micromouse import load_maze, load_recording, load_robot
from micromouse.recording.folder import FILE_NAME
from micromouse.recording.recorder import recording
from micromouse.recording.setup import Setup
from micromouse.resources import ROBOTS, bundled
from micromouse.sim.contest_run import ContestRun
from micromouse.viz.replay.page import write_replay


def timed(work, *arguments):
    began = process_time()
    work(*arguments)
    return process_time() - began


def race(setup, folder):
    contest = ContestRun(setup.true_maze, setup.robot)
    with recording(contest, setup, folder):
        contest.run()


def main(maze="classic-1"):
    print("| Robot | Race | Recording adds | Bag | Loading | Making the page | Page |")
    print("|---|---|---|---|---|---|---|")
    for robot in map(load_robot, bundled(ROBOTS)):
        setup = Setup(robot, maze, load_maze(maze, robot))
        with tempfile.TemporaryDirectory() as name:
            bag, page = Path(name), Path(name, "race.html")
            pairs = [(timed(race, setup, None), timed(race, setup, bag)) for _ in range(3)]
            plain, recorded = map(min, zip(*pairs, strict=True))
            loading = timed(load_recording, bag)
            making = timed(write_replay, page, load_recording(bag))
            sizes = [path.stat().st_size / 1e6 for path in (bag / FILE_NAME, page)]
        print(
            f"| `{robot.name}` | {plain:.2f} s | {recorded - plain:.2f} s |"
            f" {sizes[0]:.0f} MB | {loading:.2f} s | {making:.2f} s | {sizes[1]:.2f} MB |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
