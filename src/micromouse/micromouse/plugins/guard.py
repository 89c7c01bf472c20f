"""Call users' code so that it returns, or `Failure` is raised with the cause and the place."""

import _thread
import logging
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from micromouse.faults import Cause, Failure, Fault
from micromouse.plugins.limits import SLOW, time_limit
from micromouse.plugins.watchdog import Frames, Watch

T = TypeVar("T")
SIDES = ("east", "north", "west", "south")  #: by heading, to say where an answer went wrong
_OURS = str(Path(__file__).parents[1]) + os.sep
_log = logging.getLogger(__name__)


class BadAnswer(Exception):
    """Its text follows the plug-in's name: "the explorer" ... "returned None"."""


class Guard:
    #: Set in a plug-in's own process, which is ended when a call does not return
    give_up: Callable[[Failure], None] | None = None
    _is_interrupting = False

    def __init__(self, who: str, limit: float = SLOW) -> None:
        """`who` is "the explorer" or the like, and `limit` the seconds that a call may take."""
        self._who, self._limit = who, time_limit(limit)
        self._watch = Watch(self._limit, self._note_overdue)
        self._overdue: Failure | None = None
        # A shell starts its background jobs deaf to Ctrl-C, which is how a call is interrupted.
        is_main = threading.current_thread() is threading.main_thread()
        if is_main and not Guard.give_up and signal.getsignal(signal.SIGINT) is signal.SIG_IGN:
            signal.signal(signal.SIGINT, _ignore_unless_ours)

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        self._overdue = None
        try:
            answer = self._watch.run(function, *arguments)
            if not self._overdue:
                return answer
            time.sleep(0.1)  # an interruption may be on its way, and must not land in the caller
            raise self._overdue
        except (KeyboardInterrupt, Failure) as error:
            raise self._overdue or error from None
        except BadAnswer as error:
            raise Failure(Fault(Cause.BAD_ANSWER, f"{self._who} {error}")) from None
        except BaseException as error:  # sys.exit() too
            ending = traceback.format_exception_only(error)
            first = next(line for line in ending if not line.startswith(" "))
            frames = traceback.extract_tb(error.__traceback__)
            problem = f"raised {first.splitlines()[0][:200]}"
            if isinstance(error, SyntaxError) and error.filename:  # it never ran, so has no frame
                frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>"))
                ending = [first]
            raise self._failure(Cause.EXCEPTION, problem, frames, ending) from None

    def _note_overdue(self, frames: Frames) -> None:
        """In the caller's own process, Python can only do what Ctrl-C does."""
        problem = f"did not return within {self._limit:g} s"
        failure = self._failure(Cause.NEVER_RETURNED, problem, frames, ["(it was here)"])
        self._overdue = failure
        is_main = self._watch.thread == threading.main_thread().ident
        if Guard.give_up:
            Guard.give_up(failure)
        elif is_main and signal.getsignal(signal.SIGINT) in _INTERRUPTERS:
            Guard._is_interrupting = True
            _thread.interrupt_main()

    def _failure(self, cause: Cause, problem: str, frames: Frames, ending: list[str]) -> Failure:
        """Show the traceback from the first frame that is the user's."""
        while frames and _is_plumbing(frames[0].filename):
            frames = frames[1:]
        if frames:
            last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
            problem += f" ({Path(last.filename).name}, line {last.lineno})"
            lines = ["Traceback (most recent call last):\n", *traceback.format_list(frames)]
            _log.error("%s", "".join(lines + ending).rstrip())
        return Failure(Fault(cause, f"{self._who} {problem}"))


def _ignore_unless_ours(*_: object) -> None:
    if Guard._is_interrupting:
        Guard._is_interrupting = False
        raise KeyboardInterrupt


_INTERRUPTERS = signal.default_int_handler, _ignore_unless_ours


def _is_plumbing(file: str) -> bool:
    return file.startswith((_OURS, "<frozen")) or Path(file).parent.name == "importlib"
