"""The gentle stages, which measure the sensors and the wheels."""

import math
import statistics
from functools import partial

from micromouse.calibration import checks, drive
from micromouse.calibration.checks import Failed
from micromouse.calibration.corridor import END, MOST_CELLS
from micromouse.calibration.moves import Move, Mover, Stage
from micromouse.calibration.survey import Survey

_MIDDLE = 0.0, 0.0  # of the start cell
_SCRUB = 0.0, 0.0, 0.004  # rad by which the tyres may twist as a spin begins or ends
_WORST_MISS = 0.12  # of the range; a sensor that misses by more does not fit the model


def wiggle(mover: Mover) -> Move:
    """No wheel rolls so far as to reach a wall, whichever way it truly turns."""
    yield from mover.rest(0.3 + 3 * mover.period)
    checks.check_heard(mover.survey)
    nudge = _nudge(mover.survey)
    yield from mover.drive_to(nudge)
    yield from mover.drive_to(0.0)
    for way in (1, -1):
        yield from mover.turn_to(way * 2 * nudge / mover.robot.track)
    yield from mover.think(partial(checks.check_it_turns, mover.survey))


def spin(mover: Mover) -> Stage[float]:
    """Both ways, since a sensor that is late looks like one that is aimed to one side.

    Returns the drive's delay.
    """
    survey, readings = mover.survey, []
    yield from mover.turn_to(math.pi, _MIDDLE)
    for x in (_nudge(survey), 0.0):  # away from the back wall, and toward it
        yield from mover.drive_to(x)
        yield from mover.rest(3 * mover.period)
        readings.append(statistics.median(mover.log.latest(mover.front, 5)))
    yield from mover.turn_to(2.15 * math.pi, _MIDDLE)
    yield from mover.turn_to(-0.15 * math.pi, _MIDDLE)

    def first_fit() -> None:
        checks.check_spin(survey)
        checks.check_forward(survey, mover.front, *readings)
        survey.guess_curves()
        survey.fit(("start", "turn", "level", "offset"))
        _refit(survey)

    yield from mover.think(first_fit)
    delay = drive.fit_delay(mover.log.ticks())
    mover.delay = delay + 1 / mover.robot.control_rate
    return delay


def follow_corridor(mover: Mover) -> Stage[drive.Gyro | None]:
    """To its end and back. That is a whole number of cells, which gives the wheels' size."""
    survey, cell, corridor = mover.survey, mover.robot.cell, mover.survey.corridor
    refit = partial(_refit, survey)
    yield from _turn(mover, 0.0, 0.0)
    if mover.room_ahead() < cell / 4:
        raise Failed("there is a wall ahead: the robot must face the way out of its cell")
    while END not in corridor.standing and corridor.cells < MOST_CELLS:
        corridor.cells += 1
        yield from mover.drive_to(corridor.length, careful=True)
        if (room := mover.room_ahead()) < cell / 4:
            corridor.standing.add(END)
            survey.values["travel"] += math.log((corridor.length - room) / mover.x)
        yield from mover.think(refit)

    yield from _turn(mover, corridor.length, 3 * math.pi)
    yield from mover.think(refit)
    if corridor.cells > 2:  # from the second cell, the side sensors too see the back wall
        yield from _turn(mover, cell, math.pi)
    yield from mover.drive_to(0.0, careful=True)
    if END not in corridor.standing:
        yield from mover.think(survey.find_edges)
    for _ in range(2):  # the first fit may change which walls and readings count
        yield from mover.think(refit)
    ticks = survey.ticks()
    return drive.fit_gyro(ticks, survey.path(ticks, survey.values)[2]) if mover.robot.gyro else None


def _turn(mover: Mover, x: float, yaw: float) -> Move:
    yield from mover.come_to_middle(x)
    mover.survey.may_slip(_SCRUB)
    yield from mover.turn_to(yaw, (x, 0.0))
    mover.survey.may_slip(_SCRUB)


def _nudge(survey: Survey) -> float:
    return 0.45 * (survey.corridor.half_width - max(survey.robot.front, survey.robot.rear))


def _refit(survey: Survey) -> None:
    survey.find_walls()
    survey.fit()
    for sensor, miss in zip(survey.robot.sensors, survey.misses, strict=True):
        if not miss < _WORST_MISS:
            raise Failed(f"no curve fits sensor {sensor.name}: check its x, y, yaw, kind and range")
