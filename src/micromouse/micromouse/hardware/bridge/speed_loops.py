"""Two ways to make the wheels keep a speed: the firmware's loop, or one on this computer.

The firmware's works in whole counts a frame. That suits fine encoders, but with 48 counts a turn
one count a frame is 10 cm/s, and the stock gains ignore an error of two.
"""

import math

import numpy as np

from micromouse.hardware.wheels import FULL_POWER, STOCK_PID, Counts, free_speed, limited
from micromouse.robot.description import Robot, SpeedLoop

Speeds = tuple[float, float]  #: of the left and right wheels' rims

_STIFF_ENOUGH = 8000  # units of power for each metre that a wheel falls behind
_FINE_ENOUGH = 40  # counts a frame at top speed
_SHOVE = 8  # the most power that is added in a frame to start a wheel
_CATCH_UP = 0.25  # s in which the host's loop makes up lost travel
_MOST_BEHIND = 0.1  # cells; more than this is not made up
_MOTOR_TIME = 0.08  # s; the time constant that the host's loop expects of a motor
_TEST_POWER = 110  # frees a wheel that sticks, and is not too much for one whose encoder is dead
_SLOWEST = 0.12  # share of its free speed, that even a poor motor makes on that power
_TO_GATHER_SPEED = 0.05  # s
_STICTION = 1.5  # times its running friction, that may hold a sound wheel still
_LATE = 0.0005  # m past a whole count, at which the count is overdue
_CRAWL = 0.002  # m/s, below which it eases off its push against friction


def speed_loop(robot: Robot) -> "FirmwareLoop | HostLoop":
    """The description's choice, or else the firmware's loop wherever it is good enough."""
    kp, _, _, ko = robot.board.pid or STOCK_PID
    stiff = kp / ko / robot.count_length >= _STIFF_ENOUGH
    fine = robot.speed * robot.board.frame / robot.count_length >= _FINE_ENOUGH
    suited = SpeedLoop.FIRMWARE if stiff and fine else SpeedLoop.HOST
    on_board = (robot.board.speed_loop or suited) is SpeedLoop.FIRMWARE
    return FirmwareLoop(robot) if on_board else HostLoop(robot)


class FirmwareLoop:
    """Rounds speeds to counts a frame, and makes up later what the rounding lost.

    The firmware raises the power by a little each frame, so a motor that needs much of it to
    start would start late. A wheel that stands still is therefore asked for all that it has missed.
    """

    command = "m"
    dead = None, None  #: it cannot tell, since it does not know the power

    def __init__(self, robot: Robot) -> None:
        self._frame, self._length = robot.board.frame, robot.count_length
        kp, _, _, ko = robot.board.pid or STOCK_PID
        self._most = _SHOVE * ko / max(kp, ko / 10)
        self.reset()

    def reset(self) -> None:
        self._sent_at = -math.inf
        self._wanted, self._missed = [0.0, 0.0], [0.0, 0.0]
        self._owed, self._rounding = [0.0, 0.0], [0.0, 0.0]
        self.asked: Speeds = (0.0, 0.0)  #: in counts a second

    def arguments(self, now: float, speeds: Speeds) -> Counts:
        """Of the command that is sent now."""
        frames, self._sent_at = min((now - self._sent_at) / self._frame, 2.0), now
        whole = [0, 0]
        for side, speed in enumerate(speeds):
            self._wanted[side] = wanted = speed * self._frame / self._length
            if wanted * self._missed[side] > 0:
                wanted += self._missed[side]
            owed = self._owed[side] + self._rounding[side] * frames
            self._owed[side] = min(max(owed, -1.0), 1.0) if wanted else 0.0
            whole[side] = round(wanted + self._owed[side])
            self._rounding[side] = wanted - whole[side]
        self.asked = whole[0] / self._frame, whole[1] / self._frame
        return whole[0], whole[1]

    def observe(self, now: float, rolled: Counts, elapsed: float) -> None:
        """Takes the counts of the last `elapsed` seconds."""
        for side, wanted in enumerate(self._wanted):
            standing = not rolled[side] and wanted * self._missed[side] >= 0 and wanted
            missed = self._missed[side] + wanted * elapsed / self._frame if standing else 0.0
            self._missed[side] = min(max(missed, -self._most), self._most)


class HostLoop:
    """Sets each motor's power itself, and learns as it goes how much the motor needs."""

    command = "o"

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self.reset()

    @property
    def dead(self) -> tuple[bool, bool]:
        """Whether each wheel has had power enough to give a count, and has given none."""
        return self._wheels[0].encoder.is_dead, self._wheels[1].encoder.is_dead

    def reset(self) -> None:
        self._wheels = _Wheel(self._robot), _Wheel(self._robot)
        self.asked: Speeds = (0.0, 0.0)  #: in counts a second

    def arguments(self, now: float, speeds: Speeds) -> Counts:
        left, right = (
            wheel.drive(now, speed, resting=not any(speeds))
            for wheel, speed in zip(self._wheels, speeds, strict=True)
        )
        self.asked = speeds[0] / self._robot.count_length, speeds[1] / self._robot.count_length
        return left, right

    def observe(self, now: float, rolled: Counts, elapsed: float) -> None:
        for wheel, counts in zip(self._wheels, rolled, strict=True):
            wheel.observe(now, counts, elapsed)


class _Wheel:
    """A Kalman filter that knows where a wheel is between two counts, and a controller on top.

    The wheel's speed settles at gain * power - friction * direction. The state is its travel
    from the middle of the present count, its speed, that gain and that friction.
    """

    def __init__(self, robot: Robot) -> None:
        self._length, self._most_behind = robot.count_length, _MOST_BEHIND * robot.cell
        self._longest = 4 * robot.board.frame
        top = free_speed(robot)
        self._guess = gain = 1.2 * top / FULL_POWER
        self._state = np.array([0.0, 0.0, gain, 0.1 * top])
        self._covariance = np.diag([self._length**2 / 12, 0.0, (gain / 2) ** 2, (0.15 * top) ** 2])
        self._wander = np.diag([0.0, 0.1 * top, 0.02 * gain, 0.02 * top]) ** 2  # in a second
        self._time = -math.inf
        self._speed = self._goal = self._direction = 0.0  # wanted
        self._power = 0
        self.encoder = _EncoderTest(robot, *self._state[2:].tolist())

    def drive(self, now: float, speed: float, resting: bool) -> int:
        """The power that keeps it to `speed`, and makes up the travel that it has lost."""
        self._predict(now)
        travel, actual, gain, friction = self._state.tolist()
        behind = min(max(self._goal - travel, -self._most_behind), self._most_behind)
        self._speed, self._goal = speed, travel + (0.0 if resting else behind)
        wanted = speed + behind / _CATCH_UP
        self._direction = 0.0 if resting else min(max(wanted / _CRAWL, -1.0), 1.0)
        power = (2 * wanted - actual + friction * self._direction) / gain
        self._power = 0 if resting else self.encoder.power(limited(round(power)))
        return self._power

    def observe(self, now: float, counts: int, elapsed: float) -> None:
        self._predict(now)
        self._state[0] -= counts * self._length
        self._goal -= counts * self._length
        travel, speed, *_ = self._state.tolist()
        half = self._length / 2
        if counts:  # it crossed into this count since the last look, and cannot be far in
            span = min(abs(speed) * elapsed, self._length) if abs(counts) == 1 else self._length
            measured, variance = math.copysign(half - span / 2, -counts), span**2 / 12
        elif abs(travel) > half:  # it should have left this count by now
            measured, variance = math.copysign(half, travel), (speed * elapsed) ** 2
        else:
            return
        spread = self._covariance[0]
        weight = spread / (spread[0] + variance + (self._length / 10) ** 2)
        self._state += weight * (measured - travel)
        self._covariance = self._covariance - np.outer(weight, spread)
        self._state[2] = min(max(self._state[2], self._guess / 4), self._guess * 6)
        self._state[3] = max(self._state[3], 0.0)
        if counts:
            self.encoder.counted(*self._state[2:].tolist())

    def _predict(self, now: float) -> None:
        dt, self._time = min(max(now - self._time, 0.0), self._longest), now
        share = 1 - math.exp(-dt / _MOTOR_TIME)  # of the way to the settled speed
        coast = _MOTOR_TIME * share
        settled = np.array([0.0, 0.0, self._power, -self._direction])
        step = np.eye(4)
        step[0] += (0.0, coast, 0.0, 0.0) + (dt - coast) * settled
        step[1] += (0.0, -share, 0.0, 0.0) + share * settled
        self._state = step @ self._state
        self._covariance = step @ self._covariance @ step.T + self._wander * dt * bool(self._power)
        self._goal += self._speed * dt
        self.encoder.drive(self._power, dt, share)


class _EncoderTest:
    """Tells a wheel that sticks from one whose encoder is dead, before that one has rolled far.

    Neither counts, so the filter would raise the power slowly while the second ran away. Once a
    count is overdue, a short, hard push frees the first and shows up the second.
    """

    def __init__(self, robot: Robot, gain: float, friction: float) -> None:
        self._overdue = robot.count_length + _LATE
        to_a_count = robot.count_length / (_SLOWEST * free_speed(robot))
        self._timeout = _TO_GATHER_SPEED + max(to_a_count, _TO_GATHER_SPEED)
        self.counted(gain, friction)

    @property
    def is_dead(self) -> bool:
        return self._pushed > self._timeout

    def counted(self, gain: float, friction: float) -> None:
        """Begin afresh, with the motor as the filter knows it now."""
        self._gain, self._friction = gain, friction
        self._travel = self._speed = 0.0  # that such a motor would have made since
        self._pushed = 0.0  # s on the test's power, or more

    def power(self, wanted: int) -> int:
        is_overdue = abs(self._travel) > self._overdue and self._travel * wanted > 0
        return round(math.copysign(_TEST_POWER, wanted)) if is_overdue else wanted

    def drive(self, power: int, dt: float, share: float) -> None:
        """In `dt`, a motor goes `share` of the way to its settled speed."""
        drive = self._gain * abs(power)
        settled = drive - self._friction if drive > _STICTION * self._friction else 0.0
        self._speed += share * (math.copysign(settled, power) - self._speed)
        self._travel += self._speed * dt
        self._pushed += dt if abs(power) >= _TEST_POWER else 0.0
