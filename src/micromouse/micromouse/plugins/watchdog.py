"""Notice a call that does not return.

The call runs in its caller's thread, so watching it costs a counter. One other thread looks at all
calls twenty times a second.
"""

import os
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
Frames = list[traceback.FrameSummary]
_PERIOD = 0.05  # s. Looks are counted, and not the clock, so a suspended process is not blamed.
_EXCUSED = ("numba.core.dispatcher", "bdb", "pdb", "pydevd", "_pydevd")  # compiler and debuggers

_watches: list[weakref.ref["Watch"]] = []


class Watch:
    def __init__(self, limit: float, on_overdue: Callable[[Frames], None]) -> None:
        """Once a call has taken `limit` seconds, another thread tells `on_overdue` where it is."""
        self._looks_allowed, self._on_overdue = limit / _PERIOD, on_overdue
        self.thread: int | None = None  #: of the call under way
        self._calls = self._call_seen = self._looks = 0
        _start(os.getpid())
        _watches.append(weakref.ref(self))

    def run(self, function: Callable[..., T], *arguments: Any) -> T:
        self._calls += 1
        self.thread = threading.get_ident()
        try:
            return function(*arguments)
        finally:
            self.thread = None

    def look(self) -> None:
        thread = self.thread
        if thread is None or self._call_seen != self._calls:
            self._call_seen, self._looks = self._calls, 0
            return
        frames = list(traceback.walk_stack(sys._current_frames().get(thread)))
        inside = [frame.f_code is Watch.run.__code__ for frame, _ in frames]
        if not any(inside):
            return
        del frames[inside.index(True) :]
        if any(frame.f_globals.get("__name__", "").startswith(_EXCUSED) for frame, _ in frames):
            return
        self._looks += 1
        if self._looks - 1 < self._looks_allowed <= self._looks:
            self._on_overdue(traceback.StackSummary.extract(reversed(frames)))


@cache
def _start(process: int) -> None:
    """Once in each process, since a thread does not survive a fork."""
    threading.Thread(target=_patrol, name="micromouse watchdog", daemon=True).start()


def _patrol() -> None:
    while True:
        time.sleep(_PERIOD)
        for reference in _watches[:]:
            if watch := reference():
                watch.look()
            else:
                _watches.remove(reference)
        watch = None  # or it would be kept alive
