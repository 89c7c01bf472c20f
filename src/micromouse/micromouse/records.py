"""Named, changeable numbers that a kernel can take as one argument.

A record lets kernels say `state.speed`, not `state[3]`. Reading a field from Python is slow, so
kernels return what their callers need each tick.
"""

from collections.abc import Sequence
from dataclasses import is_dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any, TypeVar, cast, get_type_hints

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
def _record_type(layout: tuple[Any, ...]) -> np.dtype:
    """One object for each layout: numba compares two equal ones field by field, on every call."""
    return np.dtype((np.record, np.dtype(list(layout), align=True)))


def record(**fields: Any) -> Record:
    return records([fields])[0]


def boxed(state: Record) -> Records:
    """The same record as a sequence of one, in which Python hands it to a kernel every tick.

    numba takes 2 µs to check the type of a bare record, and 0.1 µs for an array of them.
    """
    return [state] if numba is None else state.base


State = TypeVar("State")
_SCALARS = {float: np.float64, int: np.int64, bool: np.bool_}


def pack(state: State) -> State:
    """A dataclass's twin, with the same fields, in the form that kernels take and may change."""
    return pack_all([state])[0]


def pack_all(states: list[State]) -> Sequence[State]:
    if numba is None:
        return states
    return cast(Sequence[State], np.array(list(map(_values, states)), _layout(states[0])))


def _fields(state: Any) -> dict[str, Any]:
    """Each field's annotation, of a dataclass or a named tuple. Other values have none."""
    kind: type = type(state)
    return _annotations(kind)


@cache
def _annotations(kind: type) -> dict[str, Any]:
    return get_type_hints(kind) if is_dataclass(kind) or hasattr(kind, "_fields") else {}


def _values(state: Any) -> Any:
    if isinstance(state, list):
        return list(map(_values, state))
    return tuple(_values(getattr(state, name)) for name in _fields(state)) or state


def _layout(state: Any) -> np.dtype:
    if isinstance(state, list):
        return np.dtype((_layout(state[0]), len(state)))
    if isinstance(state, np.ndarray):
        return np.dtype((state.dtype, state.shape))
    return _record_type(
        tuple(
            (name, _SCALARS.get(kind) or _layout(getattr(state, name)))
            for name, kind in _fields(state).items()
        )
    )
