"""The wheels and their encoders: speeds and odometry. Pairs are left, then right."""

import math

from micromouse.robot.description import Robot

SIDES = ("left", "right")
OVERSPEED = 1.5  #: how far past the robot's limits a command may go, to leave room for feedback
FULL_POWER = 255
STOCK_PID = (20, 12, 0, 50)  #: the firmware's own Kp, Kd, Ki and Ko
_RESERVE = 2.5  # times its top speed, that a robot's motors are taken to reach
_TIME_CONSTANT = 0.08  # s
_RESTART_TIME = 0.25  # s; no board restarts in less
_AT_ZERO = 0.01  # m that a wheel may roll between a restart and the first reading
BLOCKED = "the {} wheel is blocked or its encoder is frozen"
BACKWARDS = "the {} encoder counts backwards: swap its two signal wires"

Counts = tuple[int, int]


def directions(robot: Robot) -> Counts:
    """The sign of each wheel's counts when the robot goes forward."""
    return (-1 if robot.board.left_reversed else 1), (-1 if robot.board.right_reversed else 1)


def top_count_rate(robot: Robot) -> float:
    """The most counts a second that any command asks of a wheel."""
    return OVERSPEED * (robot.speed + robot.yaw_rate * robot.track / 2) / robot.count_length


def wrapped(counts: int) -> int:
    """As the firmware's 32-bit counters hold it. A difference wrapped so ignores an overflow."""
    return (counts + 2**31) % 2**32 - 2**31


def limited(power: int) -> int:
    return min(max(power, -FULL_POWER), FULL_POWER)


def free_speed(robot: Robot) -> float:
    """Of a wheel at full power: the description's figure, or else a guess."""
    return robot.no_load_speed if robot.no_load_speed < math.inf else _RESERVE * robot.speed


def time_constant(robot: Robot) -> float:
    """Of the motors with the robot's mass: from the description's figures, or else a guess."""
    return robot.mass * free_speed(robot) / robot.stall_force or _TIME_CONSTANT


def tamed(robot: Robot, v: float, w: float) -> tuple[float, float]:
    """A wild command is slowed, on the same curve."""
    excess = max(abs(v) / robot.speed, abs(w) / robot.yaw_rate, OVERSPEED) / OVERSPEED
    return v / excess, w / excess


def wheel_speeds(robot: Robot, v: float, w: float) -> tuple[float, float]:
    return v - w * robot.track / 2, v + w * robot.track / 2


class Odometer:
    """Dead reckoning that is not fooled by counters that overflow or start again from zero."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._last: Counts | None = None
        self.time = -math.inf
        self.x = self.y = self.yaw = self.v = self.w = 0.0
        self.totals = (0, 0)  #: counts rolled so far
        self.restarts = 0

    @property
    def motion(self) -> tuple[float, float, float, float, float]:
        return self.x, self.y, self.yaw, self.v, self.w

    def update(self, time: float, counts: Counts) -> None:
        """Take in the board's own counters."""
        last, elapsed = self._last or counts, time - self.time
        left, right = wrapped(counts[0] - last[0]), wrapped(counts[1] - last[1])
        if self._restarted(counts, max(abs(left), abs(right)), elapsed):
            self.restarts += 1
            left = right = 0
        self._last = counts
        self.totals = self.totals[0] + left, self.totals[1] + right
        self.roll(time, left, right)

    def roll(self, time: float, left: float, right: float) -> None:
        """Move the pose on by so many counts."""
        length, elapsed, self.time = self._robot.count_length, time - self.time, time
        distance, turn = (left + right) * length / 2, (right - left) * length / self._robot.track
        chord = distance * (math.sin(turn / 2) / (turn / 2) if turn else 1.0)
        self.x += chord * math.cos(self.yaw + turn / 2)
        self.y += chord * math.sin(self.yaw + turn / 2)
        self.yaw += turn
        if elapsed > 0:
            self.v, self.w = distance / elapsed, turn / elapsed

    def misread(self, time: float, counts: Counts) -> bool:
        """Whether the counts have leapt, and too soon for the board to have restarted."""
        last, elapsed = self._last or counts, time - self.time
        step = max(abs(wrapped(new - old)) for new, old in zip(counts, last, strict=True))
        return 0 <= elapsed < _RESTART_TIME and self._restarted(counts, step, elapsed)

    def _restarted(self, counts: Counts, step: int, elapsed: float) -> bool:
        from_zero = max(map(abs, counts))
        if from_zero < min(step, _AT_ZERO / self._robot.count_length) and elapsed > _RESTART_TIME:
            return True
        # The host's clock times a reading only roughly, hence the allowance.
        return step > top_count_rate(self._robot) * (max(elapsed, 0.0) + _RESTART_TIME)
