"""Noticing from afar that a wheel has stalled, since ros_arduino_bridge does not."""

import math

from micromouse.hardware.wheels import BACKWARDS, BLOCKED, SIDES
from micromouse.robot.description import Robot

_OBEDIENCE = 0.25  # least share of the asked speed at which a wheel is not stalled
_DEAD_TIME = 0.05  # s of no counts, from speed
_STALL_TIME = 0.12  # s otherwise
_COASTING = 0.2  # s for which a wheel may still be stopping, after it was told to
# Cells of asked travel. A speed loop needs some error to overcome friction, and more to turn back.
_TO_START, _TO_REVERSE = 1 / 14, 1 / 9
_FEWEST_COUNTS = 3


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
                self.fault = BACKWARDS.format(self._name)
            else:
                self.fault = BLOCKED.format(self._name)
        elif not rolled:
            self._rate = 0.0
        self._asked = self._rolled = self._waited = 0.0
        return bool(asked and self.fault)
