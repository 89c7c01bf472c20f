"""Simulated IR range sensors on a moving robot: when each measures, and from where."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, wrap
from micromouse.maze.walls import Maze
from micromouse.records import pack_all
from micromouse.robot.description import Robot
from micromouse.sim.arena import Arena, Grid, cast_fan
from micromouse.sim.conditions import Conditions, Part, named_conditions, random_for
from micromouse.sim.optics import Optics, new_optics, reading

_BATCH = 1024  # ticks of random numbers drawn at a time


class Dice:
    """Random numbers for a kernel: a row for each tick, of some normal and then some uniform."""

    def __init__(self, random: np.random.Generator, normal: int, uniform: int) -> None:
        self._random, self._normal = random, normal
        self.table = np.empty((_BATCH, normal + uniform))
        self._row = -1

    def roll(self) -> int:
        """The next row of `table`."""
        self._row = (self._row + 1) % _BATCH
        if self._row == 0:
            normal, uniform = np.hsplit(self.table, [self._normal])
            normal[:] = self._random.standard_normal(normal.shape)
            uniform[:] = self._random.random(uniform.shape)
        return self._row


@dataclass
class Mounted:
    """A sensor on the robot."""

    optics: Optics
    x: float
    y: float
    yaw: float
    period: float
    phase: float
    wait: float  #: until a reading is fetched, if it has no clock of its own
    age_of_wait: float  #: the share of that wait by which a reading is old
    age: float  #: and the seconds beside


@dataclass
class World:
    grid: Grid
    newest: int = 0  #: the row of the ring of poses


class IrSensors:
    """A robot's sensors in a maze. `ranges` and `stamps` hold the newest reading of each."""

    def __init__(
        self, maze: Maze, robot: Robot, conditions: str | Conditions = "standard", seed: int = 0
    ):
        errors = named_conditions(conditions)
        random = random_for(Part.SENSORS, maze, seed)
        count, tick = len(robot.sensors), 1 / robot.control_rate
        self.arena = Arena(maze, robot, errors, seed)
        self.ranges = np.full(count, np.nan)
        self.stamps = np.full(count, -np.inf)
        self.dice = Dice(random, normal=2 * count, uniform=count)
        self.sensors = pack_all(
            [
                Mounted(
                    optics=new_optics(sensor, robot, errors, random),
                    x=sensor.x,
                    y=sensor.y,
                    yaw=sensor.yaw + errors.ir_aim * random.uniform(-1, 1),
                    period=sensor.period,
                    phase=sensor.period * random.random(),
                    wait=tick * random.random(),
                    age_of_wait=errors.reading_age_ticks,
                    age=errors.reading_age_periods * sensor.period,
                )
                for sensor in robot.sensors
            ]
        )
        self.world = pack_all([World(self.arena.grid)])
        slowest = max(sensor.period for sensor in robot.sensors)
        oldest = errors.reading_age_ticks + errors.reading_age_periods * slowest / tick
        #: A ring of (time, x, y, yaw), with room for reads that come faster than the ticks
        self.path = np.full((4 * math.ceil(oldest) + 4, 4), np.nan)

    def read(self, time: float, pose: Pose) -> None:
        """`pose` is in the frame of the maze as drawn. If time has not moved, it was put there."""
        (x, y, yaw), (east, north) = pose, self.arena.stretch
        read_sensors(
            self.world,
            self.sensors,
            self.arena.boxes,
            self.path,
            (float(time), float(x * east), float(y * north), float(yaw)),
            self.dice.table,
            self.dice.roll(),
            self.ranges,
            self.stamps,
        )


@kernel
def read_sensors(
    box: Sequence[World],
    sensors: Sequence[Mounted],
    boxes: Floats,
    path: Floats,
    now: tuple[float, float, float, float],
    dice: Floats,
    roll: int,
    ranges: Floats,
    stamps: Floats,
) -> None:
    """Note the time and the true pose, and update each sensor that has a new reading."""
    world, time, count = box[0], now[0], len(sensors)
    elapsed = time - path[world.newest, 0]
    if not elapsed > 0:  # it has just been set down, and has no past
        path[world.newest, 0] = math.nan
    world.newest = (world.newest + 1) % len(path)
    for column in range(4):
        path[world.newest, column] = now[column]
    for i in range(count):
        sensor = sensors[i]
        wait = sensor.wait
        if sensor.period > 0 and elapsed > 0:
            wait = (time + sensor.phase) % sensor.period
            if wait >= elapsed:
                continue
        x, y, yaw = _pose_at(path, world, time - sensor.age - sensor.age_of_wait * wait)
        cos, sin = math.cos(yaw), math.sin(yaw)
        x, y = x + cos * sensor.x - sin * sensor.y, y + sin * sensor.x + cos * sensor.y
        cast_fan(boxes, world.grid, sensor.optics.fan, float(x), float(y), yaw + sensor.yaw)
        luck = dice[roll, 2 * count + i]
        ranges[i] = reading(sensor.optics, dice[roll, i], dice[roll, count + i], luck)
        stamps[i] = time  # whoever fetches a reading cannot know how old it is


@kernel
def _pose_at(path: Floats, world: World, time: float) -> Pose:
    """Between two of the ring's poses, or the oldest that it has."""
    after = world.newest
    for _ in range(len(path) - 1):
        before = (after - 1) % len(path)
        if math.isnan(path[before, 0]):
            break
        if path[before, 0] <= time:
            back = (path[after, 0] - time) / (path[after, 0] - path[before, 0])
            return (
                path[after, 1] - back * (path[after, 1] - path[before, 1]),
                path[after, 2] - back * (path[after, 2] - path[before, 2]),
                path[after, 3] - back * wrap(path[after, 3] - path[before, 3]),
            )
        after = before
    return path[after, 1], path[after, 2], path[after, 3]
