"""Race random robots such as people build, each in a generated maze of its own."""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from micromouse import InputError
from micromouse.maze.generator import generate
from micromouse.sim.contest_run import ContestRun
from micromouse_testing.plausible_robots import coarsen_beams, plausible_robot


def race(seed, size, coarse):
    robot = plausible_robot(seed)
    try:
        contest = ContestRun(generate(size, size, seed), robot, seed=seed)
    except InputError:
        return "refused"
    if coarse:
        coarsen_beams(contest.simulator, robot)
    result = contest.run()
    if result.finished and not result.wrong_walls:
        return "finished"
    print(f"{robot.name}: {result.message}, {result.wrong_walls} wrong walls", flush=True)
    return "contact" if result.contacts else "wrong wall" if result.finished else "failed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=1000, help="the first robot's seed")
    parser.add_argument("--robots", type=int, default=100)
    parser.add_argument("--size", type=int, default=10, help="of the mazes")
    parser.add_argument("--coarse", action="store_true", help="simulate beams as seven rays")
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.robots)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        one = partial(race, size=arguments.size, coarse=arguments.coarse)
        print(dict(Counter(pool.map(one, seeds))))


if __name__ == "__main__":
    main()
