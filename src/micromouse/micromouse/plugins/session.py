"""What a command sets up round a race that may have users' code in it."""

import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import numpy as np

from micromouse.plugins.watchdog import exit_if_stuck


@contextmanager
def users_code(seed: int = 0) -> Iterator[None]:
    """Its chance repeats with the seed, and what it prints stays out of the command's output."""
    random.seed(seed)
    np.random.seed(seed % 2**32)
    with redirect_stdout(sys.stderr), exit_if_stuck():
        yield
