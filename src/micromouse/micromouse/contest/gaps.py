"""The shapes of the body and the walls, and the gap between them, for many poses at once.

A wall or post is named by its row and column in the lattice.
"""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from micromouse.maze.geometry import Floats
from micromouse.robot.description import Robot

_CORNERS = np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)])
#: From a cell, the places in the lattice that a body whose axle is in it can reach
_AROUND = np.argwhere(np.ones((5, 5))) - 2


def body_outline(robot: Robot) -> Floats:
    """Points round the body, anticlockwise and back to the first, in the robot's frame."""
    radius, side = robot.corner_radius, robot.width / 2 - robot.corner_radius
    front, rear = robot.front - radius, radius - robot.rear
    points = [
        (x + radius * math.cos(angle), y + radius * math.sin(angle))
        for quarter, (x, y) in enumerate(
            [(front, side), (rear, side), (rear, -side), (front, -side)]
        )
        for angle in (quarter + np.linspace(0, 1, 13 if radius else 1)) * math.pi / 2
    ]
    return np.array(points + points[:1])


def wall_box(robot: Robot, index: ArrayLike) -> tuple[Floats, Floats]:
    """The middle and the half sides of a wall or post, or of many, each as x and y."""
    place = np.asarray(index)[..., ::-1]
    return place * robot.cell / 2, np.where(place % 2, robot.cell - robot.wall, robot.wall) / 2


def gaps(robot: Robot, poses: Floats, walls: NDArray) -> Floats:
    """From the body at each pose to that row's wall or, if they overlap, minus the depth."""
    middle, half = wall_box(robot, walls)
    # The body is a rectangle, grown all round by its corners' radius.
    core = np.array([robot.front + robot.rear, robot.width]) / 2 - robot.corner_radius
    heading = np.exp(1j * poses[:, 2:])
    offset = (
        _complex(poses[:, None, :2] - middle[:, None]) + heading * (robot.front - robot.rear) / 2
    )
    body_to_wall = _from_box(offset + heading * _complex(_CORNERS * core), half[:, None])
    wall_to_body = _from_box((_complex(_CORNERS * half[:, None]) - offset) * heading.conj(), core)
    # Rectangles that no side parts overlap. Others are nearest at a corner of one of them.
    parted = np.maximum(body_to_wall[0], wall_to_body[0])
    apart = np.minimum(body_to_wall[1], wall_to_body[1])
    return np.where(parted > 0, apart, parted) - robot.corner_radius


def nearest_walls(robot: Robot, solid: NDArray[np.bool_], poses: Floats) -> NDArray:
    """For each pose, the one of the lattice's `solid` places that is nearest to the body."""
    last = np.array(solid.shape) - 1
    cells = np.nan_to_num(poses[:, 1::-1]) // robot.cell
    around = (2 * cells[:, None] + 1 + _AROUND).clip(0, last).astype(int)
    rows, places = np.nonzero(solid[around[..., 0], around[..., 1]])
    found = np.full(around.shape[:2], np.inf)
    found[rows, places] = gaps(robot, poses[rows], around[rows, places])
    return around[np.arange(len(poses)), found.argmin(axis=1)]


def _from_box(corners: NDArray, half: Floats) -> tuple[Floats, Floats]:
    """How far each row of corners lies beyond one side of a box, and how far its nearest is."""
    points = np.stack((corners.real, corners.imag), axis=-1)
    beyond = np.maximum((points - half).min(axis=1), (-points - half).min(axis=1)).max(axis=1)
    return beyond, np.abs(_complex(np.maximum(np.abs(points) - half, 0))).min(axis=1)


def _complex(points: Floats) -> NDArray:
    return points[..., 0] + 1j * points[..., 1]
