"""Interrupt a call that does not return.

The call runs in its caller's thread, so watching it costs a counter. One other thread looks round
twenty times a second, and raises `Overdue` in any call that it has seen too often.
"""

import ctypes
import faulthandler
import os
import signal
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

T = TypeVar("T")
UNINTERRUPTIBLE = "and cannot be interrupted"  #: ends the last words of a process that gives up
_PERIOD = 0.05  # s. Looks are counted, and not the clock, so a suspended process is not blamed.
_GRACE = 2.0  # s in which an interrupted call has to give way
_FROZEN = 30.0  # s of CPU time for which compiled code may keep every other thread from running
_EXCUSED = ("numba.core.dispatcher", "bdb", "pdb", "pydevd", "_pydevd")  # compiler and debuggers
_WAKE = getattr(signal, "SIGURG", None)  # which nothing else is likely to use
_CPU_ALARM = getattr(signal, "SIGVTALRM", None)

_lock = threading.Lock()
_watches: list[weakref.ref["Watch"]] = []
_may_exit = False


class Overdue(BaseException):
    """Not an `Exception`, so that the code which it interrupts is unlikely to catch it."""


class Watch:
    def __init__(self, who: str, limit: float) -> None:
        self.who, self.limit = who, limit
        self.stack: list[traceback.FrameSummary] = []  #: where the call was when its time ran out
        self._thread: int | None = None  # of the call under way
        self._calls = self._call_seen = self._looks = 0
        self._overdue = False
        self._given_up: threading.Event | None = None  # of a call in a thread of its own
        _start(os.getpid())
        _watches.append(weakref.ref(self))
        is_main = threading.current_thread() is threading.main_thread()
        if _WAKE and is_main and signal.getsignal(_WAKE) == signal.SIG_DFL:
            signal.signal(_WAKE, lambda *_: None)

    def run(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        self._calls += 1
        self._thread = threading.get_ident()
        try:
            return function(*arguments)
        finally:
            self._thread = None
            if self._overdue:
                self._overdue = False
                with _lock:  # an interruption that is on its way must not land in the caller
                    _raise_in(threading.get_ident(), None)
                raise Overdue

    def run_apart(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        """Only the main thread can be woken from a wait. So others leave the waiting to a third."""
        if threading.current_thread() is threading.main_thread():
            return self.run(function, arguments)
        outcome: list[Any] = []
        over = self._given_up = threading.Event()

        def work() -> None:
            try:
                outcome[:] = None, self.run(function, arguments)
            except BaseException as error:
                outcome[:] = error, None
            over.set()

        threading.Thread(target=work, name=self.who, daemon=True).start()
        over.wait()
        error, value = outcome or [Overdue(), None]
        if error is not None:
            raise error
        return cast(T, value)

    def look(self) -> None:
        thread = self._thread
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
        late = self._looks * _PERIOD - self.limit
        if late < 0:
            return
        if not self._overdue:
            self.stack = traceback.StackSummary.extract(reversed(frames))
        if late > _GRACE and self._given_up:
            self._given_up.set()
        elif late > _GRACE and _may_exit:
            reason = f"{self.who} did not return within {self.limit:g} s, {UNINTERRUPTIBLE}"
            os.write(2, f"{''.join(traceback.format_list(self.stack))}{reason}\n".encode())
            os._exit(1)
        self._interrupt(thread)

    def _interrupt(self, thread: int) -> None:
        with _lock:
            self._overdue = True
            if self._thread is None or self._call_seen != self._calls:  # it returned just in time
                self._overdue = False
                return
            _raise_in(thread, Overdue)
        if _WAKE and thread == threading.main_thread().ident:
            signal.pthread_kill(thread, _WAKE)  # out of sleep(), input() and the like


@contextmanager
def exit_if_stuck() -> Iterator[None]:
    """For a process that can be spared: end it if a call will not be interrupted."""
    global _may_exit
    _may_exit = True
    if _CPU_ALARM:
        faulthandler.register(_CPU_ALARM, 2, chain=True)  # show where it is, and then die of it
    try:
        yield
    finally:
        with _lock:
            _may_exit = False
            if _CPU_ALARM:
                signal.setitimer(signal.ITIMER_VIRTUAL, 0)
                faulthandler.unregister(_CPU_ALARM)


@cache
def _start(process: int) -> None:
    """Once in each process, since a thread does not survive a fork."""
    threading.Thread(target=_patrol, name="micromouse watchdog", daemon=True).start()


def _patrol() -> None:
    while True:
        with _lock:
            if _may_exit and _CPU_ALARM:  # it goes off only if this thread is shut out
                longest = max([_FROZEN, *(watch.limit for watch in _alive())])
                signal.setitimer(signal.ITIMER_VIRTUAL, min(longest, 1e6))
        time.sleep(_PERIOD)
        for watch in _alive():
            watch.look()


def _alive() -> Iterator[Watch]:
    for reference in _watches[:]:
        if watch := reference():
            yield watch
        else:
            _watches.remove(reference)


def _raise_in(thread: int, error: type[BaseException] | None) -> None:
    """With None, withdraw an exception that has not been raised yet."""
    exception = ctypes.py_object(error) if error else None
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
