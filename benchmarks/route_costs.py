"""How closely the costs of routes predict the times of optimised lines, and their refitting."""

import argparse
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, islice

import numpy as np
from common import KINDS, add_collection, solvable_mazes
from scipy.optimize import least_squares
from scipy.sparse import csr_array

from micromouse import Maze, Robot, flood, load_robot
from micromouse.planning.alternatives import Alternatives
from micromouse.planning.fastest import trajectory_along
from micromouse.planning.route.costs import EDGES, FIT, Edge, Fit, modelled_costs
from micromouse.planning.route.fastest_route import cheapest_route
from micromouse.planning.route.graph import FINISH, OPPOSITE, SAME, START, ZIGZAG, Ints
from micromouse.planning.speed_run import run_out
from micromouse_testing.random_robots import RANGES, any_robot

SIDE = 32  #: cells, of the largest maze


def edges_of(maze: Maze, cells: Ints) -> Iterator[tuple[int, int]]:
    """The row and column of each cost that a route pays."""
    steps = np.diff(cells, axis=0) @ (1, 1j)
    turns = (steps[1:] / steps[:-1]).imag.round().tolist()
    yield START, 0
    straight, zigzag, hand = 0, 0, 0.0
    for turn in [*turns, 0]:
        if zigzag and turn != -hand:
            yield ZIGZAG, zigzag
            zigzag = 0
        if not turn:
            straight += 1
            continue
        if not zigzag:
            yield OPPOSITE if turn == -hand else SAME, straight
        straight, zigzag, hand = 0, zigzag + 1, turn
    yield FINISH + len(run_out(maze, cells)), straight - 1


def rivals(maze: Maze, robot: Robot, count: int) -> list[Ints]:
    """Distinct good routes: some near the cheapest, and the cheapest by far-off tables."""
    near = islice(Alternatives(maze, robot, 1.15).routes(), 0, count, 2)
    found = {route.cells.tobytes(): route.cells for route in near}
    rng, side = np.random.default_rng(0), max(maze.width, maze.height)
    for _ in range(10 * count if found else 0):
        edges = np.array(EDGES) * rng.lognormal(0, 0.3, np.shape(EDGES))
        other = replace(
            robot, **{name: getattr(robot, name) * rng.lognormal(0, 0.7) for name in RANGES}
        )
        cells = cheapest_route(
            maze, modelled_costs(other, side, tuple(Edge(*e) for e in edges), FIT)
        ).cells
        if len(found) < count:
            found.setdefault(cells.tobytes(), cells)
    return list(found.values())


class Sample:
    """Some of each maze's better routes for one robot, with their optimised times."""

    def __init__(self, robot: Robot, mazes: list[Maze]) -> None:
        self.robot = robot
        counts, times, owners = [], [], []
        for number, maze in enumerate(mazes):
            for route in rivals(maze, robot, 6):
                if run := trajectory_along(maze, robot, route):
                    count = np.zeros_like(modelled_costs(robot, SIDE, EDGES, FIT))
                    np.add.at(count, tuple(np.transpose(list(edges_of(maze, route)))), 1)
                    counts.append(count.ravel())
                    times.append(run.time)
                    owners.append(number)
        self.counts, self.times = csr_array(np.array(counts)), np.array(times)
        self.owners = np.unique(owners, return_inverse=True)[1]

    def errors(self, edges: tuple[Edge, ...], fit: Fit) -> tuple[np.ndarray, np.ndarray]:
        """Each route's relative error, and what remains of it without its maze's mean."""
        costs = modelled_costs(self.robot, SIDE, edges, fit).ravel()
        errors = np.log(self.counts @ costs / self.times)
        means = np.bincount(self.owners, errors) / np.bincount(self.owners)
        return errors, errors - means[self.owners]


def refit(samples: list[Sample]) -> tuple[tuple[Edge, ...], Fit]:
    """Least squares, weighted toward errors that could rank one maze's routes wrongly."""

    def unpack(values: np.ndarray) -> tuple[tuple[Edge, ...], Fit]:
        rows = values[: -len(FIT)].reshape(len(EDGES), -1).tolist()
        return tuple(Edge(*row) for row in rows), Fit(*values[-len(FIT) :].tolist())

    def residuals(values: np.ndarray) -> np.ndarray:
        pairs = [sample.errors(*unpack(values)) for sample in samples]
        steady = 0.01 * (values - present) / np.maximum(present, 0.5)
        return np.concatenate(
            [
                weight * (0.25 * whole + 0.75 * own)
                for weight, (whole, own) in zip(weights, pairs, strict=True)
            ]
            + [steady]
        )

    weights = [0.5 if sample.robot.name.startswith("random") else 1.5 for sample in samples]
    present = np.append(EDGES, FIT)
    found = least_squares(
        residuals, present, bounds=(0, 99), loss="soft_l1", f_scale=0.01, x_scale="jac", max_nfev=14
    )
    return unpack(found.x.round(2))


def report(samples: list[Sample], edges: tuple[Edge, ...], fit: Fit) -> None:
    print(f"{'robot':10}{'routes':>8}{'bias':>8}{'std':>8}{'within a maze':>15}")
    for name, group in groupby(samples, lambda sample: sample.robot.name.split("-")[0]):
        whole, own = np.hstack([sample.errors(edges, fit) for sample in group])
        print(f"{name:10}{len(whole):8}{whole.mean():8.1%}{whole.std():8.1%}{own.std():15.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    parser.add_argument("--count", type=int, default=80, help="mazes for each robot")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--fit", action="store_true", help="print new constants for costs.py")
    args = parser.parse_args()

    rng = random.Random(args.seed)
    mazes = list(solvable_mazes(args.mazes, tuple(KINDS)).values())
    mazes = [m for m in mazes if max(m.width, m.height) <= SIDE and flood(m)[m.start[::-1]] > 0]
    counts = dict.fromkeys(map(load_robot, ("club", "racer", "halfsize", "lab")), args.count)
    seeds = rng.sample(range(1000, 100_000), 260 if args.fit else 40)
    counts |= {any_robot(seed, likely=seed % 3 > 0): 2 for seed in seeds}
    samples = [Sample(robot, rng.sample(mazes, min(n, len(mazes)))) for robot, n in counts.items()]
    edges, fit = refit(samples) if args.fit else (EDGES, FIT)
    if args.fit:
        print(*edges, fit, sep="\n")
    report(samples, edges, fit)


if __name__ == "__main__":
    main()
