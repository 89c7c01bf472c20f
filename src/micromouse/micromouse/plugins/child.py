"""Inside a plug-in's own process: load the code, and answer its caller."""

import atexit
import faulthandler
import gc
import io
import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from importlib import invalidate_caches
from typing import Any, NamedTuple

from micromouse.errors import InputError
from micromouse.plugins.guard import Guard
from micromouse.plugins.limits import SLOW, time_limit
from micromouse.plugins.local import LocalPlugin, Recipe, users_code

BUSY = b""  #: sent now and then during a call, so that a frozen process is told from a debugger
FINISH = ""  #: the name of the last call
_BEAT = 0.5  # s


class Job(NamedTuple):
    """What to run, and the caller's surroundings, which may differ from the launcher's."""

    recipe: Recipe
    seed: int
    log: str
    folder: str
    module_path: list[str]
    environment: dict[str, str]


def longest_silence(environment: dict[str, str]) -> float:
    """Seconds for which compiled code may keep the other threads, and so `BUSY`, from running."""
    return min(time_limit(SLOW, environment), 1e6) + 4 * _BEAT


def serve(connection: Any, job: Job) -> None:
    _settle_in(job)
    if hasattr(os, "register_at_fork"):  # the caller must see it close when this process dies
        os.register_at_fork(after_in_child=connection.close)
    lock, is_busy = threading.Lock(), True

    def answer(value: Any, more_to_do: bool = False) -> None:
        nonlocal is_busy
        data = pickle.dumps(value)
        with lock:
            is_busy = more_to_do
            connection.send_bytes(data)

    def beat(silence: float) -> None:
        with suppress(OSError):
            while True:
                faulthandler.dump_traceback_later(silence - 2 * _BEAT, file=2)  # if it freezes
                time.sleep(_BEAT)
                with lock:
                    if is_busy:
                        connection.send_bytes(BUSY)

    threading.Thread(target=beat, args=(longest_silence(job.environment),), daemon=True).start()
    Guard.give_up = answer
    answer(None, more_to_do=True)  # it has started
    plugin = None
    with users_code(job.seed), suppress(EOFError, ConnectionError):  # the caller has gone
        try:
            found = job.recipe.load()
            answer(None, more_to_do=True)
            plugin = LocalPlugin(job.recipe, found)
            answer(None)
        except InputError as error:
            answer(error)
        while True:
            method, arguments = pickle.loads(connection.recv_bytes())
            is_busy = True
            try:
                if method == FINISH or plugin is None:
                    plugin = None
                    answer(Guard(f"the {job.recipe.kind}").call(_finish))
                else:
                    answer(plugin.call(method, *arguments))
            except Exception as error:
                answer(error)


def _settle_in(job: Job) -> None:
    if hasattr(os, "setsid"):
        os.setsid()  # a group of its own, to be killed as one
    os.chdir(job.folder)
    os.environ.clear()
    os.environ.update(job.environment)
    sys.path[:], sys.argv[1:] = job.module_path, []
    invalidate_caches()
    sys.dont_write_bytecode = True  # cached code hides an edit that keeps the size and the second
    if job.log:
        os.dup2(os.open(job.log, os.O_WRONLY | os.O_APPEND | os.O_CREAT), 2)
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
    else:
        os.dup2(2, 1)  # a command's output stays its own
        with suppress(OSError):  # for `breakpoint()`; multiprocessing has closed it
            sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout, sys.stderr = (
        open(number, "w", 1, errors="backslashreplace", closefd=False)  # noqa: SIM115
        for number in (1, 2)
    )
    faulthandler.enable()  # for the traceback of a crash in compiled code
    gc.enable()


def _finish() -> list[str]:
    """What Python does for files on its way out, without the time that it takes to unload numba.

    Returns the modules that are loaded, some of which the launcher may load for later races.
    """
    gc.collect()
    atexit._run_exitfuncs()
    for thing in gc.get_objects():
        if issubclass(type(thing), io.IOBase):
            with suppress(OSError, ValueError):
                thing.flush()
    return list(sys.modules)
