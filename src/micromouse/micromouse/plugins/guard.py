"""Call users' code so that nothing it does can get past: it returns, or `Failure` is raised."""

import logging
import os
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from micromouse.errors import InputError
from micromouse.faults import Cause, Failure, Fault
from micromouse.plugins.watchdog import Overdue, Watch

T = TypeVar("T")
SLOW = 20.0  #: s allowed for loading a file, making an object, or planning a speed run
SIDES = ("east", "north", "west", "south")  #: by heading, to say where an answer went wrong
_EACH_TICK = 2.0  # s; a call with no more than this comes too often to be given a thread
_OURS = str(Path(__file__).parents[1]) + os.sep
_log = logging.getLogger(__name__)


class BadAnswer(Exception):
    """Its text goes on from the culprit's name: "the explorer" ... "returned None"."""


class Guard:
    def __init__(self, who: str, limit: float = SLOW) -> None:
        """`who` is "the explorer" or the like, and `limit` the seconds that a call may take."""
        self.who = who
        self._watch = Watch(who, time_limit(limit))
        self._run = self._watch.run if limit <= _EACH_TICK else self._watch.run_apart

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            return self._run(function, arguments)
        except (KeyboardInterrupt, Failure):
            raise
        except BadAnswer as error:
            raise Failure(Fault(Cause.BAD_ANSWER, f"{self.who} {error}")) from None
        except Overdue:
            problem = f"did not return within {self._watch.limit:g} s"
            self._fail(Cause.NEVER_RETURNED, problem, self._watch.stack, ["(interrupted here)"])
        except BaseException as error:  # sys.exit() too
            ending = traceback.format_exception_only(error)
            first = next(line for line in ending if not line.startswith(" "))
            frames = traceback.extract_tb(error.__traceback__)
            problem = f"raised {first.splitlines()[0][:200]}"
            if isinstance(error, SyntaxError) and error.filename:  # it never ran, so has no frame
                frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>"))
                ending = [first]
            self._fail(Cause.EXCEPTION, problem, frames, ending)

    def make(self, found: Any, *arguments: Any) -> Any:
        """An object of a class, or anything else as it is."""
        return Guard(self.who).call(found, *arguments) if isinstance(found, type) else found

    def method(self, found: Any, name: str) -> Callable[..., Any]:
        """That method of `make(found)`, or a plain function in its place.

        A constructor's failure is kept for the first call, where it fails the race like any other.
        """
        try:
            made = self.make(found)
        except Failure as error:
            failure = error

            def fail(*_: Any) -> NoReturn:
                raise failure

            return fail
        return getattr(made, name, made)

    def _fail(
        self, cause: Cause, problem: str, frames: list[traceback.FrameSummary], ending: list[str]
    ) -> NoReturn:
        """Show the traceback from the first frame that is the user's."""
        while frames and _is_plumbing(frames[0].filename):
            frames = frames[1:]
        if frames:
            last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
            problem += f" ({Path(last.filename).name}, line {last.lineno})"
            lines = ["Traceback (most recent call last):\n", *traceback.format_list(frames)]
            _log.error("%s", "".join(lines + ending).rstrip())
        raise Failure(Fault(cause, f"{self.who} {problem}")) from None


def time_limit(default: float) -> float:
    text = os.environ.get("MICROMOUSE_CALL_LIMIT", "")
    try:
        if (limit := float(text or default)) > 0:
            return limit
    except ValueError:
        pass
    raise InputError(f"MICROMOUSE_CALL_LIMIT must be a number of seconds, not {text!r}")


def _is_plumbing(file: str) -> bool:
    return file.startswith((_OURS, "<frozen")) or Path(file).parent.name == "importlib"
