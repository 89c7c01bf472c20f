"""Many races, side by side, on this machine or on a Dask cluster."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from multiprocessing import get_context
from signal import SIG_DFL, SIGINT, signal

from micromouse.errors import InputError
from micromouse.maze.walls import OPEN, Maze
from micromouse.robot.description import Robot
from micromouse.sim.contest_run import ContestRun, Result


@dataclass(frozen=True)
class Entry:
    """One race. It carries its maze and robot, so that a worker needs none of the files."""

    maze_name: str
    robot_name: str
    maze: Maze
    robot: Robot
    explorer: str
    conditions: str
    seed: int

    @cached_property
    def inputs(self) -> str:
        """A digest of the maze and the robot, by which an edited file is told from its old self."""
        maze = self.maze
        facts = repr((maze.lattice.shape, maze.start, maze.goals, maze.heading, self.robot))
        return "x" + hashlib.sha256(maze.lattice.tobytes() + facts.encode()).hexdigest()[:11]


def race(entry: Entry) -> Result:
    return ContestRun(
        entry.maze, entry.robot, entry.conditions, entry.seed, 1, entry.explorer
    ).run()


def sweep(
    entries: Sequence[Entry], jobs: int, scheduler: str | None = None
) -> Iterator[tuple[Entry, Result]]:
    """Each entry with its result, in the order in which the races end."""
    if scheduler is None and min(jobs, len(entries)) <= 1:
        yield from ((entry, race(entry)) for entry in entries)
        return
    # A robot that cannot race fails here, and kernels compile once and not in every worker.
    for robot in {entry.robot for entry in entries}:
        ContestRun(Maze.filled(2, 1, OPEN, goals=[(1, 0)]), robot).run()
    with _cluster(scheduler) if scheduler else _pool(min(jobs, len(entries))) as workers:
        futures = {workers.submit(race, entry): entry for entry in entries}
        for future in as_completed(futures):
            yield futures[future], future.result()


@contextmanager
def _pool(jobs: int) -> Iterator[Executor]:
    # On Ctrl-C the workers end at once and quietly, and the parent does the talking.
    pool = ProcessPoolExecutor(jobs, get_context("spawn"), signal, (SIGINT, SIG_DFL))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: install micromouse[cluster]") from error
    try:
        client = Client(address, timeout=10)
    except ValueError as error:
        raise InputError(f"{address} is not a scheduler's address: {error}") from error
    with client:
        yield client.get_executor(pure=False)
