"""A story as one web page that needs no other file."""

from pathlib import Path

import numpy as np

from micromouse import outputs
from micromouse.maze.walls import UNKNOWN, WALL
from micromouse.planning.catalogue import PLANNERS
from micromouse.viz.explainer.story import Story
from micromouse.viz.shapes import solid_runs, wall_runs
from micromouse.viz.web.page import assemble


def write_page(path: Path, story: Story) -> None:
    maze, meeting = story.maze, story.meeting
    ending = story.ending[0].upper() + story.ending[1:] + "."

    def walls(state: int) -> list[list[int]]:
        return [] if story.blocks else wall_runs(maze, state).astype(int).tolist()

    data: dict[str, object] = {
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
        "found": story.result.found,
        "ending": ending if story.result.found else f"Goal not reached. {ending}",
        "meeting": meeting and {"step": meeting[0], "cell": meeting[1]},
        "marks": story.marks,
        "figures": list(story.figures),
        "kind": story.kind,
        "shown": story.shown,
        "weight": story.weight,
    }
    title = f"{story.planner} on {story.name}"
    outputs.write(path, assemble(Path(__file__).parent, title, PLANNERS[story.planner], data))
