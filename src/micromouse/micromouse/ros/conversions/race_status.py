"""How a race stands, as a message and as a line for the log."""

import math

from micromouse_msgs.msg import RaceStatus
from std_msgs.msg import Header

from micromouse.contest.race import Phase, Race
from micromouse.ros.conversions import convert


def status_message(
    header: Header, race: Race | None, ending: str = "", touched: bool = False
) -> RaceStatus:
    """With an `ending`, of a race that was never begun, for that reason."""
    status = RaceStatus(header=header, best_run=math.nan, score=math.nan)
    status.phase, status.message = Phase.FAILED.value, ending
    if race is None:
        return status
    status.phase, status.message = race.phase.value, race.message
    status.running, status.finished = not race.done, race.phase == Phase.FINISHED
    watch, score = race.stopwatch, race.rules.score(race.stopwatch.runs, touched)
    status.elapsed = max(watch.elapsed(convert.seconds(header.stamp)), 0.0)
    status.search_moves, status.search_time = watch.search_moves, float(watch.search_time)
    status.run_times = [float(run.time) for run in watch.runs]
    status.best_run = min(status.run_times, default=math.nan)
    status.score = math.nan if score is None else float(score)
    return status


def summary(status: RaceStatus) -> str:
    ending = status.message if status.finished else f"{status.phase}: {status.message}"
    if not status.run_times:
        return ending
    return (
        f"{ending}; search {status.search_time:.2f} s in {status.search_moves} moves,"
        f" best run {status.best_run:.3f} s, score {status.score:.3f} s"
    )
