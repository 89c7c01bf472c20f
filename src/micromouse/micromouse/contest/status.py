"""How a race stands, as plain values."""

import math
from typing import NamedTuple

from micromouse.contest.race import Phase, Race


class Status(NamedTuple):
    """The fields of micromouse_msgs/msg/RaceStatus. A time that does not exist yet is NaN."""

    running: bool
    phase: str
    message: str
    finished: bool
    elapsed: float
    search_moves: int
    search_time: float
    run_times: list[float]
    best_run: float
    score: float


def status_of(race: Race, now: float) -> Status:
    watch = race.stopwatch
    times, score = [float(run.time) for run in watch.runs], watch.score(race.rules)
    return Status(
        running=not race.done,
        phase=race.phase.value,
        message=race.message,
        finished=race.phase is Phase.FINISHED,
        elapsed=max(watch.elapsed(now), 0.0),
        search_moves=watch.search_moves,
        search_time=float(watch.search_time),
        run_times=times,
        best_run=min(times, default=math.nan),
        score=math.nan if score is None else float(score),
    )
