"""The controller's plug-in interface: the guard that stands round a user's `Controller`."""

import math
import reprlib
from typing import Any

import numpy as np

from micromouse.control.controller import Preview, Reference
from micromouse.control.follower import Follower
from micromouse.control.tracking import Motion
from micromouse.maze.geometry import Floats, Pose
from micromouse.plugins.guard import BadAnswer
from micromouse.plugins.local import method_of
from micromouse.plugins.plugin import Plugin
from micromouse.plugins.registry import CONTROLLER
from micromouse.robot.description import Robot

_LIMIT = 1.0  # s for one command


class GuardedController:
    """A `Controller` whose answers have been checked. Any fault of the user's raises `Failure`."""

    def __init__(self, choice: Any) -> None:
        self._plugin = Plugin(CONTROLLER, choice, _LIMIT, _Adapter)
        self._table: Floats | None = None  # of the trajectory that its process has

    def renew(self) -> None:
        """For another race: a file is run again, and a class made again."""
        self._plugin.restart()
        self._table = None

    def command(self, reference: Reference, pose: Pose) -> tuple[float, float]:
        if not self._plugin.is_remote:
            return self._plugin.call("command", reference, pose)
        # Pickling a whole reference would take longer than most controllers do.
        *states, table = reference.ahead
        if table is not self._table:
            self._table = table
            self._plugin.call("follow", reference.robot, reference.tick, table)
        plain = tuple(reference), reference.measured, [*map(_as_plain, states)]
        return self._plugin.call("command_plain", *plain, pose)


class _Adapter:
    def __init__(self, found: Any) -> None:
        self._command = method_of(found, "command")
        self._robot: Robot | None = None

    def command(self, reference: Reference, pose: Pose) -> tuple[float, float]:
        return checked_speeds(self._command(reference, pose))

    def follow(self, robot: Robot, tick: float, table: Floats) -> None:
        if robot != self._robot:
            self._robot, self._tick, self._blank = robot, tick, Follower(robot).preview
        self._table = table

    def command_plain(
        self, setpoint: Motion, measured: tuple[float, float], states: list[Any], pose: Pose
    ) -> tuple[float, float]:
        assert self._robot
        reference = Reference(*setpoint)
        reference.robot, reference.tick, reference.measured = self._robot, self._tick, measured
        reference.ahead = Preview._make((*map(_from_plain, states, self._blank), self._table))
        return self.command(reference, pose)


def _as_plain(state: Any) -> Any:
    """Without numba, records are not an array, and are pickled as they are."""
    return state.tobytes() if isinstance(state, np.ndarray) else state


def _from_plain(plain: Any, like: Any) -> Any:
    return np.frombuffer(bytearray(plain), like.dtype) if isinstance(plain, bytes) else plain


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
    return None if CONTROLLER.is_built_in(choice) else GuardedController(choice)
