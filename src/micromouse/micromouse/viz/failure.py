"""The part of a race's picture that explains its failure."""

import re
import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from micromouse.contest.failure import Diagnosis
from micromouse.contest.gaps import body_outline, wall_box
from micromouse.maze.grid import rotation
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.trajectory import Trajectory
from micromouse.viz import palette
from micromouse.viz.figure import draw_map

_VIEW = 1.7  # the close-up's half side, in lengths from the axle to the body's farthest point


def draw_failure(
    close_up: Axes, words: Axes, maze: Maze, robot: Robot, run: Trajectory, failure: Diagnosis
) -> None:
    """The robot where it was to be, where it thought it was and where it was; and the figures."""
    draw_map(close_up, maze, robot, labels=False)
    close_up.plot(run.x, run.y, color=palette.TRAIL, linewidth=1)
    mark_wall(close_up, robot, failure)
    for name, pose, colour, style in (
        ("planned", failure.reference, palette.REFERENCE, "-"),
        ("estimate", failure.estimate, palette.ESTIMATE, "--"),
        ("true", failure.truth, palette.TRUTH, "-"),
    ):
        if pose:
            outline = body_outline(robot) @ rotation(pose[2]) + pose[:2]
            close_up.plot(*outline.T, style, color=colour, linewidth=1.2, label=name)
    x, y, _ = failure.truth or failure.estimate
    reach = _VIEW * np.hypot(*body_outline(robot).T).max()
    close_up.set(xlim=(x - reach, x + reach), ylim=(y - reach, y + reach))
    close_up.spines[:].set(visible=True, color=palette.TRAIL)
    close_up.legend(
        loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, frameon=False, fontsize=9,
        handlelength=1.4, columnspacing=1,
    )  # fmt: skip

    lines = []
    for label, text in failure.in_words():
        unbroken = re.sub(r"(?<=\d) |(?<=\d,) ", "\N{NO-BREAK SPACE}", text)  # cells and units
        lines.append(textwrap.fill(f"{label.capitalize()}: {unbroken}", 40))
    words.set_axis_off()
    words.text(0, 1, "\n".join(lines), va="top", fontsize=10, linespacing=1.5, parse_math=False)


def mark_wall(axes: Axes, robot: Robot, failure: Diagnosis) -> None:
    if failure.wall_index:
        middle, half = wall_box(robot, failure.wall_index)
        west, south = middle - half
        axes.add_patch(Rectangle((west, south), *2 * half, color=palette.ROUTE, linewidth=0))
