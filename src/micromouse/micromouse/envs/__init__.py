"""Gymnasium environments. Importing this registers `micromouse/Cells-v0` and `Wheels-v0`."""

try:
    import gymnasium
except ImportError as error:
    raise ImportError(
        "micromouse.envs needs Gymnasium: in a clone, pip install '.[gym]'"
    ) from error

from micromouse.envs.cells import CellsEnv
from micromouse.envs.entries import CellsEntry, WheelsEntry
from micromouse.envs.wheels import WheelsEnv

__all__ = ["CellsEntry", "CellsEnv", "WheelsEntry", "WheelsEnv"]

gymnasium.register("micromouse/Cells-v0", "micromouse.envs:CellsEnv")
gymnasium.register("micromouse/Wheels-v0", "micromouse.envs:WheelsEnv")
