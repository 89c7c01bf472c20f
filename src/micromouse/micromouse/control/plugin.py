"""The controller's plug-in interface: the guard that stands round a user's `Controller`."""

import math
import reprlib
from typing import Any

from micromouse.control.controller import Reference
from micromouse.maze.geometry import Pose
from micromouse.plugins.guard import BadAnswer, Guard
from micromouse.plugins.registry import CONTROLLER

_LIMIT = 1.0  # s for one command


class GuardedController:
    """A `Controller` whose answers have been checked. Any fault of the user's raises `Failure`."""

    def __init__(self, found: Any) -> None:
        self._found, self._guard = found, Guard("the controller", _LIMIT)
        self.renew()

    def renew(self) -> None:
        """For another race: a class is made again."""
        self._command = self._guard.method(self._found, "command")

    def command(self, reference: Reference, pose: Pose) -> tuple[float, float]:
        return self._guard.call(self._ask, reference, pose)

    def _ask(self, reference: Reference, pose: Pose) -> tuple[float, float]:
        return checked_speeds(self._command(reference, pose))


def checked_speeds(answer: Any) -> tuple[float, float]:
    try:
        v, w = answer
        if math.isfinite(v) and math.isfinite(w):
            return float(v), float(w)
    except (TypeError, ValueError):
        raise BadAnswer(f"returned {reprlib.repr(answer)}, and not (v, w)") from None
    raise BadAnswer(f"returned a NaN or an infinity: ({v:g}, {w:g})")


def own_controller(choice: Any) -> GuardedController | None:
    """None for the bundled one, which the follower has anyway, to brake with."""
    return None if CONTROLLER.is_built_in(choice) else GuardedController(CONTROLLER.find(choice))
