"""The process that starts a plug-in's process for each race, watches it, and clears up after it.

It has numpy and numba loaded and never runs a user's code, so a fork of it is a fresh start that
takes milliseconds. When its caller goes, however that happens, it ends the plug-in and leaves.
"""

import atexit
import faulthandler
import gc
import logging
import multiprocessing
import os
import secrets
import signal
import sys
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Listener, wait
from typing import Any

from micromouse.plugins import child
from micromouse.plugins.process_tree import ProcessTree

_PERIOD = 0.1  # s between looks at the memory
_TO_CONNECT = 60.0  # s
_LIBRARIES = {"micromouse", "numpy", "scipy", "numba"}


def serve() -> None:
    with suppress(EOFError, OSError):  # the caller has gone
        _serve()
    atexit._run_exitfuncs()
    os._exit(0)  # without the time that it takes to unload numba


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    can_fork, key = hasattr(os, "fork"), secrets.token_bytes()
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    with Listener(authkey=key) as listener:
        print(repr((listener.address, key)), flush=True)
        os.dup2(2, 1)
        control = _accept(listener)
        if can_fork:
            gc.disable()
            logging.disable()  # the caller says itself that it is compiling, or has no numba
            import_module("micromouse.warm_up").plugins()
            logging.disable(logging.NOTSET)
        while True:
            if isinstance(order := control.recv(), str):  # for a plug-in that has ended already
                continue
            job, memory_limit, modules = order
            with _accept(listener) as connection:
                if can_fork:
                    _preload(modules)
                gc.freeze()  # or a fork's collector would copy every page
                process = context.Process(target=child.serve, args=(connection, job))
                process.start()
            control.send(_watch(process, control, memory_limit))


def _preload(modules: list[str]) -> None:
    """Import once what each race would, if it is part of a library that is no user's code."""
    for name in modules:
        if name not in sys.modules and name.partition(".")[0] in _LIBRARIES:
            with suppress(Exception):  # the plug-in will import it, and meet the error itself
                import_module(name)


def _accept(listener: Listener) -> Any:
    """`accept` has no time limit, and the caller could die just before it connects."""
    faulthandler.dump_traceback_later(_TO_CONNECT, exit=True)
    connection = listener.accept()
    faulthandler.cancel_dump_traceback_later()
    return connection


def _watch(process: Any, control: Any, memory_limit: float) -> tuple[str, float]:
    """Returns what went wrong, or "" if it was killed on the caller's order, and its CPU time."""
    tree, problem = ProcessTree(process.pid), ""
    try:
        while process.exitcode is None and not problem:
            if control in wait([control, process.sentinel], _PERIOD):
                if control.recv() == "await":  # it has closed its connection, so is on its way
                    process.join(1.0)
                    problem = "closed its connection" if process.exitcode is None else ""
                break
            if tree.memory() > 1e9 * memory_limit:
                problem = f"used more than {memory_limit:g} GB: see MICROMOUSE_MEMORY_LIMIT"
        if (status := process.exitcode) is not None:
            how = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            problem = f"ended its process: {how}"
    finally:
        cpu_time = tree.kill()
        process.join()
        process.close()
    return problem, cpu_time
