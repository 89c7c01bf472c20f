"""Wheel speeds to whole counts, and whole counts to odometry. Pairs are left, then right."""

import math

from micromouse.robot.description import Robot

SIDES = ("left", "right")
OVERSPEED = 1.5  #: how far past the robot's limits a command may go, to leave room for feedback
_RESTART_TIME = 0.25  # s; no board restarts in less
_AT_ZERO = 0.01  # m that a wheel may roll between a restart and the first reading
_OBEDIENCE = 0.25  # least share of the asked speed at which a wheel is not stalled
_STALL_TIME = 0.05  # s
_STALL_CELLS = 1 / 9  # of asked travel; a speed loop needs some error to overcome friction

Counts = tuple[int, int]


def count_length(robot: Robot) -> float:
    """Metres of travel in one encoder count."""
    return math.tau * robot.wheel_radius / robot.encoder_counts


def directions(robot: Robot) -> Counts:
    """The sign of each wheel's counts when the robot goes forward."""
    return (-1 if robot.board.left_reversed else 1), (-1 if robot.board.right_reversed else 1)


def top_count_rate(robot: Robot) -> float:
    """The most counts a second that any command asks of a wheel."""
    return OVERSPEED * (robot.speed + robot.yaw_rate * robot.track / 2) / count_length(robot)


def wrapped(counts: int) -> int:
    """As the firmware's 32-bit counters hold it. A difference wrapped so ignores an overflow."""
    return (counts + 2**31) % 2**32 - 2**31


class WheelSpeeds:
    """Rounds speeds to counts a frame, and makes up later what the rounding lost."""

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._owed = [0.0, 0.0]
        self._rounding = [0.0, 0.0]

    def counts(self, v: float, w: float, elapsed: float) -> Counts:
        """`elapsed` is how long the previous counts were in force."""
        robot = self._robot
        excess = max(abs(v) / robot.speed, abs(w) / robot.yaw_rate, OVERSPEED) / OVERSPEED
        frames = min(elapsed / robot.board.frame, 2.0)
        whole = [0, 0]
        for side, speed in enumerate((v - w * robot.track / 2, v + w * robot.track / 2)):
            wanted = speed / excess * robot.board.frame / count_length(robot)
            owed = self._owed[side] + self._rounding[side] * frames
            self._owed[side] = min(max(owed, -1.0), 1.0) if wanted else 0.0
            whole[side] = round(wanted + self._owed[side])
            self._rounding[side] = wanted - whole[side]
        return whole[0], whole[1]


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
        length = count_length(self._robot)
        distance, turn = (left + right) * length / 2, (right - left) * length / self._robot.track
        chord = distance * (math.sin(turn / 2) / (turn / 2) if turn else 1.0)
        self.x += chord * math.cos(self.yaw + turn / 2)
        self.y += chord * math.sin(self.yaw + turn / 2)
        self.yaw += turn
        if elapsed > 0:
            self.v, self.w = distance / elapsed, turn / elapsed

    def _restarted(self, counts: Counts, step: int, elapsed: float) -> bool:
        from_zero = max(map(abs, counts))
        if from_zero < min(step, _AT_ZERO / count_length(self._robot)) and elapsed > _RESTART_TIME:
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
        self._enough = max(_STALL_CELLS * robot.cell / count_length(robot), 4)
        self._asked = self._rolled = self._waited = 0.0
        self._brisk = max(robot.speed / 4 / count_length(robot), 2 / robot.board.frame)
        self._rate = 0.0  # counts a second, when it last obeyed
        self.fault = ""  #: stands until the wheel is seen to obey again

    def stalled(self, asked: float, rolled: int, elapsed: float) -> bool:
        """Takes the counts asked for and rolled in the last `elapsed` seconds."""
        if elapsed <= 0:
            return False
        if asked and rolled / asked >= _OBEDIENCE:
            self.fault, self._rate = "", rolled / elapsed
        elif asked:
            self._asked += asked
            self._rolled += rolled
            self._waited += elapsed
            # From rest a wheel may be slow to start, but no sound one stops dead from speed.
            brisk = min(abs(self._rate), abs(asked) / elapsed) > self._brisk
            dead = brisk and self._rate * asked > 0 and not rolled
            if self._waited < _STALL_TIME or not (dead or abs(self._asked) > self._enough):
                return False
            if self._rolled / self._asked < -_OBEDIENCE:
                self.fault = f"the {self._name} encoder counts backwards: swap its two signal wires"
            else:
                self.fault = f"the {self._name} wheel is blocked or its encoder is frozen"
        else:
            self._rate = 0.0
        self._asked = self._rolled = self._waited = 0.0
        return bool(asked and self.fault)
