"""Named, changeable numbers that a kernel can take as one argument.

A record lets kernels say `state.speed`, not `state[3]`. Reading a field from Python is slow, so
kernels return what their callers need each tick.
"""

from functools import cache
from types import SimpleNamespace
from typing import Any

import numpy as np

from micromouse.jit import numba

Record = Any
Records = Any  #: a sequence of records with the same fields


def records(rows: list[dict[str, Any]]) -> Records:
    """A field's type and shape are those of its first value: write 0.0 for a float."""
    if numba is None:
        return [SimpleNamespace(**row) for row in rows]
    layout = [(name, np.asarray(value).dtype, np.shape(value)) for name, value in rows[0].items()]
    return np.array([tuple(row.values()) for row in rows], _record_type(tuple(layout)))


@cache
def _record_type(layout: tuple[tuple[str, np.dtype, tuple[int, ...]], ...]) -> np.dtype:
    """One object for each layout: numba compares two equal ones field by field, on every call."""
    return np.dtype((np.record, np.dtype(list(layout), align=True)))


def record(**fields: Any) -> Record:
    return records([fields])[0]


def boxed(state: Record) -> Records:
    """The same record as a sequence of one, in which Python hands it to a kernel every tick.

    numba takes 2 µs to check the type of a bare record, and 0.1 µs for an array of them.
    """
    return [state] if numba is None else state.base
