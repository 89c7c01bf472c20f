"""A race as a still picture."""

import textwrap
from collections.abc import Sequence
from pathlib import Path

from micromouse.contest.failure import Diagnosis
from micromouse.maze.walls import Maze
from micromouse.outputs import save_figure
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory
from micromouse.viz import palette
from micromouse.viz.failure import draw_failure, mark_wall
from micromouse.viz.figure import (
    MAP_INCHES,
    draw_by_speed,
    draw_map,
    draw_profile,
    map_height,
    new_figure,
)
from micromouse.viz.race_animation import race_frames, write_gif
from micromouse.viz.spans import Span, between, timed_part

_RUN_UP = 5.0  # s


def plot_race(
    path: Path,
    maze: Maze,
    robot: Robot,
    trace: Trajectory,
    runs: Sequence[Span],
    maps: Sequence[tuple[float, Maze]] = (),
    title: str = "",
    failure: Diagnosis | None = None,
    message: str = "",
) -> None:
    """Write a PNG, SVG, PDF or GIF.

    `trace` is the true path, `runs` are when it drove each speed run, from rest to rest, and
    `maps` are what the robot believed from each time on. `message` says what a `failure` was.
    """
    title = title or robot.name
    if Path(path).suffix.lower() == ".gif":
        write_gif(path, race_frames(maze, robot, trace, runs, maps, title, failure))
        return
    timed = {run: timing for run in runs if (timing := timed_part(maze, robot, trace, run))}
    shown = min(timed, key=lambda run: timed[run].time, default=None)
    outcome = f"best speed run {timed[shown].time:.2f} s" if shown else "no speed run"
    heights = [map_height(maze), 1.7]
    widths = [MAP_INCHES + 0.8, 3.4] if failure else [MAP_INCHES + 0.8]
    if failure:
        outcome = textwrap.fill(f"failed: {message}" + (f"; {outcome}" if shown else ""), 110)
        shown = _run_up(trace, runs, failure)
    figure = new_figure(sum(widths), sum(heights) + 1.2, f"{title}\n{outcome}")
    grid = figure.add_gridspec(2, len(widths), height_ratios=heights, width_ratios=widths)
    above, below = figure.add_subplot(grid[0, 0]), figure.add_subplot(grid[1, :])
    draw_map(above, maze, robot)
    search = between(trace, trace.t[0], runs[0][0] if runs else trace.t[-1])
    above.plot(search.x, search.y, color=palette.TRAIL, linewidth=1, label="search")
    above.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=9, borderpad=0)
    run = between(trace, *shown) if shown else trace
    if shown:
        draw_by_speed(above, run)
    if failure:
        draw_profile(below, run.t, run.v)
        below.axvline(failure.time_s, color=palette.ROUTE, clip_on=False)
        mark_wall(above, robot, failure)
        x, y, _ = failure.truth or failure.estimate
        above.plot(x, y, "X", color=palette.ROUTE, markersize=11, markeredgecolor="white", zorder=5)
        beside = grid[0, 1].subgridspec(2, 1)
        close_up, words = figure.add_subplot(beside[0]), figure.add_subplot(beside[1])
        draw_failure(close_up, words, maze, robot, run, failure)
    else:
        draw_profile(below, run.t - run.t[0], run.v)
        if shown:
            below.axvspan(*timed[shown], color=palette.GOAL, alpha=0.3, linewidth=0)
    save_figure(figure, path)


def _run_up(trace: Trajectory, runs: Sequence[Span], failure: Diagnosis) -> Span:
    """The speed run that failed or, outside one, the last few seconds."""
    starts = (start for start, end in runs[::-1] if start <= failure.time_s <= end)
    return next(starts, failure.time_s - _RUN_UP), trace.t[-1]
