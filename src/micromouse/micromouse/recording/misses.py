"""How far the estimate was from the truth, and the robot from its line."""

import math
from dataclasses import replace

import numpy as np

from micromouse.contest.failure import CONTACT, wrong_walls
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import WALL
from micromouse.recording.block import Table, table_of
from micromouse.recording.recording import EventKind, Recording, sample


def at_impact(recording: Recording) -> Recording:
    """The recording with its tick of contact as `failure` has it: before the wheels spun on."""
    failure = recording.failure
    if not failure or failure.cause != CONTACT:
        return recording

    def mended(table: Table, pose: tuple[float, ...] | None, **more: float) -> Table:
        time, names = failure.time_s, table.dtype.names
        given = dict(zip(("x", "y", "yaw"), pose or [math.nan] * 3, strict=True), t=time, **more)
        row = table_of(**{n: np.atleast_1d(given.get(n, sample(table, n, time))) for n in names})
        parts = table[table.t < time - 1e-6], row, table[table.t > time + 1e-6]
        return np.concatenate(parts).view(np.recarray)

    return replace(
        recording,
        truth=mended(recording.truth, failure.truth, v=failure.speed_m_s),
        estimate=mended(recording.estimate, failure.estimate),
        reference=mended(recording.reference, failure.reference),
    )


def distance(first: Table, second: Table, times: Floats) -> Floats:
    """Between two tables of poses; NaN if either is empty."""
    return np.abs(_place(first, times) - _place(second, times))


def heading_error(first: Table, second: Table, times: Floats) -> Floats:
    """How far the first was turned to the left of the second."""
    return np.angle(np.exp(1j * (sample(first, "yaw", times) - sample(second, "yaw", times))))


def tracking_errors(recording: Recording, times: Floats) -> tuple[Floats, Floats]:
    """How far the estimate was ahead of the reference, and to its left."""
    reference = recording.reference
    miss = _place(recording.estimate, times) - _place(reference, times)
    miss = miss * np.exp(-1j * sample(reference, "yaw", times))
    return miss.real, miss.imag


def figures(recording: Recording) -> dict[str, float | None]:
    """A mapper's errors and hazards, up to any contact. Those that need the truth may be None."""
    maze, true_maze, shown = recording.maze_at(), recording.setup.true_maze, at_impact(recording)
    end = min((e.time for e in recording.events if e.kind is EventKind.CONTACT), default=math.inf)
    errors = distance(shown.estimate, shown.truth, shown.estimate.t[shown.estimate.t < end + 1e-6])
    known = bool(len(errors) and np.isfinite(errors).all())
    walls = maze.lattice == WALL
    return {
        "walls": int(walls[1::2, ::2].sum() + walls[::2, 1::2].sum()),
        "wrong_walls": wrong_walls(maze, true_maze) if true_maze else None,
        "hazards": sum(event.kind is EventKind.HAZARD for event in recording.events),
        "pose_error_rms_m": round(float(np.sqrt(np.mean(errors**2))), 6) if known else None,
        "pose_error_max_m": round(float(errors.max()), 6) if known else None,
    }


def _place(table: Table, times: Floats) -> np.ndarray:
    return sample(table, "x", times) + 1j * sample(table, "y", times)
