"""Speed is earned: the share of each trajectory's speeds that the robot is driven at.

It begins gently, and gains a little with each turn and cell that it drives without strain. At the
first sign of strain it backs off. It gains more slowly from then on. That is how TCP finds what a
network can carry: additive increase, multiplicative decrease. Forces go with the pace's square.
"""

import math

from micromouse.robot.description import Robot

SKID = "the wheels skid: are the tyres and the floor clean?"
_FIRST, _LEAST = 0.75, 0.4
_NOTABLE = 0.95  # below which a person is told
_AIM = 1.06  # which it makes for, so that the last steps are the smallest
_GAIN = 0.075  # of the way there, for each radian that it turns under way and each two cells
_BACK_OFF, _CAUTION = 0.87, 0.15  # factors of the pace, and of the gain
_REACTION = 0.15  # s for which one back-off stands, since the strain takes that to ease
_FORGIVEN = 600.0  # radians and pairs of cells, over which the gain comes back
# Sound tyres slide a little too. Beyond that, each unit of sliding costs so much pace, down to one
# that a floor with 70% of the grip can take.
_SLIDING_MEMORY = 60.0  # radians and pairs of cells
_SOUND_SLIDING, _BY_SLIDING, _LEAST_SLIDING = 0.03, 4.0, 0.86
# Cells of uncertainty that leave room for the full pace: at any moment, and as a rule
_SURE, _USUALLY_SURE = 1 / 22, 1 / 55
_USUAL_PROOF, _LEAST_SURE = 20.0, 0.55  # radians and pairs of cells; the pace
_LEAST_STALLED, _STALL_MEMORY = 0.25, 120.0  # the pace, and s


class Governor:
    def __init__(self, robot: Robot) -> None:
        self._cell, self._tick = robot.cell, 1 / robot.control_rate
        # A command that is held for a time T takes it off its line by about v α T³.
        room = max(robot.margin, robot.cell / 45)
        self._harmless_stall = (room / (robot.speed * robot.yaw_accel)) ** (1 / 3)
        self._gain, self._backed_off_at = _GAIN, -math.inf
        self._usual_uncertainty = 0.0
        self.earned = _FIRST
        self.stall = 0.0  #: s; the longest of late between two commands, beyond a tick
        self.sliding = 0.0  #: the most of late: see `estimate.Wheels`
        self.reason = ""  #: for its last back-off

    def drove(self, seconds: float, v: float, w: float, uncertainty: float) -> None:
        """For so long, at those speeds."""
        if seconds > 2.5 * self._tick:
            self.stall = max(self.stall, seconds - self._tick)
        self.stall *= 1 - min(seconds / _STALL_MEMORY, 1.0)
        if v > 0.05 * self._cell * abs(w):  # a spin proves little
            proof = seconds * (abs(w) + v / self._cell / 2)
            self.earned = min(self.earned + self._gain * proof * (_AIM - self.earned), 1.0)
            self._gain += (_GAIN - self._gain) * proof / _FORGIVEN
            self.sliding *= 1 - min(proof / _SLIDING_MEMORY, 1.0)
            self._usual_uncertainty += (
                (uncertainty - self._usual_uncertainty) * proof / _USUAL_PROOF
            )

    def back_off(self, now: float, reason: str) -> None:
        if not 0 <= now - self._backed_off_at < _REACTION:
            self.earned = max(_BACK_OFF * self.earned, _LEAST)
            self._gain *= _CAUTION
            self._backed_off_at, self.reason = now, reason

    def pace(self, uncertainty: float) -> float:
        """What it has earned, but no more than the grip, the pose and the timing leave room for.

        A vague pose may be put right at any moment, which takes grip.
        """
        vagueness = max(uncertainty / _SURE, self._usual_uncertainty / _USUALLY_SURE) / self._cell
        by_pose = max(vagueness**-0.5, _LEAST_SURE) if vagueness > 1 else 1.0
        by_timing = max(self._harmless_stall / max(self.stall, 1e-9), _LEAST_STALLED)
        return min(self._gripping_pace(), by_pose, by_timing)

    def findings(self) -> dict[str, str]:
        """Why it is held back, by the name of the part."""
        found = {}
        if self.stall > self._harmless_stall / 2:
            found["timing"] = f"the computer or the link stalls for {1e3 * self.stall:.0f} ms"
        pace = self._gripping_pace()
        reason = SKID if pace < self.earned else self.reason
        if reason and pace < _NOTABLE:
            found["pace"] = f"is down to {pace:.0%}: {reason}"
        return found

    def _gripping_pace(self) -> float:
        by_grip = 1 - _BY_SLIDING * (self.sliding - _SOUND_SLIDING)
        return min(self.earned, max(by_grip, _LEAST_SLIDING))
