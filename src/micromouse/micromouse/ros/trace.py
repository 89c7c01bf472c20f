"""A simulator's true path, written as it is driven."""

from collections.abc import Iterable

from micromouse import outputs
from micromouse.resources import user_path
from micromouse.trajectory.trajectory import COLUMNS


class TraceFile:
    def __init__(self, path: str):
        outputs.check((user_path(path), outputs.TRAJECTORY), remedy="choose another name")
        self._file = user_path(path).open("w", encoding="utf-8", buffering=1)
        self._file.write(",".join(COLUMNS) + "\n")

    def write(self, time: float, motion: Iterable[float]) -> None:
        """`motion` is x, y, yaw, v and w."""
        self._file.write(",".join(str(float(value)) for value in (time, *motion)) + "\n")

    def close(self) -> None:
        self._file.close()
