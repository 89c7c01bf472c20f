"""A user's code for one race: in a process of its own if it was named, and else in this one."""

from collections.abc import Callable
from typing import Any

from micromouse.errors import InputError
from micromouse.faults import Cause, Failure, Fault
from micromouse.plugins.local import LocalPlugin, Recipe
from micromouse.plugins.registry import PluginPoint
from micromouse.plugins.remote import RemotePlugin


class Plugin:
    #: `call(method, *arguments)` of the adapter. Any fault of the user's raises `Failure`.
    call: Callable[..., Any]

    def __init__(
        self,
        point: PluginPoint,
        choice: Any,
        limit: float | None,
        adapter: Callable[..., Any],
        *given: Any,
    ) -> None:
        """The arguments are those of a `Recipe`. Code that cannot be loaded raises `InputError`."""
        self.is_remote = isinstance(choice, str)  #: so that what is passed to it is pickled
        if self.is_remote:
            point.locate(choice)  # a mistyped name need not wait for a process
        self._recipe = Recipe(point.kind, choice, limit, adapter, given)
        self._start()

    def restart(self, *given: Any) -> None:
        """Load it afresh for another race. If the code can no longer be loaded, its calls fail."""
        self._running.close()
        self._recipe = self._recipe._replace(given=given)
        try:
            self._start()
        except InputError as error:
            failure = Failure(Fault(Cause.EXCEPTION, str(error)))

            def fail(*_: Any) -> None:
                raise failure

            self.call = fail

    def _start(self) -> None:
        recipe = self._recipe
        self._running: RemotePlugin | LocalPlugin = (
            RemotePlugin(recipe) if self.is_remote else LocalPlugin(recipe, recipe.load())
        )
        self.call = self._running.call
