"""Drawing onto a user's own axes, and the pictures that notebooks show."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from micromouse.errors import InputError
from micromouse.maze.grid import OccupancyGrid
from micromouse.maze.walls import Maze
from micromouse.recording.result import RaceResult
from micromouse.robot.description import Robot
from micromouse.robot.reader import load_robot
from micromouse.trajectory.trajectory import Trajectory
from micromouse.viz import palette
from micromouse.viz.figure import (
    MAP_INCHES,
    draw_by_speed,
    draw_map,
    draw_profile,
    map_height,
    new_figure,
)

_INCHES = 4.5  # of a map in a notebook


def draw(
    *things: Any, ax: Axes | None = None, robot: Robot | None = None, colorbar: bool = True
) -> Axes:
    """Draw onto matplotlib axes, by default the current ones. Their data are in metres.

    Args:
        things: Any of a maze, an occupancy grid, a trajectory (coloured by speed), a route or its
            cells, and a race's result (its maze and its true path).
        ax: The axes, which are also returned.
        robot: Gives a maze its scale. By default that of a result among the things, or 0.18 m.
        colorbar: Whether a line that is coloured by speed gets a scale beside the axes.
    """
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    raced = (thing.robot for thing in things if isinstance(thing, RaceResult))
    robot = robot or next(raced, None) or load_robot("club")
    for thing in things:
        if isinstance(thing, RaceResult):
            truth = thing.recording.setup.true_maze
            draw(truth, thing.trace, ax=ax, robot=robot, colorbar=colorbar)
        elif isinstance(thing, Maze | OccupancyGrid):
            draw_map(ax, thing, robot)
        elif isinstance(thing, Trajectory):
            draw_by_speed(ax, thing, colorbar)
            ax.update_datalim(np.column_stack((thing.x, thing.y)))
            ax.set_aspect("equal")
            ax.autoscale_view()  # which leaves a map's limits as they are
        else:
            cells = np.asarray(getattr(thing, "cells", thing))
            if cells.shape[1:] != (2,):
                raise InputError(f"cannot draw {type(thing).__name__}: see help(micromouse.draw)")
            ax.plot(*(cells.T + 0.5) * robot.cell, color=palette.ROUTE, zorder=4)
    return ax


def png(thing: Maze | OccupancyGrid | Trajectory) -> bytes:
    if isinstance(thing, Trajectory):
        figure = new_figure(2 * _INCHES, 0.8 * _INCHES)
        path, profile = figure.subplots(1, 2)
        if len(thing.table):
            draw(thing, ax=path).set(xlabel="x (m)", ylabel="y (m)")
        draw_profile(profile, thing.t, thing.v)
    else:
        figure = new_figure(_INCHES, _INCHES * map_height(thing) / MAP_INCHES)
        draw(thing, ax=figure.subplots())
    figure.savefig(file := io.BytesIO(), format="png", dpi=100)
    return file.getvalue()
