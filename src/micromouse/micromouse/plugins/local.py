"""A user's code, loaded in this process."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any, NamedTuple

from micromouse.faults import Failure
from micromouse.plugins.guard import Guard
from micromouse.plugins.registry import PLUGIN_POINTS, is_class


class Recipe(NamedTuple):
    """What it takes to set a plug-in up, in any process."""

    kind: str
    choice: Any  #: a name, or the class, object or function itself
    limit: float | None  #: s for one call; None if the adapter keeps time itself
    #: Made as `adapter(code, *given)`. Its methods call the code, and check what it answers.
    adapter: Callable[..., Any]
    given: tuple[Any, ...]

    def load(self) -> Any:
        """The user's class, object or function, or `InputError`."""
        (point,) = (point for point in PLUGIN_POINTS if point.kind == self.kind)
        return point.find(self.choice)


class LocalPlugin:
    def __init__(self, recipe: Recipe, found: Any) -> None:
        """A constructor's failure is kept for the first call, where it fails the race."""
        who = f"the {recipe.kind}"
        self._guard = None if recipe.limit is None else Guard(who, recipe.limit)
        self._failure: Failure | None = None
        try:
            self._adapter = Guard(who).call(recipe.adapter, found, *recipe.given)
        except Failure as failure:
            self._failure = failure

    def call(self, method: str, *arguments: Any) -> Any:
        if self._failure:
            raise self._failure
        function = getattr(self._adapter, method)
        return self._guard.call(function, *arguments) if self._guard else function(*arguments)

    def close(self) -> None:
        """There is no process to end."""


@contextmanager
def users_code(seed: int = 0) -> Iterator[None]:
    """Seed the random numbers, and keep what it prints out of a command's own output."""
    import numpy as np  # slow, and the launcher has to answer first

    random.seed(seed)
    np.random.seed(seed % 2**32)
    with redirect_stdout(sys.stderr):
        yield


def method_of(found: Any, name: str) -> Callable[..., Any]:
    """That method of an object, or of a new one of a class, or a plain function in its place."""
    made = found() if is_class(found) else found
    return getattr(made, name, made)
