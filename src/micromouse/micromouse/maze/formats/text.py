"""What the text formats share."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError


class LineError(InputError):
    """A fault on one line of a file. Whoever opened the file adds its name."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(f"line {index + 1}: {cause}")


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
