"""One least-squares fit of the sensors and the wheels to the walls.

The walls' spacing is the only ruler. The wheels' counts and a few unknowns give the robot's path,
the path and the sensors' aims give what each beam falls on, and a curve makes a reading of that.
All the unknowns are moved together until those readings match the real ones. Each also has a
prior, so that one of which the readings say little stays near its description.
"""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from micromouse.calibration.corridor import MOMENT, WALLS, Beams, Corridor, sides_of
from micromouse.calibration.log import SENSOR, STAMP, TIME, TRAVEL, TURN, VALUE, Log
from micromouse.calibration.solver import WILD, Indices, Unknowns, Values
from micromouse.maze.geometry import Floats, Pose
from micromouse.robot.description import Curve, Kind, Robot, Sensor

Amount = TypeVar("Amount", float, Floats)
Flags = NDArray[np.bool_]

_MOST_READINGS = 300  # of a sensor in one fit
_PATH_STEP = 0.01  # s
_WHOLE_BEAM = 0.97  # the share that has to fall on standing walls, for a reading to be used
_MOST_WILD = 0.3  # share of the readings
_EDGE_READINGS = 8  # that must speak for one scale of the wheels over another
_WALL_MISS = 0.25  # of the range; readings that miss a wall by more have gone through an opening
#: Each sensor has one of these, which bears on no other's readings.
_OF_A_SENSOR = ("aim", "beam", "age", "level", "offset", "shift", "power")
#: A curve's power and its deviation, and that of its shift in cells
_SHAPES = {
    Kind.REFLECTIVE: (2.0, 0.25, 0.1),
    Kind.TRIANGULATING: (1.0, 0.0, 0.05),
    Kind.TIME_OF_FLIGHT: (-1.0, 0.0, 0.0),
}


class Slip(NamedTuple):
    """A time in which the robot may have moved otherwise than its wheels say."""

    since: float
    time: float


class Survey:
    """`values` are the unknowns as last fitted, and `pose` is where they put the robot."""

    def __init__(self, robot: Robot, log: Log, raw: bool) -> None:
        self.robot, self.log, self.raw = robot, log, raw
        self.corridor = Corridor(robot.cell, robot.wall)
        self.since = -math.inf  #: when the path begins, from `values["start"]`
        self.slips: list[Slip] = []
        sensors, cell = robot.sensors, robot.cell
        self._mounts = np.array([(s.x, s.y, s.yaw, MOMENT[s.kind]) for s in sensors]).T
        self._limits = np.array([(s.min_range, s.max_range) for s in sensors]).T
        self._middle = cell / 2.5  # the distance at which a curve's `level` is taken
        self._unit = np.ones(len(sensors))  # of each sensor's readings
        self._noise = np.ones(len(sensors))  # as a multiple of the usual
        power, power_spread, shift_spread = np.array([self._shape(s) for s in sensors]).T
        each = np.ones(len(sensors))
        periods = np.array([s.period for s in sensors]) + 1 / robot.control_rate
        self._unknowns = Unknowns()
        expect = self._unknowns.expect
        expect("travel", 0.0, 0.08)  # the logarithm of the true travel over the wheels'
        expect("turn", 0.0, 0.2)  # the same for a turn
        expect("lopsided", 0.0, 0.015)  # half of the share by which the right wheel is the larger
        expect("start", 0.0, (cell / 40, cell / 40, 0.05))
        expect("slips", [], [])
        expect("shades", 0.0, [0.06] * WALLS)  # logarithms, as are `posts`, `beam` and `level`
        expect("posts", -0.15, 0.1)
        expect("aim", 0.0, 0.06 * each)
        expect("beam", np.log([max(s.beam, 0.01) for s in sensors]), 0.25)
        expect("age", periods / 2, periods / 2 + 0.01)  # of a reading, at its stamp
        expect("level", 0.0, each)
        expect("offset", 0.0, each)
        expect("shift", 0.0, cell * shift_spread)
        expect("power", power, power_spread)
        self.misses = np.full(len(sensors), math.nan)  #: typical, as a share of the range
        self.is_lost = False  #: the last fit left many of the readings unexplained
        self.seen = np.full((len(sensors), 2), math.nan)  #: the least and greatest range fitted

    @property
    def values(self) -> Values:
        return self._unknowns.values

    def _shape(self, sensor: Sensor) -> tuple[float, float, float]:
        is_distance = not self.raw or (sensor.curve is not None and sensor.curve.power < 0)
        return _SHAPES[Kind.TIME_OF_FLIGHT if is_distance else sensor.kind]

    def motion(self, travel: Amount, turn: Amount, values: Values) -> tuple[Amount, Amount]:
        """The true travel and turn, for those that the wheels give."""
        arm, lopsided = self.robot.track / 2, values["lopsided"].item()
        return (
            math.exp(values["travel"][0]) * (travel + lopsided * turn * arm),
            math.exp(values["turn"][0]) * (turn + lopsided * travel / arm),
        )

    def may_slip(self, deviation: Pose, since: float = math.inf) -> None:
        """By about so much forward, to the left and in yaw: just now, or `since` then."""
        self.slips.append(Slip(since, self.log.time))
        self._unknowns.extend("slips", deviation)

    def begin_anew(self, pose: Pose) -> None:
        """Forget the path so far. The robot is now at about that pose."""
        self.since, self.slips = self.log.time, []
        self._unknowns.expect("start", pose, (self.robot.cell / 200, self.robot.cell / 200, 0.015))
        self._unknowns.expect("slips", [], [])

    def ticks(self) -> Floats:
        """As many as the path needs."""
        ticks = self.log.ticks(self.since)
        every = max(round(_PATH_STEP * self.robot.control_rate), 1)
        return np.vstack([ticks[:-1:every], ticks[-1:]])

    def path(self, ticks: Floats, values: Values) -> Floats:
        """Rows of x, y and yaw at those ticks."""
        steps = np.diff(ticks[:, [TRAVEL, TURN]], axis=0, prepend=ticks[:1, [TRAVEL, TURN]])
        ahead, turn = self.motion(steps[:, 0], steps[:, 1], values)
        moves = np.column_stack([ahead, 0 * ahead, turn])
        rows = np.searchsorted(ticks[:, TIME], [slip.time for slip in self.slips])
        np.add.at(moves, np.minimum(rows, len(ticks) - 1), values["slips"].reshape(-1, 3))
        x, y, yaw = values["start"]
        yaws = yaw + np.cumsum(moves[:, 2])
        steps = (moves[:, 0] + 1j * moves[:, 1]) * np.exp(1j * (yaws - moves[:, 2] / 2))
        places = complex(x, y) + np.cumsum(steps)
        return np.array([places.real, places.imag, yaws])

    @property
    def pose(self) -> Pose:
        x, y, yaw = self.path(self.ticks(), self.values)[:, -1].tolist()
        return x, y, yaw

    def beams(self, readings: Floats, ticks: Floats, values: Values) -> Beams:
        which = readings[:, SENSOR].astype(int)
        times = readings[:, STAMP] - values["age"][which]
        x, y, yaw = (np.interp(times, ticks[:, TIME], row) for row in self.path(ticks, values))
        ahead, left, aim, _ = self._mounts[:, which]
        place = x + 1j * y + (ahead + 1j * left) * np.exp(1j * yaw)
        axis, width = yaw + aim + values["aim"][which], np.exp(values["beam"][which])
        return Beams(self.corridor, place.real, place.imag, axis, width)

    def ranges(self, readings: Floats, beams: Beams, values: Values) -> Floats:
        """What each reading should be in metres."""
        moment = self._mounts[3, readings[:, SENSOR].astype(int)]
        return beams.ranges(moment, np.exp(values["shades"]), math.exp(values["posts"][0]))

    def readings(self) -> Floats:
        """An even sample of each sensor's."""
        table, chosen = self.log.readings(self.since), []
        for slip in self.slips:
            table = table[(table[:, STAMP] < slip.since) | (table[:, STAMP] > slip.time)]
        for number in range(len(self.robot.sensors)):
            own = table[table[:, SENSOR] == number]
            count = min(len(own), 3 * _MOST_READINGS)
            chosen.append(own[np.linspace(0, len(own) - 1, count).astype(int)])
        return np.vstack(chosen)

    def curve(self, number: int) -> Curve:
        """From the sensor's readings to metres."""
        level, offset, shift, power = (self.values[name][number] for name in _OF_A_SENSOR[3:])
        unit = self._unit[number]
        gain = (self._middle + shift) * (unit * math.exp(level)) ** (1 / power)
        return Curve(float(gain), float(unit * offset), float(shift), float(power))

    def sensor(self, number: int) -> Sensor:
        """As fitted."""
        sensor, values = self.robot.sensors[number], self.values
        return replace(
            sensor,
            yaw=sensor.yaw + values["aim"].item(number),
            beam=min(math.exp(values["beam"][number]), 0.5),
            curve=self.curve(number),
        )

    def guess_curves(self) -> None:
        """Draw each curve through its near readings and its far ones, for a first fit."""
        readings, ranges = self._usable()
        for number, power in enumerate(self.values["power"]):
            own = readings[:, SENSOR] == number
            shape, value = (ranges[own] / self._middle) ** -power, readings[own, VALUE]
            (low, high), (least, most) = (np.percentile(v, (15, 85)) for v in (shape, value))
            self._unit[number] = max(most - least, 1e-9) / (high - low)
            self.values["offset"][number] = least / self._unit[number] - low
            self._unknowns.means["offset"][number] = self.values["offset"][number]

    def find_walls(self) -> None:
        """Take as standing each side wall on which the readings agree with the model."""
        corridor = self.corridor
        beams, is_seen, agrees = self._agreement(self.readings(), self.ticks(), self.values)
        for wall in range(sides_of(1)[0], sides_of(corridor.cells)[0]):
            on_it = is_seen & (beams.share_on({wall}) > 0.8)
            stands = on_it.sum() >= 4 and agrees[on_it].mean() > 0.8
            (corridor.standing.add if stands else corridor.standing.discard)(wall)

    def find_edges(self) -> None:
        """With no wall at the end, the edges of the openings show how far the wheels have rolled.

        Where the scale is right, the readings of one wall's place all agree with it, or none do.
        """
        readings, ticks, corridor = self.readings(), self.ticks(), self.corridor
        scales = self.values["travel"] + np.linspace(-0.07, 0.07, 71)
        mixed = np.zeros(len(scales))
        for number in range(len(scales)):
            beams, is_seen, agrees = self._agreement(
                readings, ticks, self.values | {"travel": scales[number : number + 1]}
            )
            walls = beams.wall_on_axis()
            is_seen &= walls < sides_of(corridor.cells)[0]
            yes, no = (
                np.bincount(walls[is_seen & a] + 1, minlength=WALLS + 1) for a in (agrees, ~agrees)
            )
            mixed[number] = np.minimum(yes, no)[1:].sum()
        if np.ptp(mixed) > _EDGE_READINGS:
            best = scales[mixed <= mixed.min() + 0.2 * np.ptp(mixed)].mean()
            self._unknowns.expect("travel", best, 0.002)

    def _agreement(
        self, readings: Floats, ticks: Floats, values: Values
    ) -> tuple[Beams, Flags, Flags]:
        """Which readings should be of a wall near by, and which are as if every wall stood."""
        beams, which = self.beams(readings, ticks, values), readings[:, SENSOR].astype(int)
        expected = self.ranges(readings, beams, values)
        is_seen = expected < 0.7 * np.minimum(self._limits[1, which], self.corridor.cell)
        near, far = (self._reading(expected * (1 + s * _WALL_MISS), which, values) for s in (-1, 1))
        return beams, is_seen, (readings[:, VALUE] - near) * (readings[:, VALUE] - far) < 0

    def fit(self, only: Collection[str] = ()) -> None:
        """Fit all of the unknowns, or `only` some."""
        (readings, ranges), ticks = self._usable(), self.ticks()
        which = readings[:, SENSOR].astype(int)
        slope = self._slope(ranges, which)
        noise = slope * self._usual_noise(ranges, which) * self._noise[which]

        def misses(values: Values) -> Floats:
            expected = self.ranges(readings, self.beams(readings, ticks, values), values)
            return (readings[:, VALUE] - self._reading(expected, which, values)) / noise

        scores = np.abs(self._unknowns.fit(misses, only or [*self.values], which, _OF_A_SENSOR))
        self.is_lost = len(scores) == 0 or bool(np.mean(scores > WILD) > _MOST_WILD)
        if not only:
            self._note_misses(scores, noise / slope, ranges, which)

    def locate(self) -> None:
        """Fit the path alone: first the slips, which may be large, and then its start too."""
        self.fit(("slips",))
        self.fit(("start", "slips"))

    def _note_misses(self, scores: Floats, noise: Floats, ranges: Floats, which: Indices) -> None:
        for number in np.unique(which):
            own = which == number
            self._noise[number] = max(1.48 * np.median(scores[own]) * self._noise[number], 0.5)
            self.misses[number] = 1.48 * np.median(scores[own] * noise[own] / ranges[own])
            self.seen[number] = ranges[own].min(), ranges[own].max()

    def _usable(self) -> tuple[Floats, Floats]:
        """Readings that are in range and of standing walls, and what each should be in metres."""
        readings = self.readings()
        beams = self.beams(readings, self.ticks(), self.values)
        ranges = self.ranges(readings, beams, self.values)
        least, most = self._limits[:, readings[:, SENSOR].astype(int)]
        usable = (ranges > 1.1 * least) & (ranges < 0.85 * most) & np.isfinite(readings[:, VALUE])
        usable &= beams.share_on(self.corridor.standing) > _WHOLE_BEAM
        kept = []
        for number in range(len(self.robot.sensors)):
            rows = np.flatnonzero(usable & (readings[:, SENSOR] == number))
            kept.append(rows[:: len(rows) // _MOST_READINGS + 1])
        rows = np.concatenate(kept)
        return readings[rows], ranges[rows]

    def _reading(self, ranges: Floats, which: Indices, values: Values) -> Floats:
        level, offset, shift, power = (values[name][which] for name in _OF_A_SENSOR[3:])
        nearness = np.maximum(self._middle + shift, 1e-3) / np.maximum(ranges + shift, 1e-3)
        return self._unit[which] * (offset + np.exp(level) * nearness**power)

    def _slope(self, ranges: Floats, which: Indices) -> Floats:
        """Of each curve, in readings a metre."""
        near, far = (self._reading(ranges * k, which, self.values) for k in (0.99, 1.01))
        return np.abs(near - far) / (0.02 * ranges)

    def _usual_noise(self, ranges: Floats, which: Indices) -> Floats:
        """In metres. Light fades into the dark noise, while a distance has a fixed part."""
        faint = 0.04 * ranges * (ranges / self._limits[1, which]) ** 2
        return 0.015 * ranges + np.where(self._mounts[3, which], self.robot.cell / 120, faint)
