"""Speed is earned: the share of each trajectory's speeds that the robot is driven at.

It begins gently, and gains a little with each turn and cell that it drives without strain. At the
first sign of strain it backs off. From there it only creeps up, since floors and batteries seldom
get better. That is how TCP finds what a network can carry: a quick start, a multiplicative decrease
and an additive increase. Forces go with the pace's square.
"""

import math

from micromouse.robot.description import Robot

_FIRST, _LEAST = 0.75, 0.4
_AIM = 1.06  # which it makes for, so that the last steps are the smallest
_GAIN = 0.075  # of the way there, for each radian that it turns under way and each two cells
_BACK_OFF = 0.87  # of the pace, which is three quarters of the force
_REACTION = 0.15  # s for which one back-off stands, since the strain takes that to ease
_CREEP = 0.0001  # of pace that comes back after that, for the same driving
# Cells of uncertainty that leave room for the full pace: at any moment, and as a rule
_SURE, _USUALLY_SURE = 1 / 22, 1 / 55
_USUAL_PROOF, _LEAST_SURE = 20.0, 0.55  # radians and pairs of cells; the pace
_HARMLESS_TURN = 0.12  # rad by which a command that is held through a stall may turn it wrong
_LEAST_STALLED, _STALL_MEMORY = 0.25, 120.0  # the pace, and s


class Governor:
    def __init__(self, robot: Robot) -> None:
        self._cell, self._tick = robot.cell, 1 / robot.control_rate
        self._harmless_stall = math.sqrt(2 * _HARMLESS_TURN / robot.yaw_accel)
        self._backed_off_at = -math.inf
        self._usual_uncertainty = 0.0
        self.earned = _FIRST
        self.stall = 0.0  #: s; the longest of late between two commands, beyond a tick
        self.reason = ""  #: for its last back-off

    def drove(self, seconds: float, v: float, w: float, uncertainty: float) -> None:
        """For so long, at those speeds."""
        if seconds > 2.5 * self._tick:
            self.stall = max(self.stall, seconds - self._tick)
        self.stall *= 1 - min(seconds / _STALL_MEMORY, 1.0)
        if v > 0.05 * self._cell * abs(w):  # a spin proves little
            proof = seconds * (abs(w) + v / self._cell / 2)
            gain = _CREEP if self.reason else _GAIN * (_AIM - self.earned)
            self.earned = min(self.earned + gain * proof, 1.0)
            self._usual_uncertainty += (
                (uncertainty - self._usual_uncertainty) * proof / _USUAL_PROOF
            )

    def back_off(self, now: float, reason: str) -> None:
        if not 0 <= now - self._backed_off_at < _REACTION:
            self.earned = max(_BACK_OFF * self.earned, _LEAST)
            self._backed_off_at, self.reason = now, reason

    def pace(self, uncertainty: float) -> float:
        """What it has earned, but no more than a vague pose or a stalling computer leaves room for.

        A vague pose may be put right at any moment, which takes grip.
        """
        vagueness = max(uncertainty / _SURE, self._usual_uncertainty / _USUALLY_SURE) / self._cell
        by_pose = max(vagueness**-0.5, _LEAST_SURE) if vagueness > 1 else 1.0
        by_timing = max(self._harmless_stall / max(self.stall, 1e-9), _LEAST_STALLED)
        return min(self.earned, by_pose, by_timing)

    def findings(self) -> dict[str, str]:
        """Why it is held back, by the name of the part."""
        found = {}
        if self.stall > self._harmless_stall / 2:
            found["timing"] = f"the computer or the link stalls for {1e3 * self.stall:.0f} ms"
        if self.reason and self.earned < 0.98:
            found["pace"] = f"is down to {self.earned:.0%}: {self.reason}"
        return found
