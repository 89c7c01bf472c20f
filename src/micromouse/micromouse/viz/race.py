"""Pictures of a race: a still one, or an animation of the map as the robot learns it."""

import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from PIL import Image

from micromouse.contest.failure import Diagnosis
from micromouse.contest.rules import TimedRun
from micromouse.contest.stopwatch import Stopwatch
from micromouse.maze.geometry import Floats
from micromouse.maze.grid import rotation
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import YAW, Trajectory
from micromouse.viz import palette
from micromouse.viz.canvas import Canvas, save_gif
from micromouse.viz.failure import draw_failure, mark_wall
from micromouse.viz.figure import (
    MAP_INCHES,
    draw_by_speed,
    draw_map,
    draw_profile,
    map_height,
    new_figure,
    save,
)
from micromouse.viz.shapes import cell_boxes

Span = tuple[float, float]  #: start and end times
_RUN_UP = 5.0  # s
_FRAME_MS = 50
_MOST_FRAMES = 200  # for the search, and again for the speed runs
_SHADES = [
    tuple(rgb)
    for rgb in colormaps[palette.SPEED](np.linspace(0, 1, 48), bytes=True)[:, :3].tolist()
]
_TINTS = [tuple((part + 255) // 2 for part in shade) for shade in _SHADES[::2]]  # for their edges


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
        frames = _frames(maze, robot, trace, runs, maps, title, failure)
        save_gif(path, frames, _FRAME_MS, _SHADES + _TINTS)
        return
    timed = {run: timing for run in runs if (timing := _timing(maze, robot, trace, run))}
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
    search = _between(trace, trace.t[0], runs[0][0] if runs else trace.t[-1])
    above.plot(search.x, search.y, color=palette.TRAIL, linewidth=1, label="search")
    above.legend(loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=9, borderpad=0)
    run = _between(trace, *shown) if shown else trace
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
    save(figure, path)


def _run_up(trace: Trajectory, runs: Sequence[Span], failure: Diagnosis) -> Span:
    """The speed run that failed or, outside one, the last few seconds."""
    starts = (start for start, end in runs[::-1] if start <= failure.time_s <= end)
    return next(starts, failure.time_s - _RUN_UP), trace.t[-1]


def _between(trace: Trajectory, start: float, end: float) -> Trajectory:
    first, last = np.searchsorted(trace.t, (start, end)).clip(max=len(trace.t) - 1)
    return Trajectory(trace.table[first : last + 1])


def _timing(maze: Maze, robot: Robot, trace: Trajectory, run: Span) -> TimedRun | None:
    """The part of a run that the contest times, in seconds from rest. None if it fell short."""
    stopwatch = Stopwatch(maze, robot.cell)
    stopwatch.start(run[0])
    for time, x, y in _between(trace, *run).table[:, :YAW].tolist():
        stopwatch.watch(time, x, y)
    return stopwatch.runs[0] if stopwatch.runs else None


def _frame_times(trace: Trajectory, runs: Sequence[Span]) -> Floats:
    """The search is hurried through. Speed runs play in real time, unless they are very long."""
    racing = sum(end - start for start, end in runs)
    slow, fast = (
        max(seconds / _MOST_FRAMES, _FRAME_MS / 1e3)
        for seconds in (racing, trace.duration - racing)
    )
    times = [trace.t[0]]
    while times[-1] < trace.t[-1]:
        now = times[-1]
        step = slow if any(start <= now < end for start, end in runs) else fast
        times.append(min(now + step, trace.t[-1], *(start for start, _ in runs if start > now)))
    return np.array(times)


def _frames(
    maze: Maze,
    robot: Robot,
    trace: Trajectory,
    runs: Sequence[Span],
    maps: Sequence[tuple[float, Maze]],
    title: str,
    failure: Diagnosis | None,
) -> Iterator[Image.Image]:
    canvas = Canvas(maze, zoom=2, title=title)
    canvas.boxes(cell_boxes(maze.goals), palette.GOAL)
    canvas.boxes(cell_boxes([maze.start]), palette.START)
    floor, lines, walls, drawn = canvas.image, canvas.layer(), canvas.layer(), None
    timings = [_timing(maze, robot, trace, run) for run in runs]
    points = np.column_stack((trace.x, trace.y)) / robot.cell
    shades = (np.abs(trace.v) / max(np.abs(trace.v).max(), 0.01) * (len(_SHADES) - 1)).astype(int)
    stride = max(round(robot.control_rate / 50), 1)
    map_times = [time for time, _ in maps]
    last = 0
    for now in _frame_times(trace, runs):
        i = int(np.searchsorted(trace.t, now))
        begun = sum(start < now for start, _ in runs)
        racing = begun > 0 and trace.t[last] < runs[begun - 1][1]
        if racing:
            canvas.use(lines)
            for j in range(last, i, stride):
                canvas.line(points[j : min(j + stride, i) + 1], _SHADES[shades[j]], 0.14)
                canvas.dot(points[j], _SHADES[shades[j]], 0.065)
        elif i > last:
            canvas.use(floor)
            canvas.line(points[[*range(last, i, stride), i]], palette.TRAIL, 0.05)
        last = i

        known = bisect_right(map_times, now)
        believed = maps[max(known - 1, 0)][1] if maps else maze
        if believed is not drawn:
            walls, drawn = canvas.use(canvas.layer()), believed
            canvas.walls(believed)
        frame = canvas.use(floor.copy())
        for layer in (walls, lines):
            frame.paste(layer, mask=layer)
        canvas.polygon(points[i] + _outline(robot, trace.yaw[i]), palette.ROUTE)
        phase = "Search"
        if begun:
            phase = f"Speed run {begun}"
            if timing := timings[begun - 1]:
                phase += (
                    f": {np.clip(now - runs[begun - 1][0] - timing.began, 0, timing.time):.2f} s"
                )
        if failure and now >= min(failure.time_s, trace.t[-1]):
            phase = f"Touched the {failure.wall}" if failure.wall else f"Failed in {failure.cell}"
        canvas.caption(phase, f"{abs(trace.v[i]):.1f} m/s     {now - trace.t[0]:.1f} s")
        yield frame.reduce(2)  # which smooths the edges of lines


def _outline(robot: Robot, yaw: float) -> Floats:
    """The body in cells, with a nose to show which way it faces."""
    side, shoulder = robot.width / 2, robot.front * 0.4
    corners = [
        (-robot.rear, -side),
        (shoulder, -side),
        (robot.front, 0),
        (shoulder, side),
        (-robot.rear, side),
    ]
    return np.array(corners) @ rotation(yaw) / robot.cell
