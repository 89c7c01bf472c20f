"""An mms algorithm's process: lines from it, lines to it, and an end to it."""

import os
import queue
import shlex
import shutil
import subprocess
import threading
from collections import deque
from contextlib import suppress
from typing import IO

from micromouse.errors import InputError
from micromouse.plugins.process_tree import ProcessTree

_LONGEST_LINE = 4096  # bytes; the rest is dropped


def command_words(command: str) -> list[str]:
    """Split as the system's shell would, though no shell runs it."""
    lexer = shlex.shlex(command, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.sep == "\\":  # which parts folders there, and escapes nothing
        lexer.escape = ""
    try:
        words = [os.path.expanduser(word) for word in lexer]
    except ValueError as error:
        raise InputError(f"mms:{command}: {error}") from None
    if not words:
        raise InputError("mms: needs a command after it, such as mms:python3 Main.py")
    if not shutil.which(words[0]):
        raise InputError(f"mms:{command}: {words[0]} is not a program that can be run")
    return words


class Program:
    """It is run from a plug-in's process, shares its standard error, and ends with it."""

    def __init__(self, words: list[str]) -> None:
        pipe, program = subprocess.PIPE, shutil.which(words[0]) or words[0]  # which adds .bat
        self._process = subprocess.Popen([program, *words[1:]], 0, stdin=pipe, stdout=pipe)
        self._chunks: queue.Queue[bytes] = queue.Queue(16)
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # it may never read them
        self._lines: deque[bytes] = deque()
        self._partial = b""
        for work, *arguments in (
            (_pump, self._process.stdout, self._chunks),
            (_feed, self._process.stdin, self._replies),
        ):
            threading.Thread(target=work, args=arguments, daemon=True).start()

    def read(self, timeout: float) -> str | None:
        """The next line, or None if it has closed its output. Raises TimeoutError."""
        while not self._lines:
            try:
                chunk = self._chunks.get(timeout=min(max(timeout, 0), 1e6))
            except queue.Empty:
                raise TimeoutError from None
            if not chunk:
                return None
            *lines, partial = (self._partial + chunk).split(b"\n")
            self._partial = partial[:_LONGEST_LINE]
            self._lines.extend(lines or [b""])  # so that the caller can look at its clock
        return self._lines.popleft().decode("utf-8", "replace")

    def write(self, line: str) -> None:
        self._replies.put(f"{line}\n".encode())

    def status(self) -> int:
        """Once its output is closed. One that lingers counts as having ended well."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(1.0)
        return 0

    def close(self) -> None:
        if self._process.poll() is None:
            ProcessTree(self._process.pid).kill()
            self._process.wait()


def _pump(output: IO[bytes], chunks: "queue.Queue[bytes]") -> None:
    with output:
        while chunk := output.read(1 << 16):
            chunks.put(chunk)
    chunks.put(b"")


def _feed(input_: IO[bytes], replies: "queue.SimpleQueue[bytes]") -> None:
    with suppress(OSError):  # the next read finds that it has gone
        while True:
            input_.write(replies.get())
