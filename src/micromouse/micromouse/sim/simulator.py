"""The embedded simulator: one robot in one maze, the same for the same seed."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from micromouse.errors import InputError
from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, Pose, cell_pose
from micromouse.maze.walls import Maze
from micromouse.records import pack_all
from micromouse.robot.description import Robot
from micromouse.sim.conditions import (
    CLASSIC_CELL,
    Conditions,
    Mishap,
    Part,
    named_conditions,
    random_for,
)
from micromouse.sim.drive import Drive, drive_tick, new_drive
from micromouse.sim.ir import Dice, IrSensors, Mounted, World, read_sensors
from micromouse.sim.mishaps import Tampering
from micromouse.sim.odometry import Motion, read_gyro


class Simulator:
    """Takes speed commands and gives sensor readings, one control tick at a time.

    The stack may read `time`, `odometry`, `counts`, `yaw_rate`, `ranges` and `stamps`.
    `truth`, `pose` and `contacts` are for whoever judges it, in the frame of the maze as drawn.
    """

    def __init__(
        self,
        maze: Maze,
        robot: Robot,
        conditions: str | Conditions = "standard",
        seed: int = 0,
        believed: Robot | None = None,
    ):
        """`believed` is the description that the robot's software has, if that is another."""
        robot, believed = _wired_as(robot, believed or robot), believed or robot
        errors = named_conditions(conditions)
        random = random_for(Part.DRIVE, maze, seed)
        self._rate = robot.control_rate
        self._ticks = 0
        self._ir = ir = IrSensors(maze, robot, errors, seed)
        boxed = pack_all([new_drive(robot, believed, ir.arena.grid, errors, random)])
        self._drive = boxed[0]
        delay = round(errors.delay_ticks) + random.integers(round(errors.extra_delay_ticks) + 1)
        self._commands = deque([(0.0, 0.0)] * int(delay))
        self._dice = Dice(random, normal=2, uniform=1)
        self._state = (
            *(boxed, self._dice.table, ir.arena.boxes),
            *(ir.world, ir.sensors, ir.path, ir.dice.table, ir.ranges, ir.stamps),
        )
        self._touching = False

        self.time = 0.0
        self.truth: Motion
        self.odometry: Motion = (0.0, 0.0, 0.0, 0.0, 0.0)
        self.yaw_rate = float(self._drive.gyro.bias)  #: the gyro's reading; NaN if none is fitted
        self.ranges, self.stamps = self._ir.ranges, self._ir.stamps
        self.contacts = 0
        self.is_stalled = False  #: the robot's computer is, so it misses this tick
        self.tampering: Tampering | None = None

        random = random_for(Part.START, maze, seed)
        x, y, yaw = cell_pose(maze.start, maze.heading, robot.cell)
        offset = errors.start_offset * robot.cell / CLASSIC_CELL * math.sqrt(random.random())
        bearing = random.uniform(0, math.tau)
        yaw += random.uniform(-1, 1) * errors.start_angle
        yaw += errors.start_turn if isinstance(errors, Mishap) else 0.0
        self.place((x + offset * math.cos(bearing), y + offset * math.sin(bearing), yaw))
        if isinstance(errors, Mishap):
            random = random_for(Part.MISHAP, maze, seed)
            self.tampering = Tampering(errors, believed, self._drive, random)
            self.ranges = self.ranges.copy()
            self.tampering.spoil(self, ir.ranges)

    @property
    def pose(self) -> Pose:
        return self.truth[:3]

    @property
    def counts(self) -> tuple[int, int]:
        """The left and right encoders."""
        left, right = self._drive.encoders.counts.tolist()
        return left, right

    def step(self, v: float, w: float) -> None:
        self._commands.append((float(v), float(w)))
        v, w = self._commands.popleft()
        if self.tampering:
            v, w = self.tampering.command(v, w)
        self._ticks += 1
        self.time = self._ticks / self._rate
        self.truth, self.odometry, self.yaw_rate, touching = _tick(
            *self._state, self._dice.roll(), self._ir.dice.roll(), self.time, v, w
        )
        self.contacts += touching and not self._touching
        self._touching = touching
        if self.tampering:
            self.tampering.spoil(self, self._ir.ranges)

    def place(self, pose: Pose) -> None:
        """Pick the robot up and set it down at rest. Its encoders notice nothing."""
        body, (east, north) = self._drive.body, self._ir.arena.stretch
        x, y, yaw = map(float, pose)
        body.x, body.y, body.yaw = x * east, y * north, yaw
        body.v = body.sideways = body.w = 0.0
        self.truth = (x, y, yaw, 0.0, 0.0)
        self._ir.read(self.time, (x, y, yaw))

    def rebuild(self, maze: Maze) -> None:
        """Change the walls around the robot. Those that a file leaves unknown are built."""
        self._ir.arena.rebuild(maze)


def _wired_as(robot: Robot, believed: Robot) -> Robot:
    """The robot with its sensors in the order in which its software reads them."""
    by_name = {sensor.name: sensor for sensor in robot.sensors}
    if missing := [sensor.name for sensor in believed.sensors if sensor.name not in by_name]:
        raise InputError(
            f"{robot.name} has no sensor {', '.join(missing)}, which {believed.name} reads:"
            f" it has {', '.join(by_name) or 'none'}"
        )
    if robot.cell != believed.cell:
        raise InputError(f"{robot.name} and {believed.name} are for cells of different sizes")
    return replace(robot, sensors=tuple(by_name[sensor.name] for sensor in believed.sensors))


@kernel
def _tick(
    box: Sequence[Drive],
    dice: Floats,
    boxes: Floats,
    world: Sequence[World],
    sensors: Sequence[Mounted],
    path: Floats,
    ir_dice: Floats,
    ranges: Floats,
    stamps: Floats,
    roll: int,
    ir_roll: int,
    time: float,
    v: float,
    w: float,
) -> tuple[Motion, Motion, float, bool]:
    """All of a tick in one call, since each call from Python costs a microsecond or two."""
    drive = box[0]
    (x, y, yaw, v, w), odometry, touching = drive_tick(drive, boxes, v, w, dice[roll, 2])
    body = drive.body
    now = time, body.x, body.y, body.yaw
    read_sensors(world, sensors, boxes, path, now, ir_dice, ir_roll, ranges, stamps)
    cell = body.footprint.cell
    truth = x * cell / body.grid.pitch_x, y * cell / body.grid.pitch_y, yaw, v, w
    return truth, odometry, read_gyro(drive.gyro, w, dice[roll, 0], dice[roll, 1]), touching
