"""How a race stands, as a message and as a line for the log."""

import math

from micromouse_msgs.msg import RaceStatus
from std_msgs.msg import Header

from micromouse.contest.race import Phase, Race
from micromouse.contest.status import status_of
from micromouse.ros.conversions import convert


def status_message(header: Header, race: Race | None, ending: str = "") -> RaceStatus:
    """Without a `race`, `ending` says why it was never begun."""
    if race is None:
        phase = Phase.FAILED.value
        return RaceStatus(
            header=header, phase=phase, message=ending, best_run=math.nan, score=math.nan
        )
    status = status_of(race, convert.seconds(header.stamp))
    return RaceStatus(header=header, **status._asdict())


def summary(status: RaceStatus) -> str:
    ending = status.message if status.finished else f"{status.phase}: {status.message}"
    if not status.run_times:
        return ending
    return (
        f"{ending}; search {status.search_time:.2f} s in {status.search_moves} moves,"
        f" best run {status.best_run:.3f} s, score {status.score:.3f} s"
    )
