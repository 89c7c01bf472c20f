"""`race`, whose result has the whole race in it as well as the figures."""

import html
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields
from functools import cached_property, partial
from importlib import import_module
from typing import Any

from micromouse.contest.rules import Rules
from micromouse.maze.walls import WALL, Maze
from micromouse.plugins.registry import PLUGIN_POINTS
from micromouse.recording.collector import Collector
from micromouse.recording.recorder import recording
from micromouse.recording.recording import Recording
from micromouse.recording.setup import Setup
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions, named_conditions
from micromouse.sim.contest_run import ContestRun, Result
from micromouse.trajectory.trajectory import COLUMNS, Trajectory


class RaceResult(Result):
    """What `race` returns. In a notebook it shows as the replay page."""

    robot: Robot
    maze: Maze  #: the robot's own map at the end
    _race_again: Callable[[], "RaceResult"]

    @cached_property
    def recording(self) -> Recording:
        """Every signal of the race as arrays, as `load_recording` gives them from a bag."""
        if (again := self._race_again()) != self:
            raise RuntimeError("the race went another way this time: give race(record=True)")
        return again.recording

    @property
    def trace(self) -> Trajectory:
        """The true path, at every control tick."""
        return Trajectory.from_columns(*(self.recording.truth[name] for name in COLUMNS))

    def replay_html(self) -> str:
        """The replay page, as a whole document to save."""
        # By name, since `viz` is built on recordings.
        return import_module("micromouse.viz.replay.page").replay_html(self.recording)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and keys apart from the notebook's, and from other pages.
        return (
            '<iframe title="Replay" sandbox="allow-scripts" style="width: 100%; height: 720px; '
            f'border: 0" srcdoc="{html.escape(self.replay_html())}"></iframe>'
        )


def race(
    maze: Maze,
    robot: Robot,
    conditions: str | Conditions = "standard",
    seed: int = 0,
    *,
    runs: int = 1,
    rules: str | Rules = "",
    known: Maze | None = None,
    actual: Robot | None = None,
    record: bool | None = None,
    **plugins: Any,
) -> RaceResult:
    """Race a whole contest in the built-in simulator: the search, the way home and the speed runs.

    Args:
        maze: The true maze. The robot is told only its size, start and goal.
        robot: From `load_robot`.
        conditions: The errors to simulate: `ideal`, `standard`, `harsh`, a YAML file or an object.
        seed: Draws those errors. The same seed gives the same race.
        runs: How many speed runs to make.
        rules: The time limit and the scoring: a contest's name, a YAML file or an object.
        known: A map to resume from, such as an earlier result's `maze`.
        actual: The robot to simulate, while the stack believes that it is `robot`.
        record: Whether to record as it goes, which takes a tenth longer. By default only a race
            with your own code is. Any other is raced again if its `recording` is asked for.
        **plugins: `explorer`, `planner`, `controller`, `mapper` or a whole `stack`: each a name,
            or your own class, object or function.

    Returns:
        The figures `finished`, `message`, `contacts`, `wrong_walls`, `search_moves`, `search_s`,
            `best_run_s`, `score_s`, `simulated_s`, `pose_error_m`, `tracking_error_m` and
            `failure`; and the robot's `maze`, its true `trace` and the whole `recording`.
    """
    if record is None:  # a user's code may not do the same twice
        record = not all(p.is_built_in(plugins.get(p.kind, p.default)) for p in PLUGIN_POINTS)
    note = f"seed {seed}" + (f", conditions {conditions}" if isinstance(conditions, str) else "")
    conditions = named_conditions(conditions)
    contest = ContestRun(
        maze, robot, conditions, seed, runs, rules=rules, known=known, actual=actual, **plugins
    )
    setup, collector = Setup(robot, "", maze.assuming(WALL), note), Collector()
    with recording(contest, setup, None, collector) if record else nullcontext():
        figures = contest.run()
    result = RaceResult(**{part.name: getattr(figures, part.name) for part in fields(figures)})
    result.robot, result.maze = robot, contest.stack.maze
    if record:
        result.recording = collector.finish(setup)
    else:
        again = partial(race, maze, robot, conditions, seed, runs=runs, known=known, **plugins)
        rules = contest.stack.race.rules
        result._race_again = partial(again, rules=rules, actual=actual, record=True)
    return result
