"""Many races, side by side, on this machine or on a Dask cluster."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import Any, TypeVar

from micromouse.maze.walls import OPEN, Maze
from micromouse.plugins.remote import prepare
from micromouse.sim.contest_run import ContestRun, Result
from micromouse.sweeps.cluster import Cluster
from micromouse.sweeps.ledger import Ledger
from micromouse.sweeps.trial import NOT_RACED, Entrant, Races, Trial
from micromouse.sweeps.worker import Pool
from micromouse.warm_up import usable_cores

T = TypeVar("T")
_log = logging.getLogger(__name__)


def sweep(
    trials: Sequence[Trial],
    ledger: Ledger | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int], None] = lambda count: None,
) -> Races:
    """Each trial with its result: from the ledger if that has one that still holds, or else raced.

    The first traceback of each entrant is logged. `progress` is told how many are done.
    """
    results = [ledger.find(trial) if ledger else None for trial in trials]
    if ledger and (others := ledger.count - sum(map(bool, results))) > 0:
        _log.warning(
            f"%s has {others:,} races with other files, settings or conditions. "
            "They stay in it, and are not ranked here.",
            ledger.path,
        )
    waiting = {
        id(trial): index
        for index, (trial, result) in enumerate(zip(trials, results, strict=True))
        if result is None or trial.may_go_otherwise(result)
    }
    progress(len(trials) - len(waiting))
    for trial, result in _race([trials[index] for index in waiting.values()], jobs, scheduler):
        if ledger:
            ledger.add(trial, result)
        results[waiting.pop(id(trial))] = result
        progress(len(trials) - len(waiting))
    return [(trial, result) for trial, result in zip(trials, results, strict=True) if result]


def _race(
    trials: list[Trial], jobs: int | None, scheduler: str | None
) -> Iterator[tuple[Trial, Result]]:
    unloadable: dict[Entrant, Result] = {}  # loading may take long to fail, so is tried only once
    skipped, shown = [], set()

    def is_due(trial: Trial) -> bool:
        if trial.entrant in unloadable:
            skipped.append(trial)
        return trial.entrant not in unloadable

    for trial, (result, log) in run_all(Trial.race, trials, jobs, scheduler, is_due):
        if result.message.startswith(NOT_RACED):
            unloadable[trial.entrant] = result
        if log and trial.entrant not in shown:
            shown.add(trial.entrant)
            who = " + ".join(trial.entrant.choices.values())
            _log.error("%s, on %s:\n%s\n", who, trial.maze_name, log)
        yield trial, result
    yield from ((trial, unloadable[trial.entrant]) for trial in skipped)


def run_all(
    work: Callable[[Trial], T],
    trials: Sequence[Trial],
    jobs: int | None = None,
    scheduler: str | None = None,
    is_due: Callable[[Trial], bool] = lambda trial: True,
) -> Iterator[tuple[Trial, T]]:
    """`work(trial)` for each that is due when its turn comes, in the order in which they end."""
    jobs = min(jobs or usable_cores(), sum(trial.can_be_sent for trial in trials))
    is_spread = jobs > (0 if scheduler else 1)
    here = [trial for trial in trials if not (is_spread and trial.can_be_sent)]
    if any(trial.entrant.processes for trial in here):
        prepare()
    # A robot that cannot race fails here, and kernels compile once and not in every worker.
    for robot in {trial.heat.robot for trial in trials if "stack" not in trial.entrant.choices}:
        ContestRun(Maze.filled(2, 1, OPEN, goals=[(1, 0)]), robot).run()
    if is_spread:
        with Cluster(scheduler) if scheduler else Pool(jobs) as executor:
            sent = (trial for trial in trials if trial.can_be_sent)
            yield from _spread(executor, work, filter(is_due, sent))
    yield from ((trial, work(trial)) for trial in filter(is_due, here))


def _spread(
    executor: Pool | Cluster, work: Callable[[Trial], T], trials: Iterable[Trial]
) -> Iterator[tuple[Trial, T]]:
    """Only enough are sent ahead to keep every worker busy."""
    running: dict[Future[Any], Trial] = {}
    while True:
        for trial in islice(trials, max(executor.room() - len(running), 0)):
            running[executor.submit(work, trial)] = trial
        if not running:
            return
        done = wait(running, timeout=1.0, return_when=FIRST_COMPLETED).done
        for future in sorted(done, key=lambda each: each.cancelled() or bool(each.exception())):
            yield running.pop(future), executor.result(future)
