"""Processes on this machine that run races. Users' code has other processes, which those start."""

import os
import pickle
import queue
import signal
import subprocess
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from micromouse.plugins.remote import python_command


class Pool:
    """Unlike `multiprocessing`'s, it does not run the caller's script again, and ends with it."""

    def __init__(self, jobs: int) -> None:
        pipe, command = subprocess.PIPE, python_command(__name__, "serve")
        self._processes = [subprocess.Popen(command, stdin=pipe, stdout=pipe) for _ in range(jobs)]
        self._threads = ThreadPoolExecutor(jobs)  # each of which only waits for a process
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        for process in self._processes:
            self._idle.put(process)

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            assert process.stdin
            with suppress(OSError):
                process.stdin.close()
        self._threads.shutdown()
        for process in self._processes:
            with process:  # which closes its pipes, and waits for it
                pass

    def room(self) -> int:
        return 2 * len(self._processes)

    def submit(self, *call: Any) -> "Future[Any]":
        return self._threads.submit(self._run, call)

    def result(self, future: "Future[Any]") -> Any:
        return future.result()

    def _run(self, call: tuple[Any, ...]) -> Any:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            pickle.dump(call, process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise OSError(f"a race's process ended with status {process.wait()}") from None
        finally:
            self._idle.put(process)


def serve() -> None:
    """Answer the calls on standard input. When that ends, leave at once, even in a race."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller decides
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while requests.peek(1):
                calls.put(pickle.load(requests))
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(BrokenPipeError):
        while True:
            work, trial = calls.get()
            pickle.dump(work(trial), answers)
            answers.flush()
