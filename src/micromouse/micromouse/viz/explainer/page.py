"""A story as one web page that needs no other file."""

import html
import json
from pathlib import Path
from string import Template

import numpy as np

from micromouse import outputs
from micromouse.maze.walls import UNKNOWN, WALL
from micromouse.planning.catalogue import PLANNERS
from micromouse.viz import palette
from micromouse.viz.explainer.story import Story
from micromouse.viz.shapes import solid_runs, wall_runs

_HERE = Path(__file__).parent


def write_page(path: Path, story: Story) -> None:
    maze = story.maze

    def walls(state: int) -> list[list[int]]:
        return [] if story.blocks else wall_runs(maze, state).astype(int).tolist()

    data = {
        "width": maze.width,
        "height": maze.height,
        "start": maze.start,
        "goals": maze.goals,
        "walls": walls(WALL),
        "unknown": walls(UNKNOWN),
        "solid": solid_runs(maze).tolist(),
        "rowsDown": story.rows_down,
        "nodes": {
            name: np.round(story.nodes[name], 4).tolist() for name in story.nodes.dtype.names or ()
        },
        "firstValues": None if story.first_values is None else story.first_values.tolist(),
        "route": story.result.states,
        "lastStep": story.last_step,
        "notes": story.notes,
        "ending": story.ending[0].upper() + story.ending[1:] + ".",
        "kind": story.kind,
        "shown": story.shown,
        "weight": story.weight,
    }
    page = Template((_HERE / "page.html").read_text(encoding="utf-8")).substitute(
        name=html.escape(story.name),
        planner=story.planner,
        summary=html.escape(PLANNERS[story.planner]),
        colours=" ".join(f"--{name}: {colour};" for name, colour in palette.named().items()),
        data=json.dumps(data, separators=(",", ":")),  # numbers and our own words only
        script=(_HERE / "page.js").read_text(encoding="utf-8"),
    )
    outputs.write(path, page)
