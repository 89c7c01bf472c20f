"""From the fan of ranges that Gazebo renders for an IR sensor, to what its kind would report."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from micromouse.maze.geometry import Floats
from micromouse.records import pack_all
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions
from micromouse.sim.optics import fan_angles, new_optics, reading

NEAR_CLIP = 0.002  #: m; Gazebo gives -inf for anything nearer
#: Gazebo's walls stand exactly as drawn, and its rays point exactly as the model says.
CONDITIONS = replace(Conditions(), pitch=0.0, misplacement=0.0, ir_beam=0.0)
_STEEPEST = 8.0  # tangent of incidence, beyond which two rays have met different surfaces


class Scans:
    """Every surface counts as a white wall."""

    def __init__(self, robot: Robot, seed: int = 0, conditions: Conditions = CONDITIONS) -> None:
        self._random = random = np.random.default_rng(seed)
        self._sensors = pack_all([new_optics(s, robot, conditions, random) for s in robot.sensors])
        self._angles = [fan_angles(sensor, robot.wall) for sensor in robot.sensors]
        self.reading(0, np.ones_like(self._angles[0]))  # compile now, and not under way

    def reading(self, number: int, ranges: Sequence[float] | Floats) -> float:
        """Of the robot's sensor with that number. NaN for a scan with other rays than its own."""
        sensor, angles = self._sensors[number], self._angles[number]
        if len(ranges) != len(angles):
            return np.nan
        distances = np.maximum(ranges, NEAR_CLIP, dtype=float)
        distances[np.isnan(distances)] = np.inf
        sensor.fan.distance[: len(angles)] = distances
        sensor.fan.brightness[: len(angles)] = _cos_incidence(angles, distances)
        random = self._random
        return reading(sensor, random.normal(), random.normal(), random.random())


def _cos_incidence(angles: Floats, distances: Floats) -> Floats:
    """Along a surface, the slope of log(distance) against angle is the tangent of incidence."""
    slopes = np.pad(np.diff(np.log(np.minimum(distances, 1e6))) / np.diff(angles), 1, "constant")
    joined = np.abs(slopes) < _STEEPEST
    joined[[0, -1]] = False
    slopes[~joined] = 0.0
    tangents = (slopes[:-1] + slopes[1:]) / np.maximum(1 * joined[:-1] + joined[1:], 1)
    return 1 / np.hypot(1, tangents)
