"""Speed runs for random robots: whether each gets a line, and how well its route is chosen."""

import argparse
import random
import time

import numpy as np
from common import add_collection, solvable_mazes
from route_costs import rivals

from micromouse import fastest_route, fastest_trajectory, flood
from micromouse.planning.cells.flood import flood_route
from micromouse.planning.fastest import trajectory_along
from micromouse.planning.stop_and_turn import stop_and_turn
from micromouse.trajectory.check import faults
from micromouse_testing.random_robots import any_robot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first robot's seed")
    parser.add_argument("--likely", action="store_true", help="only robots that might be built")
    parser.add_argument(
        "--rivals", type=int, default=6, help="routes to compare with; 0 is quicker"
    )
    args = parser.parse_args()

    mazes = list(solvable_mazes(args.mazes).values())
    fastest_trajectory(mazes[0], any_robot(0))  # compile
    lines = spinning = unsound = 0
    ratios, spent = [], []
    for seed in range(args.first, args.first + args.count):
        robot, maze = any_robot(seed, args.likely), random.Random(seed).choice(mazes)
        began = time.process_time()
        run = None
        if not args.rivals:  # a line on the cheapest route is enough to show that there is one
            run = trajectory_along(maze, robot, fastest_route(maze, robot).cells)
        run = run or fastest_trajectory(maze, robot)
        spent.append(time.process_time() - began)
        lines += run.optimised
        spinning += run.optimised and run.time == stop_and_turn(maze, robot).time
        unsound += bool(faults(run, maze, robot))
        routes = [np.array(flood_route(maze, flood(maze))), *rivals(maze, robot, args.rivals)]
        routes = routes if args.rivals else []
        others = filter(None, (trajectory_along(maze, robot, cells) for cells in routes))
        ratios.append(run.time / min(other.time for other in (run, *others)))
        if ratios[-1] > 1.02 or not run.optimised:
            print(f"{robot.name}: {ratios[-1]:.3f}, optimised: {run.optimised}", flush=True)
        if len(spent) % 50 == 0 or len(spent) == args.count:
            print(f"{lines} of {len(spent)} have a line, and {unsound} break a limit or the margin")
            print(f"  for {spinning}, stopping to turn is quicker still")
            for name, values in (("time / the best rival's", ratios), ("planning, s", spent)):
                figures = np.percentile(values, (50, 95, 100))
                print(
                    "  {}: median {:.3f}, 95% {:.3f}, worst {:.3f}".format(name, *figures),
                    flush=True,
                )


if __name__ == "__main__":
    main()
