"""State that kernels can change: a dataclass, packed as one numpy record.

A record lets kernels say `state.speed`, not `state[3]`, and mypy checks that against the dataclass.
Reading a field from Python is slow, so kernels return what their callers need each tick. And numba
takes 2 µs to check the type of a bare record, but 0.1 µs for an array of them, so Python hands a
kernel a sequence of one: a *box*.
"""

from collections.abc import Callable, Sequence
from dataclasses import is_dataclass
from functools import cache
from itertools import accumulate
from typing import Any, TypeVar, cast, get_type_hints

import numpy as np

from micromouse.jit import numba

State = TypeVar("State")
_SCALARS = {float: np.float64, int: np.int64, bool: np.bool_}


def several(make: Callable[[], State], count: int) -> Callable[[], list[State]]:
    """The factory for a dataclass's field that is a list of so many records."""
    return lambda: [make() for _ in range(count)]


@cache
def _record_type(layout: tuple[Any, ...]) -> np.dtype:
    """One object for each layout: numba compares two equal ones field by field, on every call."""
    names, formats = zip(*layout, strict=True)
    # Each field begins a word: numpy would put an inner record straight after a bool.
    *offsets, size = accumulate((-(-np.dtype(f).itemsize // 8) * 8 for f in formats), initial=0)
    fields: Any = {"names": names, "formats": formats, "offsets": offsets, "itemsize": size}
    return np.dtype((np.record, np.dtype(fields, align=True)))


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
