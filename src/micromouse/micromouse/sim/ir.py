"""Simulated IR range sensors: ray casting, noise and faults."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, wrap
from micromouse.maze.walls import WALL, Lattice, Maze
from micromouse.records import Record, Records, boxed, record, records
from micromouse.robot.description import Robot
from micromouse.sim.conditions import CLASSIC_CELL, Conditions, named_conditions

_BATCH = 1024  # ticks of random numbers drawn at a time
_LEAST_NOISE = 1e-6  # m; even an ideal sensor flickers, or it would look stuck


class IrSensors:
    """A robot's sensors in a maze. `ranges` and `stamps` hold the newest reading of each."""

    def __init__(
        self, maze: Maze, robot: Robot, conditions: str | Conditions = "standard", seed: int = 0
    ):
        errors = named_conditions(conditions)
        self._random = np.random.default_rng([seed, 1])
        self.lattice = maze.lattice  #: may be replaced, to put up or take down a wall
        self.ranges = np.full(len(robot.sensors), np.nan)
        self.stamps = np.full(len(robot.sensors), -np.inf)
        model = record(
            cell=robot.cell,
            wall=robot.wall,
            noise=max(errors.ir_noise * robot.cell / CLASSIC_CELL, _LEAST_NOISE),
            noise_of_range=errors.ir_noise_of_range,
            faulty=errors.ir_faulty,
            time=math.nan,  # of the previous read, and the pose then
            x=0.0,
            y=0.0,
            yaw=0.0,
        )
        self._model = boxed(model)
        self._sensors = records(
            [
                {
                    "x": sensor.x,
                    "y": sensor.y,
                    "yaw": sensor.yaw,
                    "min_range": sensor.min_range,
                    "max_range": sensor.max_range,
                    "period": sensor.period,
                    "folds_back": sensor.folds_back,
                    "scale": 1 + self._random.uniform(-errors.ir_scale, errors.ir_scale),
                }
                for sensor in robot.sensors
            ]
        )
        self._used = _BATCH

    def read(self, time: float, pose: Pose) -> None:
        if self._used == _BATCH:
            self._normal = self._random.standard_normal((_BATCH, len(self.ranges)))
            self._uniform = self._random.random((_BATCH, len(self.ranges)))
            self._used = 0
        _read(
            self._model,
            self._sensors,
            self.lattice,
            time,
            *pose,
            self._normal[self._used],
            self._uniform[self._used],
            self.ranges,
            self.stamps,
        )
        self._used += 1


@kernel
def _read(
    box: Records,
    sensors: Records,
    lattice: Lattice,
    time: float,
    x: float,
    y: float,
    yaw: float,
    normal: Floats,
    uniform: Floats,
    ranges: Floats,
    stamps: Floats,
) -> None:
    model = box[0]
    elapsed = time - model.time
    for i in range(len(sensors)):
        sensor = sensors[i]
        stamp, back = time, 0.0
        if sensor.period > 0 and elapsed > 0:
            # It measures on its own clock. Whoever polls it can only guess when that was.
            age = time % sensor.period
            if age >= elapsed:
                continue
            stamp, back = time - min(elapsed, sensor.period) / 2, age / elapsed
        then_yaw = yaw - back * wrap(yaw - model.yaw)
        cos, sin = math.cos(then_yaw), math.sin(then_yaw)
        distance = cast_ray(
            lattice,
            model.cell,
            model.wall,
            x - back * (x - model.x) + cos * sensor.x - sin * sensor.y,
            y - back * (y - model.y) + sin * sensor.x + cos * sensor.y,
            then_yaw + sensor.yaw,
            1.25 * sensor.max_range,  # noise can bring a farther wall into range
        )
        ranges[i], stamps[i] = _reading(model, sensor, distance, normal[i], uniform[i]), stamp
    model.time, model.x, model.y, model.yaw = time, x, y, yaw


@kernel
def _reading(model: Record, sensor: Record, distance: float, normal: float, luck: float) -> float:
    """What the sensor reports for a true distance, in the terms of REP 117."""
    if luck < model.faulty:
        kind = luck / model.faulty
        if kind < 0.5:
            return sensor.min_range + 2 * kind * (sensor.max_range - sensor.min_range)
        return math.nan if kind < 0.75 else math.inf
    if distance == math.inf:
        return math.inf
    if sensor.folds_back and distance < sensor.min_range:
        distance = sensor.min_range**3 / max(distance, 1e-3) ** 2
    measured = distance * sensor.scale + normal * (model.noise + model.noise_of_range * distance)
    if measured < sensor.min_range:
        return sensor.min_range if sensor.folds_back else -math.inf
    return measured if measured <= sensor.max_range else math.inf


@kernel
def cast_ray(
    lattice: Lattice, cell: float, wall: float, x: float, y: float, angle: float, reach: float
) -> float:
    """The distance to the first wall or post, or infinity if there is none within `reach`."""
    nearest = math.inf
    cos, sin = math.cos(angle), math.sin(angle)
    # Whatever a ray hits, it hits on a face beside a line of posts: try each set of lines in turn.
    for north_south in (True, False):
        start, rate, side, drift = (x, cos, y, sin) if north_south else (y, sin, x, cos)
        if abs(rate) < 1e-12:
            continue
        step = 1 if rate > 0 else -1
        line = step * math.ceil((step * start + wall / 2) / cell)
        while True:
            distance = (line * cell - step * wall / 2 - start) / rate
            if distance > min(reach, nearest):
                break
            post, past = divmod(side + drift * distance + wall / 2, cell)
            element = 2 * int(post) + (1 if past > wall else 0)
            row, column = (element, 2 * line) if north_south else (2 * line, element)
            inside = 0 <= row < lattice.shape[0] and 0 <= column < lattice.shape[1]
            if inside and lattice[row, column] == WALL:
                nearest = distance
            line += step
    return nearest
