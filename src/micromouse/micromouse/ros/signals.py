"""How a node's process is told to end. It imports nothing slow, so that it can come first."""

import os
import signal
from typing import Any

_PARENT = os.getppid()


def on_signals(handler: Any) -> None:
    """Call `handler` on Ctrl-C, SIGTERM or the loss of the terminal."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)


def orphaned() -> bool:
    """Whether the parent has gone. A killed `ros2 launch` or `ros2 run` passes no signal on."""
    return os.getppid() != _PARENT
