"""`micromouse race --port`"""

import gc
import json
import math
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

from micromouse import warm_up
from micromouse.cli.options import ends_in_words, ends_of
from micromouse.contest.status import status_of
from micromouse.errors import InputError
from micromouse.hardware.driver import Driver, port_for
from micromouse.hardware.robot_run import RobotRun
from micromouse.maze.walls import Maze
from micromouse.recording.collector import Collector
from micromouse.recording.recorder import recording
from micromouse.recording.setup import Setup

_ENDINGS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def race_robot(
    course: Maze,
    setup: Setup,
    port: str,
    by_hand: bool,
    bag: Path | None,
    collector: Collector | None,
    **options: Any,
) -> RobotRun:
    """`options` are those of `Stack`. It returns with the robot at rest, or on its way there."""
    with closing(Driver(setup.robot, port_for(setup.robot, port))) as driver:
        with warm_up.on_all_cores():
            run = RobotRun(course, driver, **options)
            warm_up.real_race(setup.robot)
        gc.freeze()  # or a sweep of all that has been loaded would hold up a tick
        _say(f"waiting for the board on {port}")
        with stopped_by_signals(run.stop):
            is_ready = run.get_ready()
            if is_ready and by_hand:
                _say("waiting for a hand before the front sensor")
                is_ready = run.get_ready(by_hand=True)
            if run.trouble:
                raise InputError(run.trouble)
            if not is_ready:
                raise click.Abort
            _say("racing: Ctrl-C brakes")
            with recording(run, setup, bag, collector):
                run.run(lambda race: _say(race.phase.value))
    return run


def report(run: RobotRun, course: Maze, as_json: bool) -> str:
    """Times are by the robot's own estimate of where it is."""
    status = status_of(run.stack.race, run.readings.time)
    message = run.trouble or status.message
    if as_json:
        figures = {
            "search_moves": status.search_moves,
            "search_s": status.search_time,
            "best_run_s": None if math.isnan(status.best_run) else status.best_run,
            "score_s": None if math.isnan(status.score) else status.score,
        }
        outcome = {
            "finished": status.finished,
            "message": message,
            "longest_gap_s": run.longest_gap,
        }
        return json.dumps(outcome | figures | ends_of(course))
    lines = [("course", ends_in_words(course))]
    lines += [("search", f"{status.search_moves} moves in {status.search_time:.1f} s")]
    lines += [(f"run {n}", f"{time:.3f} s") for n, time in enumerate(status.run_times, 1)]
    lines += [("longest gap", f"{run.longest_gap:.3f} s, while driving")]
    title = "Finished" if status.finished else f"Failed: {message}"
    return "\n".join([title, *(f"  {name:12} {value}" for name, value in lines)])


@contextmanager
def stopped_by_signals(brake: Callable[[], None]) -> Iterator[None]:
    """To end at once would cut the motors in mid-turn. A second Ctrl-C does so all the same."""

    def stop(*_: object) -> None:
        brake()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = {number: signal.signal(number, stop) for number in _ENDINGS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _say(text: str) -> None:
    click.echo(text, err=True)
