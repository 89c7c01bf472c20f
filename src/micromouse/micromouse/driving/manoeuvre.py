"""Small moves from rest: to look about, and to get back to the middle of a cell."""

import math
from dataclasses import replace
from itertools import product

from micromouse.maze.geometry import Pose, cell_at, cell_pose, clearance, wrap
from micromouse.maze.walls import Cell, Maze
from micromouse.robot.description import Robot
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.trajectory import Trajectory

_SHIFTS = (0.0, -0.06, 0.06, -0.15, 0.15, -0.3, 0.3, -0.5, 0.5)  # cells, to make room for a spin
_VEERS = (0.0, -0.08, 0.08)  # rad, before the shift, to get away from a wall alongside
_LOOK = 0.3  # rad
_MOST_YAW_ACCEL = 70.0  # rad/s², while the drive's delay is not yet known
_BETWEEN_READINGS = 0.2  # rad, at most, of a slow sensor


def opening_spin(robot: Robot, pose: Pose) -> Trajectory | None:
    """One full turn to the left, for the mapper's start check."""
    period = max(sensor.period for sensor in robot.sensors) or 1 / robot.control_rate
    yaw_rate = min(robot.yaw_rate, _BETWEEN_READINGS / period)
    yaw_accel = min(0.8 * robot.yaw_accel, _MOST_YAW_ACCEL)
    pieces = Pieces(replace(robot, yaw_rate=yaw_rate, yaw_accel=yaw_accel), pose)
    pieces.spin(math.tau)
    return pieces.trajectory()


def look_about(maze: Maze, robot: Robot, pose: Pose, creep: float) -> Trajectory | None:
    """Gently creep so many metres, spin a little and back, and return. None if there is no room."""
    gentle = replace(robot, yaw_accel=min(robot.yaw_accel / 2, 40.0), accel=robot.accel / 2)
    for share in (1.0, 0.5, 0.0):
        for angle in (_LOOK, -_LOOK):
            pieces = Pieces(gentle, pose)
            pieces.straight(share * creep)
            pieces.spin(angle)
            pieces.spin(-angle)
            pieces.straight(-share * creep)
            move = pieces.trajectory()
            if move is not None and least_gap(move, maze, robot) > robot.cell / 30:
                return move
    return None


def recentre(maze: Maze, robot: Robot, pose: Pose, into: Cell | None = None) -> Trajectory | None:
    """Veer, shift, spin, drive to a cell's middle and square up. None if no such move is clear.

    The cell is `into`, or else whichever is safest to reach.
    """
    x, y, _ = pose
    # From very near a wall, any move will do that goes little nearer.
    gap = clearance(maze.lattice, robot.footprint, *pose, robot.cell)
    safest, widest = None, min(robot.margin / 4, gap / 2)
    for veer, shift in product(_VEERS, _SHIFTS):
        yaw = pose[2] + veer
        there = x + shift * robot.cell * math.cos(yaw), y + shift * robot.cell * math.sin(yaw)
        cell = cell_at(*there, robot.cell)
        if not maze.contains(cell):
            continue
        cells = [into] if into else [cell, *(other for _, other in maze.exits(cell))]
        for target, direction in product(cells, (-1, 1)):
            middle_x, middle_y, _ = cell_pose(target, 0, robot.cell)
            dx, dy = direction * (middle_x - there[0]), direction * (middle_y - there[1])
            bearing = math.atan2(dy, dx) if math.hypot(dx, dy) > robot.cell / 90 else yaw
            if abs(wrap(bearing - yaw)) > math.pi / 2:
                continue
            pieces = Pieces(robot, pose)
            pieces.spin(veer)
            pieces.straight(shift * robot.cell)
            pieces.spin(wrap(bearing - yaw))
            pieces.straight(direction * math.hypot(dx, dy))
            pieces.spin(-math.remainder(bearing, math.pi / 2))
            move = pieces.trajectory()
            if move is not None and (gap := least_gap(move, maze, robot)) > 1.05 * widest:
                safest, widest = move, gap
                if gap > 0.9 * robot.margin:
                    return move
    return safest
