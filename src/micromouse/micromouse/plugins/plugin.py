"""A user's code for one race, behind an adapter that calls it and checks what it answers."""

from collections.abc import Callable
from typing import Any

from micromouse.faults import Failure
from micromouse.plugins.guard import Guard
from micromouse.plugins.registry import PluginPoint, is_class


class Plugin:
    def __init__(
        self,
        point: PluginPoint,
        choice: Any,
        limit: float,
        adapter: Callable[..., Any],
        *given: Any,
    ) -> None:
        """Load the code, and make `adapter(code, *given)`. A call may take `limit` seconds.

        Code that cannot be loaded raises `InputError`. A constructor's failure is kept for the
        first call, where it fails the race like any other.
        """
        who = f"the {point.kind}"
        self._guard, self._failure = Guard(who, limit), None
        found = point.find(choice)
        try:
            self._adapter = Guard(who).call(adapter, found, *given)
        except Failure as failure:
            self._failure = failure

    def call(self, method: str, *arguments: Any) -> Any:
        """That method of the adapter. Any fault of the user's raises `Failure`."""
        if self._failure:
            raise self._failure
        return self._guard.call(getattr(self._adapter, method), *arguments)


def method_of(found: Any, name: str) -> Callable[..., Any]:
    """That method of an object, or of a new one of a class, or a plain function in its place."""
    made = found() if is_class(found) else found
    return getattr(made, name, made)
