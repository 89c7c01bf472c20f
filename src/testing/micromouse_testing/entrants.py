"""Users' files for the tests of plug-ins and sweeps, and the processes that those start."""

import csv
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
from click.testing import CliRunner

from micromouse.cli.main import main

EXPLORER = """\
import os, random, sys, time
from micromouse import flood
{top}
class Mouse:
    def next_cells(self, maze, cell, heading):
        {each}
        if cell in maze.goals:
            return []
        far = flood(maze, unknown_is_open=True)
        ways = [other for _, other in maze.exits(cell, unknown_is_open=True)]
        return [cell, min(ways, key=lambda other: far[other[::-1]] + random.random())]
"""
#: What Windows lacks, taken out of every Python process that finds this as its `sitecustomize`
WITHOUT_POSIX = """\
import os, signal, sys
import subprocess, psutil, serial  # which choose their own ways by the system's name
for name in ("fork", "register_at_fork", "killpg", "setsid", "setpgid", "openpty"):
    delattr(os, name)
for name in ("SIGVTALRM", "SIGALRM", "SIGURG", "SIGHUP", "SIGKILL", "setitimer", "pthread_kill"):
    delattr(signal, name)
sys.modules.update(dict.fromkeys(("termios", "tty", "pty", "fcntl", "resource")))
"""


def hand_in(path, each="pass", top=""):
    """Write an explorer that runs `top` as it loads, and `each` on line 6 of every question."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(EXPLORER.format(top=top, each=each))
    return str(path)


def start(*words, **options):
    """The `micromouse` command in a process of its own."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-m", "micromouse", *words], text=True, **pipes, **options
    )


def without_posix(folder):
    """An environment for `start`."""
    (folder / "site").mkdir()
    (folder / "site" / "sitecustomize.py").write_text(WITHOUT_POSIX * (os.name == "posix"))
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder / "site"), *sys.path])}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def bench(*words, maze="small-1"):
    """The command in this process, one race at a time, with its rows in r.csv."""
    return CliRunner().invoke(main, ["bench", maze, "--out", "r.csv", "--jobs", "1", *words])


def rows(path="r.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
