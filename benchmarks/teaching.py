"""What notebooks, looking ahead and trained agents' entries cost, in CPU time: the best of three.

It needs the extra `gym`.
"""

import runpy
import timeit
from pathlib import Path
from time import process_time

from micromouse import fastest_trajectory, load_maze, load_robot, race
from micromouse.envs import WheelsEntry
from micromouse.maze.generator import generate
from micromouse.sim.contest_run import ContestRun

MAZE, CLUB = load_maze("classic-1"), load_robot("club")
MPC = runpy.run_path(str(Path(__file__).parents[1] / "examples/mpc.py"))["Predictive"]


def show(name, work, count=1):
    best = min(timeit.repeat(work, timer=process_time, repeat=3, number=count)) / count
    print(f"{name:44}{1000 * best:10.4f} ms")


class Still(WheelsEntry):
    def act(self, observation):
        return 0.0, 0.0


def main():
    show("race", lambda: race(MAZE, CLUB))
    show("race, recorded", lambda: race(MAZE, CLUB, record=True))
    show("a recorded race as a page", race(MAZE, CLUB, record=True)._repr_html_)
    show("a maze as a picture", MAZE._repr_png_)
    show("a maze of 256x256 as a picture", generate(256, 256, 0)._repr_png_)
    show("a trajectory as a picture", fastest_trajectory(MAZE, CLUB)._repr_png_)

    asked = []

    def note(reference, pose):
        asked[:] = reference, pose
        return reference.v, reference.w

    contest = ContestRun(MAZE, CLUB, controller=note)
    while not (asked and asked[0].v > 0.3):
        contest.tick()
    show("reference.ahead", lambda: asked[0].ahead(0.1), 10_000)
    show("examples/mpc.py, a tick", lambda: MPC().command(*asked), 500)
    show("a tick of a race by a WheelsEntry", ContestRun(MAZE, CLUB, stack=Still).tick, 1000)


if __name__ == "__main__":
    main()
