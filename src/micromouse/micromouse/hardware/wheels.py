"""The wheels and their encoders: speeds, odometry and stalls. Pairs are left, then right."""

import math

from micromouse.robot.description import Robot

SIDES = ("left", "right")
OVERSPEED = 1.5  #: how far past the robot's limits a command may go, to leave room for feedback
FULL_POWER = 255
STOCK_PID = (20, 12, 0, 50)  #: the firmware's own Kp, Kd, Ki and Ko
_RESERVE = 2.5  # times its top speed, that a robot's motors are taken to reach
_RESTART_TIME = 0.25  # s; no board restarts in less
_AT_ZERO = 0.01  # m that a wheel may roll between a restart and the first reading
_OBEDIENCE = 0.25  # least share of the asked speed at which a wheel is not stalled
_DEAD_TIME = 0.05  # s of no counts, from speed
_STALL_TIME = 0.12  # s otherwise
_COASTING = 0.2  # s for which a wheel may still be stopping, after it was told to
# Cells of asked travel. A speed loop needs some error to overcome friction, and more to turn back.
_TO_START, _TO_REVERSE = 1 / 14, 1 / 9
_FEWEST_COUNTS = 3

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


def wheel_speeds(robot: Robot, v: float, w: float) -> tuple[float, float]:
    """A wild command is slowed, on the same curve."""
    excess = max(abs(v) / robot.speed, abs(w) / robot.yaw_rate, OVERSPEED) / OVERSPEED
    return (v - w * robot.track / 2) / excess, (v + w * robot.track / 2) / excess


class Odometer:
    """Dead reckoning that is not fooled by counters that overflow or start again from zero."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._last: Counts | None = None
        self.time = -math.inf
        self.x = self.y = self.yaw = self.v = self.w = 0.0
        self.totals = (0, 0)  #: counts rolled so far
        self.restarts = 0

    def update(self, time: float, counts: Counts) -> None:
        last, elapsed = self._last or counts, time - self.time
        left, right = wrapped(counts[0] - last[0]), wrapped(counts[1] - last[1])
        if self._restarted(counts, max(abs(left), abs(right)), elapsed):
            self.restarts += 1
            left = right = 0
        self._last, self.time = counts, time
        self.totals = self.totals[0] + left, self.totals[1] + right
        length = self._robot.count_length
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


class StallWatch:
    """Notices a wheel that does not count as it is driven.

    The firmware's speed loop answers a dead or backward encoder with full power, so this cannot
    wait for the motion node to find the robot off its line.
    """

    def __init__(self, robot: Robot, side: int) -> None:
        self._name = SIDES[side]
        self._cell = robot.cell / robot.count_length
        self._asked = self._rolled = self._waited = 0.0
        self._brisk = max(robot.speed / 8 / robot.count_length, 2 / robot.board.frame)
        self._rate = 0.0  # counts a second, when it last obeyed
        self._last_rate = self._last_asked = 0.0
        self._one_way = 0.0  # s for which it has been asked to turn the same way
        self.fault = ""  #: stands until the wheel is seen to obey again

    def stalled(self, asked: float, rolled: int, elapsed: float, dead: bool | None = None) -> bool:
        """Takes the counts asked for and rolled in the last `elapsed` seconds.

        A speed loop that knows the motor's power says whether the wheel is `dead`. It may stop
        the wheel on purpose, so only under the firmware's loop is a sudden stop a fault.
        """
        if elapsed <= 0:
            return False
        before, self._last_rate = self._last_rate, rolled / elapsed
        self._one_way = self._one_way + elapsed if asked * self._last_asked > 0 else 0.0
        self._last_asked = asked
        gaining = (rolled / elapsed - before) * asked > 0 and rolled * asked > 0
        if asked and rolled / asked >= _OBEDIENCE:
            # An encoder may die late in a frame, so one slow frame is not the speed that it had.
            self.fault, self._rate = "", max(rolled / elapsed, before, key=lambda r: r * asked)
            # A wheel that is still coasting, when it has been told to slow, may well stop next.
            self._rate = math.copysign(min(abs(self._rate), 3 * abs(asked) / elapsed), self._rate)
        elif gaining:  # slow to start, but on its way
            return False
        elif asked:
            self._asked += asked
            self._rolled += rolled
            self._waited += elapsed
            # From rest a wheel may be slow to start, but no sound one stops dead from speed.
            brisk = min(abs(self._rate), abs(asked) / elapsed) > self._brisk
            sudden = brisk and self._rate * asked > 0 and not rolled and self._one_way > _COASTING
            cells = _TO_REVERSE if self._rate * asked < 0 else _TO_START
            enough = max(cells * self._cell, _FEWEST_COUNTS)
            overdue = self._waited >= _STALL_TIME and abs(self._asked) > enough
            if dead is None:
                dead = sudden and self._waited >= _DEAD_TIME
            if not (dead or overdue):
                return False
            if rolled * asked < 0 and self._rolled * asked < 0:
                self.fault = f"the {self._name} encoder counts backwards: swap its two signal wires"
            else:
                self.fault = f"the {self._name} wheel is blocked or its encoder is frozen"
        elif not rolled:
            self._rate = 0.0
        self._asked = self._rolled = self._waited = 0.0
        return bool(asked and self.fault)
