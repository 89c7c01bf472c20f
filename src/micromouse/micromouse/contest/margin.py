"""How far to keep from the walls, by how far the robot has been seen to stray from its line."""

from collections import deque
from statistics import median

from micromouse.control.supervisor import MotionStatus

_DEVIATIONS = 3.5  # of the position, beyond the tracking error
_RUN_STEP, _BEND_STEP = 1 / 360, 1 / 60  # cells, to which it is rounded so that plans last


class Margin:
    def __init__(self, cell: float) -> None:
        self._cell = cell
        self._errors: deque[float] = deque(maxlen=200)

    def sample(self, motion: MotionStatus) -> None:
        """Call on entering each cell of the search."""
        self._errors.append(_DEVIATIONS * motion.uncertainty + motion.tracking_error)

    def needed(self, on_a_run: bool) -> float:
        step = (_RUN_STEP if on_a_run else _BEND_STEP) * self._cell
        return step * round(median(self._errors or [0.0]) / step)
