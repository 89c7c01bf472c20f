"""What the text formats share."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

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


def remark_on_numbers(lines: Iterable[tuple[int, str]], size: Iterable[int]) -> None:
    """Numbers beside an unmarked maze may be its start and goal, but in what order is unknown."""
    for index, line in lines:
        numbers = re.findall("[0-9]+", line) if re.fullmatch(r"[0-9\s,;()]+", line) else []
        if len(numbers) > 1 and sorted(numbers) != sorted(map(str, size)):
            remark(f"ignoring the numbers on line {index + 1}; if needed, give --start and --goal")
            return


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
