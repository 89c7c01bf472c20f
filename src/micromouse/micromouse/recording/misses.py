"""How far the estimate was from the truth, and the robot from its line."""

import numpy as np

from micromouse.contest.failure import wrong_walls
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import WALL
from micromouse.recording.recording import Kind, Recording, Table, sample


def distance(first: Table, second: Table, times: Floats) -> Floats:
    """Between two tables of poses; NaN if either is empty."""
    return np.abs(_place(first, times) - _place(second, times))


def tracking_errors(recording: Recording, times: Floats) -> tuple[Floats, Floats]:
    """How far the estimate was ahead of the reference, and to its left."""
    reference = recording.reference
    miss = _place(recording.estimate, times) - _place(reference, times)
    miss = miss * np.exp(-1j * sample(reference, "yaw", times))
    return miss.real, miss.imag


def figures(recording: Recording) -> dict[str, float | None]:
    """By which to judge a mapper. Those that need the truth are None without it."""
    maze, true_maze = recording.maze_at(), recording.setup.true_maze
    errors = distance(recording.estimate, recording.truth, recording.estimate.t)
    known = bool(np.isfinite(errors).all())
    walls = maze.lattice == WALL
    return {
        "walls": int(walls[1::2, ::2].sum() + walls[::2, 1::2].sum()),
        "wrong_walls": wrong_walls(maze, true_maze) if true_maze else None,
        "hazards": sum(event.kind is Kind.HAZARD for event in recording.events),
        "pose_error_rms_m": round(float(np.sqrt(np.mean(errors**2))), 6) if known else None,
        "pose_error_max_m": round(float(errors.max()), 6) if known else None,
    }


def _place(table: Table, times: Floats) -> np.ndarray:
    return sample(table, "x", times) + 1j * sample(table, "y", times)
