"""A simulator's true path, written as it is driven."""

import os
from collections.abc import Iterable
from pathlib import Path

from micromouse.motion.trajectory import COLUMNS


class TraceFile:
    def __init__(self, path: str):
        file = Path(os.path.expanduser(path))
        self._file = file.open("w", encoding="utf-8", buffering=1)
        self._file.write(",".join(COLUMNS) + "\n")

    def write(self, time: float, motion: Iterable[float]) -> None:
        """`motion` is x, y, yaw, v and w."""
        self._file.write(",".join(str(float(value)) for value in (time, *motion)) + "\n")

    def close(self) -> None:
        self._file.close()
