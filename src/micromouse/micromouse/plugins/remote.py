"""A user's code in a process of its own, as its caller sees it.

    caller -- starts once --> launcher -- forks for each race --> plug-in
           <-------------------- calls and answers ------------->

The plug-in's process gets only the arguments of its calls. Whatever it does costs one race.
"""

import ast
import os
import pickle
import subprocess
import sys
import weakref
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from multiprocessing.connection import Client
from typing import Any

from micromouse.errors import InputError
from micromouse.faults import Cause, Failure, Fault
from micromouse.plugins.child import BUSY, FINISH, Job, longest_silence
from micromouse.plugins.limits import memory_limit
from micromouse.plugins.local import Recipe
from micromouse.plugins.session import Session, current_session
from micromouse.plugins.watchdog import Watch

_TO_START = 600.0  # s. With no fork, it imports the whole library, which is not the user's doing.
_idle: dict[int, list["_Launcher"]] = defaultdict(list)  # by process, since a fork cannot share


def python_command(module: str, function: str) -> list[str]:
    """With this process's module path, so that it finds the same package and no other random.py."""
    code = f"import sys; sys.path[:] = sys.argv[1:]; from {module} import {function}; {function}()"
    return [sys.executable, "-c", code, *map(str, sys.path)]


def prepare(count: int = 1) -> None:
    """Let launchers for so many plug-ins load, while the caller does its own imports."""
    idle = _idle[os.getpid()]
    idle += [_Launcher() for _ in range(count - len(idle))]


class RemotePlugin:
    def __init__(self, recipe: Recipe) -> None:
        """Code that cannot be loaded raises `InputError`."""
        session = current_session()
        channel = _Channel(recipe, session)
        self._channel, self.close = channel, weakref.finalize(self, channel.close)
        session.closers.append(self.close)
        try:
            channel.wait_for_start()
        except BaseException:
            self.close()
            raise

    def call(self, method: str, *arguments: Any) -> Any:
        return self._channel.call(method, arguments)


class _Launcher:
    """The caller's end of `launcher.serve`, which leaves when `control` is closed."""

    def __init__(self) -> None:
        # A fixed hash seed gives sets of strings one order. The cores are for other races.
        settings = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"}
        self.settings = {name: os.environ.get(name, value) for name, value in settings.items()}
        self.process = subprocess.Popen(
            python_command("micromouse.plugins.launcher", "serve"),
            stdout=subprocess.PIPE,
            env=os.environ | self.settings,
            start_new_session=True,  # Ctrl-C is for the caller, which may have a robot to stop
        )
        self.control = self.connect()
        self.modules: list[str] = []  #: that the last plug-in had loaded by its end
        weakref.finalize(self, _dismiss, self.control, self.process)

    def connect(self) -> Any:
        address, key = self._address
        return Client(address, authkey=key)

    def kill_plugin(self, _: object) -> None:
        with suppress(OSError):
            self.control.send("kill")

    @cached_property
    def _address(self) -> tuple[Any, bytes]:
        assert self.process.stdout
        with self.process.stdout as output:
            if not (line := output.readline()):
                raise OSError(f"no process for your code: exit status {self.process.wait()}")
        return ast.literal_eval(line.decode())


def _dismiss(control: Any, process: "subprocess.Popen[bytes]") -> None:
    control.close()
    with suppress(subprocess.TimeoutExpired):  # it may still be loading, and will leave afterwards
        process.wait(0.2)


class _Channel:
    def __init__(self, recipe: Recipe, session: Session) -> None:
        self._who, self._session = f"the {recipe.kind}", session
        environment = os.environ | session.settings
        self._silence, self._owner = longest_silence(environment), os.getpid()
        self._failure: Failure | None = None  # once the process has ended
        self._is_waiting = True  # for an answer
        memory = memory_limit(environment)
        self._launcher = launcher = _take_launcher()
        environment |= launcher.settings
        job = Job(recipe, session.seed, session.log, os.getcwd(), sys.path, environment)
        launcher.control.send((job, memory, launcher.modules))
        self._connection = launcher.connect()
        self._watch = Watch(_TO_START, launcher.kill_plugin)

    def wait_for_start(self) -> None:
        """The process answers once it has started, has loaded the code, and has constructed it."""
        try:
            self._receive()
            self._watch = Watch(self._silence, self._launcher.kill_plugin)
            self._is_waiting = True
            self._receive()
        except Failure as failure:
            raise InputError(failure.fault.text) from None
        self._is_waiting = True
        with suppress(Failure):  # the constructor's, which is kept for the first call
            self._receive()

    def call(self, method: str, arguments: tuple[Any, ...]) -> Any:
        if self._failure:
            raise self._failure
        self._is_waiting = True
        with suppress(OSError):  # receiving finds that it has gone
            self._connection.send_bytes(pickle.dumps((method, arguments)))
        return self._receive()

    def _receive(self) -> Any:
        try:
            while (data := self._watch.run(self._connection.recv_bytes)) == BUSY:
                pass
        except (EOFError, OSError):
            raise self._end("await") from None
        self._is_waiting = False
        answer = pickle.loads(data)
        if isinstance(answer, Failure) and answer.fault.cause is Cause.NEVER_RETURNED:
            self._end("kill")
            self._failure = answer
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        """If it is well, first let it finish writing its files."""
        if os.getpid() != self._owner:
            return
        if not self._is_waiting:
            with suppress(Failure):
                self._launcher.modules = self.call(FINISH, ())
        if not self._failure:
            self._end("kill")

    def _end(self, order: str) -> Failure:
        """Learn how it ended, once all that it started has been ended too."""
        control, cause, problem = self._launcher.control, Cause.EXCEPTION, "ended its launcher"
        with suppress(EOFError, OSError):
            control.send(order)
            problem, cpu_time = control.recv()
            self._session.cpu_time += cpu_time
            _idle[self._owner].append(self._launcher)
        self._connection.close()
        if not problem:
            cause, problem = Cause.NEVER_RETURNED, f"did not return within {self._silence:g} s"
        self._failure = Failure(Fault(cause, f"{self._who} {problem}"))
        return self._failure


def _take_launcher() -> _Launcher:
    with suppress(IndexError):
        while True:
            if (launcher := _idle[os.getpid()].pop()).process.poll() is None:
                return launcher
    return _Launcher()
