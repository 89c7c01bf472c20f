"""A race as a GIF, with the map as the robot learns it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from PIL import Image

from micromouse.contest.failure import Diagnosis
from micromouse.maze.geometry import Floats
from micromouse.maze.grid import rotation
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory
from micromouse.viz import palette
from micromouse.viz.canvas import Canvas, save_gif
from micromouse.viz.shapes import cell_boxes
from micromouse.viz.spans import Span, timed_part

_FRAME_MS = 50
_MOST_FRAMES = 200  # for the search, and again for the speed runs
_SHADES = [
    tuple(rgb)
    for rgb in colormaps[palette.SPEED](np.linspace(0, 1, 48), bytes=True)[:, :3].tolist()
]
_TINTS = [tuple((part + 255) // 2 for part in shade) for shade in _SHADES[::2]]  # for their edges


def write_gif(path: Path, frames: Iterator[Image.Image]) -> None:
    save_gif(path, frames, _FRAME_MS, _SHADES + _TINTS)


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


def race_frames(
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
    timings = [timed_part(maze, robot, trace, run) for run in runs]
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
        phase = f"Speed run {begun}" if begun else "Search"
        if begun and (timing := timings[begun - 1]):
            began, _ = runs[begun - 1]
            phase += f": {np.clip(now - began - timing.began, 0, timing.time):.2f} s"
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
