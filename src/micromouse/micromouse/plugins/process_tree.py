"""A process with all those that it starts: their memory, their CPU time, and an end to them."""

import os
import time
from contextlib import suppress

import psutil

_SEARCH_PERIOD = 1.0  # s between searches for new ones, which read every process's parent
_KILL = 9  # SIGKILL. Windows has no such name, and takes any such number to mean the same.


class ProcessTree:
    def __init__(self, pid: int) -> None:
        self._pid, self._searched_at = pid, time.monotonic()
        self._shared = psutil.Process().memory_info().rss  # what a fork has without taking any
        #: Kept with their CPU times, since an orphan can no longer be found through its parent
        self._members: dict[psutil.Process, float] = {}
        with suppress(psutil.Error):
            self._members[psutil.Process(pid)] = 0.0

    def memory(self) -> int:
        """Bytes."""
        if time.monotonic() - self._searched_at > _SEARCH_PERIOD:
            self._search()
        total = 0
        for member in self._members:
            with suppress(psutil.Error):
                total += max(member.memory_info().rss - self._shared, 0)
        return total

    def kill(self) -> float:
        """Returns the seconds of CPU time that they have used."""
        self._search()
        if hasattr(os, "killpg"):  # if it leads a group, that has the orphans that were never seen
            with suppress(OSError):
                os.killpg(self._pid, _KILL)
        for member in self._members:
            with suppress(OSError):
                if member.is_running():  # and its number has not gone to another process
                    os.kill(member.pid, _KILL)
        return sum(self._members.values())

    def _search(self) -> None:
        self._searched_at, found = time.monotonic(), set()
        for member in list(self._members):
            with suppress(psutil.Error):
                if member not in found and member.is_running():
                    found.update([member, *member.children(recursive=True)])
        for member in found:
            with suppress(psutil.Error):
                self._members[member] = sum(member.cpu_times()[:4])  # and of its ended children
