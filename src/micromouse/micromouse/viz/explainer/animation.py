"""A story as a GIF."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from micromouse.viz import palette
from micromouse.viz.canvas import Canvas, save_gif
from micromouse.viz.explainer.story import Story

_MOST_FRAMES = 200
_MOST_PIXELS = 1e8  # in all frames together
_SECONDS = 16  # at most: a short story has up to half a second for a step
_FILLS = (palette.FLOOR, palette.GOAL, palette.CLOSED, palette.CLOSED_BACKWARD, palette.OPEN)
_GOAL, _CLOSED, _CLOSED_BACKWARD, _OPEN = range(1, len(_FILLS))


def write_gif(path: Path, story: Story) -> None:
    canvas = Canvas(story.maze)
    frames = min(story.last_step + 1, _MOST_FRAMES, int(_MOST_PIXELS / np.prod(canvas.size)))
    steps = np.linspace(0, story.last_step, frames).round().astype(int).tolist()
    save_gif(path, _frames(canvas, story, steps), min(_SECONDS * 1000 // frames, 500))


def _frames(canvas: Canvas, story: Story, steps: list[int]) -> Iterator[Image.Image]:
    maze, nodes = story.maze, story.nodes
    walls = canvas.use(canvas.layer())
    canvas.walls(maze, thin=not story.blocks)
    figures = {"g": nodes["g"], "h": nodes["h"], "f": nodes["g"] + story.weight * nodes["h"]}
    closed = np.where(nodes["backward"], _CLOSED_BACKWARD, _CLOSED)
    marks, meeting = story.marks, story.meeting
    ending = "found" if story.result.found else "goal not reached"
    for step in steps:
        listed = (nodes["opened"] <= step) & (step < nodes["dropped"])
        waiting = listed & (step < nodes["taken"])
        fills = np.zeros((maze.height, maze.width), np.uint8)  # indices into _FILLS
        fills[tuple(np.array(maze.goals).T[::-1])] = _GOAL
        fills[nodes["y"][listed], nodes["x"][listed]] = closed[listed]
        fills[nodes["y"][waiting], nodes["x"][waiting]] = _OPEN
        frame = canvas.use(canvas.blank())
        canvas.cells(fills, _FILLS)
        frame.paste(walls, mask=walls)

        path = story.result.states if step == story.last_step else _path_taken(story, step)
        canvas.line(
            np.add(path, 0.5), palette.ROUTE_BEHIND if canvas.has_labels else palette.ROUTE, 0.12
        )
        for made, *place in marks:
            if made <= step:
                canvas.dot(place, palette.MARK, 0.075)
        for goal in maze.goals:
            canvas.ring(goal, palette.GOAL_MARK)
        canvas.ring(maze.start, palette.START_MARK)
        if path:
            canvas.ring(path[-1], palette.ROUTE)
        if meeting and meeting[0] <= step:
            canvas.ring(meeting[1], palette.MEETING)
        if canvas.has_labels:
            values = np.full(fills.shape, -1.0)
            if story.first_values is not None:
                values[:] = story.first_values
            values[nodes["y"][listed], nodes["x"][listed]] = figures[story.shown][listed]
            for y, x in np.argwhere(values >= 0).tolist():
                canvas.label((x, y), f"{round(values[y, x], 1):g}")
        state = ending if step == story.last_step else f"step {step:,}"
        canvas.caption(
            f"{story.planner}, showing {story.shown}" if canvas.has_labels else story.planner, state
        )
        yield frame


def _path_taken(story: Story, step: int) -> list[tuple[int, int]]:
    """The cells from the root to the node that was taken at this step."""
    rows = np.flatnonzero(story.nodes["taken"] == step).tolist()
    parents = story.nodes["parent"]
    while rows and parents[rows[-1]] >= 0:
        rows.append(parents[rows[-1]])
    return story.nodes[["x", "y"]][rows[::-1]].tolist()
