"""A process that runs races and can be spared: whatever a user's code does to it costs one race."""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from typing import NamedTuple

from micromouse.bench.trial import Entrant, Trial
from micromouse.errors import InputError
from micromouse.sim.contest_run import Result

# With this process's module path, so that it finds the same package, and no student's random.py.
_START = (
    "import sys; sys.path[:] = sys.argv[1:]; from micromouse.bench.worker import serve; serve()"
)
_LOG_BYTES, _LOG_LINES = 8000, 25


class Report(NamedTuple):
    result: Result
    log: str = ""  #: the end of its standard error, where a traceback would be


class Worker:
    def __init__(self, owner: Entrant | None) -> None:
        self.owner = owner  #: whose code has run in it, and so may have left something behind
        self._log = tempfile.TemporaryFile("a+b")  # noqa: SIM115
        pipe, command = subprocess.PIPE, [sys.executable, "-c", _START, *sys.path]
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=self._log)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def race(self, trial: Trial) -> Report:
        process = self._process
        assert process.stdin and process.stdout
        self._log.truncate(0)
        try:
            pickle.dump(trial, process.stdin)
            process.stdin.flush()
            result = pickle.load(process.stdout)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            status, log = process.wait(), self._read_log()
            if self.owner is None:
                raise OSError(f"a race's process ended with status {status}\n{log}") from None
            return Report(_failed(_cause_of_death(status, log)), log)
        return Report(result, "" if result.finished else self._read_log())

    def interrupt(self) -> None:
        """As Ctrl-C would, so that it ends what it has started. Then for good."""
        self._process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1.0)
        self._process.kill()

    def close(self) -> None:
        with suppress(subprocess.TimeoutExpired, BrokenPipeError):
            self._process.communicate(timeout=2.0)  # it leaves when its input ends
        self._process.kill()
        self._process.wait()
        self._log.close()

    def _read_log(self) -> str:
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - _LOG_BYTES, 0))
        return "\n".join(self._log.read().decode("utf-8", "replace").splitlines()[-_LOG_LINES:])


class Workers:
    """Each thread that calls `race` has a worker of its own."""

    def __init__(self) -> None:
        self._by_thread: dict[int, Worker] = {}

    def race(self, trial: Trial) -> Report:
        owner, thread = None if trial.entrant.is_built_in else trial.entrant, threading.get_ident()
        worker = self._by_thread.get(thread)
        if not (worker and worker.is_alive and worker.owner in (None, owner)):
            if worker:
                worker.close()
            worker = self._by_thread[thread] = Worker(owner)
        worker.owner = owner
        return worker.race(trial)

    def interrupt(self) -> None:
        for worker in list(self._by_thread.values()):
            worker.interrupt()

    def close(self) -> None:
        for worker in self._by_thread.values():
            worker.close()


def serve() -> None:
    """Race the trials that come on standard input, which users' code must not see or write to."""
    trials, results = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    faulthandler.enable()  # for the traceback of a crash in compiled code
    unloadable: dict[Entrant, Result] = {}  # loading may take long to fail
    while trials.peek(1):
        trial = pickle.load(trials)
        try:
            result = unloadable.get(trial.entrant) or trial.race()
        except InputError as error:
            if trial.entrant.is_built_in:
                raise
            result = unloadable[trial.entrant] = _failed(f"not raced: {error}")
        sys.stderr.flush()
        pickle.dump(result, results)
        results.flush()


def _failed(message: str) -> Result:
    return Result(
        finished=False,
        contacts=0,
        wrong_walls=0,
        search_moves=0,
        search_s=0.0,
        best_run_s=None,
        score_s=None,
        simulated_s=0.0,
        message=message,
    )


def _cause_of_death(status: int, log: str) -> str:
    how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"the entrant's code ended its process: {how}"
