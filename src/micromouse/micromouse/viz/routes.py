"""Pictures of a map, and of the routes that planners find on it."""

import math
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.outputs import save_figure
from micromouse.planning.result import Plan
from micromouse.robot.description import Robot
from micromouse.viz import palette
from micromouse.viz.figure import (
    MAP_INCHES,
    draw_by_speed,
    draw_map,
    draw_profile,
    map_height,
    new_figure,
)

World = Maze | OccupancyGrid
_LONGEST_PROFILE = 1200.0  # s: more than this is an unreadable smear, and slow to sample
_PANELS_A_ROW = 7


def plot_map(path: Path, world: World, robot: Robot) -> None:
    """Just the map, with its start and goal."""
    figure = new_figure(MAP_INCHES, map_height(world))
    draw_map(figure.subplots(), world, robot)
    save_figure(figure, path)


def plot_routes(path: Path, world: World, robot: Robot, plans: dict[str, Plan], title: str) -> None:
    """A few routes share one map and one velocity profile. Many get a small map each."""
    draw = _overlaid if len(plans) <= len(palette.LINES) else _side_by_side
    save_figure(draw(world, robot, plans, title), path)


def _overlaid(world: World, robot: Robot, plans: dict[str, Plan], title: str) -> Figure:
    runs = [p.trajectory if p.time and p.time < _LONGEST_PROFILE else None for p in plans.values()]
    labels = [f"{planner}: {_caption(plan)}" for planner, plan in plans.items()]
    heights = [map_height(world), 1.7] if any(runs) else [map_height(world)]
    if len(plans) == 1:
        title += f"\n{labels[0]}"
    figure = new_figure(MAP_INCHES + 0.8, sum(heights) + 1, title)
    panels = figure.subplots(len(heights), height_ratios=heights, squeeze=False)[:, 0]
    draw_map(panels[0], world, robot)
    for i, (plan, run, colour) in enumerate(zip(plans.values(), runs, palette.LINES, strict=False)):
        if run and len(plans) == 1:
            draw_by_speed(panels[0], run)
            colour = palette.LINES[1]
        else:  # each is thinner than the last, so that all show where they coincide
            _draw_route(panels[0], plan, colour, 1.3 * (len(plans) - i) + 0.3, labels[i])
        if run:
            draw_profile(panels[1], run.t - run.t[0], run.v, colour)
    if len(plans) > 1:
        panels[0].legend(
            loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, fontsize=9
        )
    return figure


def _side_by_side(world: World, robot: Robot, plans: dict[str, Plan], title: str) -> Figure:
    rows = math.ceil(len(plans) / _PANELS_A_ROW)
    height = 2.3 * map_height(world) / MAP_INCHES + 0.5
    figure = new_figure(2.3 * _PANELS_A_ROW, height * rows + 0.3, title)
    for i, (planner, plan) in enumerate(plans.items()):
        axes = figure.add_subplot(rows, _PANELS_A_ROW, i + 1)
        draw_map(axes, world, robot, labels=False)
        _draw_route(axes, plan, palette.ROUTE, 1.5)
        axes.set_title(f"{planner}\n{_caption(plan)}", fontsize=9)
    return figure


def _draw_route(axes: Axes, plan: Plan, colour: str, width: float, label: str = "") -> None:
    axes.plot(*plan.path[:, :2].T, color=colour, linewidth=width, label=label, zorder=4)


def _caption(plan: Plan) -> str:
    if not plan.found:
        return plan.verdict
    driving = "" if plan.time is None else f", {plan.time:.2f} s"
    return f"{plan.moves} moves, {plan.length:.2f} m{driving}"
