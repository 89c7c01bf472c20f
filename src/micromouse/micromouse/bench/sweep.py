"""Many races, side by side, on this machine or on a Dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager

from micromouse.bench.trial import Trial
from micromouse.bench.worker import Report, Workers
from micromouse.errors import InputError
from micromouse.maze.walls import OPEN, Maze
from micromouse.sim.contest_run import ContestRun, Result

_ON_CLUSTER = Workers()  # of a Dask worker, with which they end


def sweep(
    trials: Sequence[Trial], jobs: int, scheduler: str | None = None
) -> Iterator[tuple[Trial, Result]]:
    """Each trial with its result, in the order in which the races end.

    The first traceback of each entrant is logged.
    """
    built_in = all(trial.entrant.is_built_in for trial in trials)
    if scheduler is None and min(jobs, len(trials)) <= 1 and built_in:
        yield from ((trial, trial.race()) for trial in trials)
        return
    # A robot that cannot race fails here, and kernels compile once and not in every worker.
    for robot in {trial.heat.robot for trial in trials}:
        ContestRun(Maze.filled(2, 1, OPEN, goals=[(1, 0)]), robot).run()
    workers, shown = Workers(), set()
    with _cluster(scheduler) if scheduler else _pool(jobs, workers) as executor:
        race = _race_on_cluster if scheduler else workers.race
        futures = {executor.submit(race, trial): trial for trial in trials}
        for future in as_completed(futures):
            trial, (result, log) = futures[future], future.result()
            if log and not trial.entrant.is_built_in and trial.entrant not in shown:
                shown.add(trial.entrant)
                who = " + ".join(trial.entrant.choices.values())
                logging.getLogger(__name__).error("%s, on %s:\n%s\n", who, trial.maze_name, log)
            yield trial, result


def _race_on_cluster(trial: Trial) -> Report:
    return Report(trial.race()) if trial.entrant.is_built_in else _ON_CLUSTER.race(trial)


@contextmanager
def _pool(jobs: int, workers: Workers) -> Iterator[Executor]:
    threads = ThreadPoolExecutor(jobs)  # each of which only waits for its worker
    try:
        yield threads
    except BaseException:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.interrupt()
        raise
    finally:
        threads.shutdown()
        workers.close()


@contextmanager
def _cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--scheduler needs Dask: in a clone, pip install '.[cluster]'") from error
    try:
        client = Client(address, timeout=10)
    except ValueError as error:
        raise InputError(f"{address} is not a scheduler's address: {error}") from error
    with client:
        yield client.get_executor(pure=False)
