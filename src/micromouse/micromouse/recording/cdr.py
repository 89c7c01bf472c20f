"""Many ROS messages at once, to and from columns of numbers.

rosbags knows each type's fields, and encodes or decodes one message. Here, one message that it has
encoded is copied for a whole batch and only the fields that vary are filled in. A field is named
by its path, such as `pose.position.x`, `pose.covariance.35` or `transforms.0.header.stamp.sec`.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from micromouse.recording.extra import interfaces
from micromouse.recording.mcap import Patch

Types = Any  #: a rosbags type store
Places = NDArray[np.int64]
_PREAMBLE = 4  # bytes before the first field, which give the byte order
_NUMPY_NAMES = {"byte": "uint8", "char": "uint8", "octet": "uint8"}
_BASE, _NAME, _ARRAY = (interfaces.Nodetype[name] for name in ("BASE", "NAME", "ARRAY"))


def encode(types: Types, name: str, values: dict[str, Any]) -> NDArray[np.uint8]:
    """One message, from nested dicts and lists. Fields that are left out are zero or empty."""
    return np.frombuffer(types.serialize_cdr(_build(types, (_NAME, name), values), name), np.uint8)


class Template:
    """A message to copy. The `values` that it starts with fix the length of every sequence."""

    def __init__(self, types: Types, name: str, values: dict[str, Any]) -> None:
        self.message = encode(types, name, values)
        self._fields = dict(_Cursor(types, self.message, np.zeros(1, np.int64)).fields(name))

    def patches(self, columns: dict[str, Any]) -> list[Patch]:
        """What to write over copies of the message. A field that is an array takes rows."""
        patches = []
        for path, values in columns.items():
            kind, places = _find(self._fields, path)
            patches.append(Patch(places.item(), np.asarray(values, kind)))
        return patches


def read_columns(
    types: Types, name: str, data: bytes, starts: Places, paths: tuple[str, ...]
) -> list[NDArray]:
    """Those fields of each of the messages that begin at `starts`.

    None may lie beyond a sequence of strings or messages, unless it is equally long in all.
    """
    raw = np.frombuffer(data, np.uint8)
    if (raw[starts + 1] != 1).any():
        raise ValueError("a message is not in little-endian CDR")
    fields, wanted = {}, {re.sub(r"\.\d+$", "", path) for path in paths}
    for path, field in _Cursor(types, raw, starts).fields(name):
        fields[path] = field
        if wanted <= fields.keys():
            break
    return [_gather(raw, *_find(fields, path)) for path in paths]


class _Cursor:
    """Walks through many messages of one type in step. Strings make their fields' places differ."""

    def __init__(self, types: Types, raw: NDArray[np.uint8], starts: Places) -> None:
        self._types, self._raw = types, raw
        self._origins = starts + _PREAMBLE
        self._offsets = np.zeros_like(starts)

    def fields(self, name: str) -> Iterator[tuple[str, tuple[np.dtype, Places]]]:
        """The kind and the places of each number, or of the first in each array of them."""
        return ((path[1:], (kind, at)) for path, kind, at in self._walk("", (_NAME, name)))

    def _walk(self, path: str, field: Any) -> Iterator[tuple[str, np.dtype, Places]]:
        form, detail = field
        if form == _NAME:
            for name, part in self._types.fielddefs[detail][1]:
                yield from self._walk(f"{path}.{name}", part)
        elif form != _BASE:
            item, count = detail[0], detail[1] if form == _ARRAY else self._length()
            if (kind := _number_kind(item)) is not None:
                yield path, kind, self._take(kind, count)
            else:
                for i in range(np.ravel(count)[0]):
                    yield from self._walk(f"{path}.{i}", item)
        elif (kind := _number_kind(field)) is not None:
            yield path, kind, self._take(kind, 1)
        else:
            self._take(np.dtype(np.uint8), self._length())  # a string

    def _length(self) -> Places:
        kind = np.dtype("<u4")
        return _gather(self._raw, kind, self._take(kind, 1)).astype(np.int64)

    def _take(self, kind: np.dtype, count: Places | int) -> Places:
        """Pass over some numbers, and return where they began: at a multiple of their size."""
        begin = self._offsets + (-self._offsets % kind.itemsize) * (count > 0)
        self._offsets = begin + count * kind.itemsize
        return self._origins + begin


@cache
def _number_kind(field: Any) -> np.dtype | None:
    form, detail = field
    if form != _BASE or detail[0] == "string":
        return None
    return np.dtype(_NUMPY_NAMES.get(detail[0], detail[0])).newbyteorder("<")


def _find(fields: dict[str, tuple[np.dtype, Places]], path: str) -> tuple[np.dtype, Places]:
    array, _, index = path.rpartition(".")
    if not index.isdecimal():
        return fields[path]
    kind, places = fields[array]
    return kind, places + int(index) * kind.itemsize


def _gather(raw: NDArray[np.uint8], kind: np.dtype, places: Places) -> NDArray:
    every_byte = np.ndarray(len(raw) - kind.itemsize + 1, kind, raw.data, strides=1)
    return every_byte[places]


def _build(types: Types, field: Any, value: Any) -> Any:
    form, detail = field
    if form == _NAME:
        parts, given = dict(types.fielddefs[detail][1]), value or {}
        assert given.keys() <= parts.keys(), f"{detail} lacks {given.keys() - parts.keys()}"
        return types.types[detail](*[_build(types, parts[name], given.get(name)) for name in parts])
    if form == _BASE:
        return ("" if detail[0] == "string" else 0) if value is None else value
    item, count = detail
    values = [0] * (count if form == _ARRAY else 0) if value is None else value
    if (kind := _number_kind(item)) is not None:
        return np.asarray(values, kind).ravel()
    return [_build(types, item, part) for part in values]
