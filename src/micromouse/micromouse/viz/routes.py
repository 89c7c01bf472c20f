"""Pictures of a map, and of the routes that planners find on it."""

from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from micromouse.cli.answer import Answer
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.viz import palette
from micromouse.viz.figure import (
    MAP_INCHES,
    draw_by_speed,
    draw_map,
    draw_profile,
    map_height,
    new_figure,
    save,
)

World = Maze | OccupancyGrid
_LONGEST_PROFILE = 1200.0  # s: more than this is an unreadable smear, and slow to sample
_PANELS_A_ROW = 7


def plot_map(path: Path, world: World, robot: Robot) -> None:
    """Just the map, with its start and goal."""
    figure = new_figure(MAP_INCHES, map_height(world))
    draw_map(figure.subplots(), world, robot)
    save(figure, path)


def plot_routes(path: Path, world: World, robot: Robot, answers: list[Answer], title: str) -> None:
    """A few routes share one map and one velocity profile. Many get a small map each."""
    draw = _overlaid if len(answers) <= len(palette.LINES) else _side_by_side
    save(draw(world, robot, answers, title), path)


def _overlaid(world: World, robot: Robot, answers: list[Answer], title: str) -> Figure:
    runs = [a.trajectory() if a.time and a.time < _LONGEST_PROFILE else None for a in answers]
    heights = [map_height(world), 1.7] if any(runs) else [map_height(world)]
    if len(answers) == 1:
        title += f"\n{answers[0].planner}: {_caption(answers[0])}"
    figure = new_figure(MAP_INCHES + 0.8, sum(heights) + 1, title)
    panels = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    draw_map(panels[0], world, robot)
    for i, (answer, run, colour) in enumerate(zip(answers, runs, palette.LINES, strict=False)):
        if run and len(answers) == 1:
            draw_by_speed(panels[0], run)
            colour = palette.LINES[1]
        else:  # each is thinner than the last, so that all show where they coincide
            _draw_route(panels[0], answer, colour, 1.3 * (len(answers) - i) + 0.3)
        if run:
            draw_profile(panels[1], run.t - run.t[0], run.v, colour)
    if len(answers) > 1:
        panels[0].legend(
            loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9
        )
    return figure


def _side_by_side(world: World, robot: Robot, answers: list[Answer], title: str) -> Figure:
    rows = -(-len(answers) // _PANELS_A_ROW)
    height = 2.3 * map_height(world) / MAP_INCHES + 0.5
    figure = new_figure(2.3 * _PANELS_A_ROW, height * rows + 0.3, title)
    for i, answer in enumerate(answers):
        axes = figure.add_subplot(rows, _PANELS_A_ROW, i + 1)
        draw_map(axes, world, robot, labels=False)
        _draw_route(axes, answer, palette.ROUTE, 1.5)
        axes.set_title(f"{answer.planner}\n{_caption(answer)}", fontsize=9)
    return figure


def _draw_route(axes: Axes, answer: Answer, colour: str, width: float) -> None:
    label = f"{answer.planner}: {_caption(answer)}"
    axes.plot(*answer.points.T, color=colour, linewidth=width, label=label, zorder=4)


def _caption(answer: Answer) -> str:
    if not answer.found:
        return answer.outcome
    driving = "" if answer.time is None else f", {answer.time:.2f} s"
    return f"{answer.moves} moves, {answer.length:.2f} m{driving}"
