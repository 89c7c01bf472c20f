"""An mms algorithm's process: lines from it, lines to it, and an end to it."""

import os
import queue
import shlex
import shutil
import signal
import subprocess
import threading
import weakref
from collections import deque
from contextlib import suppress
from typing import IO

from micromouse.errors import InputError

_LONGEST_LINE = 4096  # bytes; the rest is dropped


def command_words(command: str) -> list[str]:
    """Split as a shell would, though no shell runs it."""
    try:
        words = [os.path.expanduser(word) for word in shlex.split(command)]
    except ValueError as error:
        raise InputError(f"mms:{command}: {error}") from None
    if not words:
        raise InputError("mms: needs a command after it, such as mms:python3 Main.py")
    if not shutil.which(words[0]):
        raise InputError(f"mms:{command}: {words[0]} is not a program that can be run")
    return words


class Program:
    """Its log, on standard error, goes to ours."""

    def __init__(self, words: list[str]) -> None:
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(words, 0, stdin=pipe, stdout=pipe, start_new_session=True)
        self._chunks: queue.Queue[bytes] = queue.Queue(16)
        self._lines: deque[bytes] = deque()
        self._partial = b""
        assert self._process.stdin and self._process.stdout
        self._input = self._process.stdin
        os.set_blocking(self._input.fileno(), False)  # it may never read its replies
        arguments = self._process.stdout, self._chunks
        threading.Thread(target=_pump, args=arguments, daemon=True).start()
        self.close = weakref.finalize(self, _end, self._process, self._chunks)

    def read(self, timeout: float) -> str | None:
        """The next line, or None if it has closed its output. Raises TimeoutError."""
        while not self._lines:
            try:
                chunk = self._chunks.get(timeout=max(timeout, 0))
            except queue.Empty:
                raise TimeoutError from None
            if not chunk:
                return None
            *lines, partial = (self._partial + chunk).split(b"\n")
            self._partial = partial[:_LONGEST_LINE]
            self._lines.extend(lines or [b""])  # so that the caller can look at its clock
        return self._lines.popleft().decode("utf-8", "replace")

    def write(self, line: str) -> None:
        with suppress(BrokenPipeError):  # the next read finds that it has gone
            self._input.write(f"{line}\n".encode())

    def status(self) -> int:
        """Once its output is closed. One that lingers counts as having ended well."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(1.0)
        return 0


def _pump(output: IO[bytes], chunks: "queue.Queue[bytes]") -> None:
    with output:
        while chunk := output.read(1 << 16):
            chunks.put(chunk)
    chunks.put(b"")


def _end(process: "subprocess.Popen[bytes]", chunks: "queue.Queue[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)  # with whatever it has started
    process.wait()
    if process.stdin:
        process.stdin.close()
    with suppress(queue.Empty):  # make room, so that the pump can finish
        while True:
            chunks.get_nowait()
