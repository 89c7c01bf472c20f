"""What each node's executable calls."""

import os
from pkgutil import resolve_name

from micromouse.ros.signals import on_signals


def start(node: str) -> None:
    """Run the node whose class is `module:Class`. Until it is ready, a signal ends it at once."""
    # Nothing moves yet. An exception would not do: imports and numba garble or swallow it.
    on_signals(lambda *_: os._exit(0))
    from micromouse.ros.process import run

    run(resolve_name(node))
