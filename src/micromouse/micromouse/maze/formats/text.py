"""What the text formats share."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path, PureWindowsPath

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError

_file = ContextVar("file", default="the maze")


class LineError(InputError):
    """A fault on one line of a file. Whoever opened the file adds its name."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"line {index + 1}: {cause}")


@contextmanager
def naming(path: str | Path) -> Iterator[None]:
    """Put a file's name before any `remark`, and before the message of any `InputError`."""
    token = _file.set(str(path))
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    finally:
        _file.reset(token)


def remark(text: str) -> None:
    """Tell the user how a file was read, where they might have meant otherwise."""
    logging.getLogger(__name__).warning("%s: %s", _file.get(), text)


def settle(index: int | None, cause: str, choices: Iterable[str]) -> InputError:
    """The error for a file that could be read in several ways, with how to name one."""
    first, *others = choices
    more = ", ".join(f":{choice}" for choice in others[:8]) + ", ..." * (len(others) > 8)
    cause += f": open it as {_file.get()}:{first}" + f", or with {more}" * bool(others)
    return InputError(cause) if index is None else LineError(index, cause)


def beside(path: Path, name: str) -> Path:
    """The file that `path` calls `name`. The folders in a name may be those of another machine."""
    for candidate in (os.path.expanduser(name), PureWindowsPath(name).name):
        if os.path.isfile(path.parent / candidate):
            return path.parent / candidate
    raise InputError("no such file")


def characters(rows: Sequence[str]) -> NDArray[np.uint8]:
    """Rows of one length as an array of ASCII codes, with `?` for any other character."""
    codes = np.frombuffer("".join(rows).encode("ascii", "replace"), np.uint8)
    return codes.reshape(len(rows), -1)


def among(codes: NDArray[np.uint8], choices: str) -> NDArray[np.bool_]:
    """Which of the `characters` are one of `choices`."""
    table = np.zeros(256, np.bool_)
    table[list(choices.encode())] = True
    return table[codes]


def first(mask: NDArray[np.bool_]) -> tuple[int, int] | None:
    """The row and column of the first true element."""
    return divmod(int(mask.argmax()), mask.shape[1]) if mask.any() else None


def joined(codes: NDArray[np.uint8]) -> str:
    """The inverse of `characters`, as lines of text."""
    return np.pad(codes, ((0, 0), (0, 1)), constant_values=ord("\n")).tobytes().decode()
