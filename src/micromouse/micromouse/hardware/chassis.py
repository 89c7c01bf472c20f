"""For the emulators: all of a robot but its board. Motors, encoders and sensors, in a maze."""

import math
from collections.abc import Container
from dataclasses import replace

from micromouse.hardware.curves import reading_at, require
from micromouse.hardware.wheels import FULL_POWER, free_speed, time_constant
from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot, Sensor
from micromouse.sim.conditions import Conditions, named_conditions
from micromouse.sim.simulator import Simulator

FULL_SCALE = 1023  #: of the converter
START_POWER = 45  #: of 255, that a motor needs to start, if the description gives no `friction`
_RUNNING_FRICTION = 0.8  # share of the friction at rest that is left once it turns
_AMBIENT = 30  # counts that daylight adds to a phototransistor
_NO_RETURN = 8190  # what a time-of-flight chip gives for it
_STRENGTHS = 1.0, 0.95  # no two motors are alike
_CHARGED = 1.3  # times the motors' voltage, of a battery that the board can measure
_GRIP = 3.0  # m/s² of a rubber tyre. A slow robot's `accel` is its motors' limit, not this.


class Motor:
    """With its share of the robot's mass. Speeds are of the wheel's rim."""

    def __init__(self, robot: Robot, start_power: float, strength: float) -> None:
        self._start_power, self._friction = start_power, _RUNNING_FRICTION * start_power
        self._gain = strength * free_speed(robot) / (FULL_POWER - self._friction)
        self._time_constant = time_constant(robot)
        self.power = 0.0  #: of 255
        self.speed = 0.0

    def turn(self, dt: float) -> float:
        """Returns the mean speed over the next `dt` seconds."""
        before = self.speed
        if before or abs(self.power) >= self._start_power:
            friction = math.copysign(self._friction, before or self.power)
            settled = self._gain * (self.power - friction)
            self.speed = settled + (before - settled) * math.exp(-dt / self._time_constant)
            if self.speed * before < 0:  # friction stops a wheel, and never turns it back
                self.speed = 0.0
        return (before + self.speed) / 2


class Chassis:
    """It moves in steps of `step` seconds. Pairs are left and right, and forward is positive."""

    def __init__(
        self, maze: Maze, robot: Robot, conditions: str | Conditions, seed: int, step: float
    ):
        require(robot, "pin", "curve")
        self.robot, self.step = robot, step
        friction = robot.board.friction
        start = START_POWER if friction is None else friction * FULL_POWER / _RUNNING_FRICTION
        self.motors = [Motor(robot, start, strength) for strength in _STRENGTHS]
        self.simulator = _without_drive(maze, robot, named_conditions(conditions), seed, step)
        self.charge = _CHARGED if robot.board.battery else 1.0  #: over the motors' voltage
        self.frozen: dict[int, int] = {}  #: encoders that no longer count, by side
        self.stuck: dict[int, int] = {}  #: analogue inputs that hold a value, by pin
        self._uncounted = [0, 0]  # while frozen

    def turn(self, left: float, right: float) -> None:
        """One step, with the motors switched on for so many 255ths of the time."""
        first, second = self.motors
        first.power, second.power = left * self.charge, right * self.charge
        left, right = first.turn(self.step), second.turn(self.step)
        self.simulator.step((left + right) / 2, (right - left) / self.robot.track)

    def counted(self, side: int, counts: int) -> int:
        """What an encoder shows, when its wheel has rolled that far."""
        if side in self.frozen:
            self._uncounted[side] = counts - self.frozen[side]
        return counts - self._uncounted[side]

    def freeze(self, side: int) -> None:
        self.frozen[side] = self.counted(side, self.simulator.counts[side])

    def analogue(self, pin: int, lit: Container[int]) -> int:
        """The converter's reading of an input, with those emitters switched on."""
        if pin in self.stuck:
            return self.stuck[pin]
        level, battery = 0.0, self.robot.board.battery
        if battery and battery.pin == pin:
            level = FULL_SCALE * self.charge * battery.motor_volts / battery.full_scale
        for number, sensor in enumerate(self.robot.sensors):
            if sensor.pin != pin:
                continue
            if sensor.emitter is not None:
                level = max(level, _AMBIENT)
            if sensor.emitter is None or sensor.emitter in lit:
                level += _signal(sensor, self.simulator.ranges.item(number))
        return round(min(max(level, 0), FULL_SCALE))

    def millimetres(self, number: int) -> int:
        """The newest reading of a time-of-flight chip."""
        sensor, distance = self.robot.sensors[number], self.simulator.ranges.item(number)
        return round(max(_signal(sensor, distance), 0)) if distance < math.inf else _NO_RETURN


def _without_drive(
    maze: Maze, robot: Robot, errors: Conditions, seed: int, step: float
) -> Simulator:
    """A simulator whose wheels turn exactly as told, since the motors are modelled here."""
    body = replace(
        robot,
        control_rate=1 / step,
        accel=max(robot.accel, _GRIP),
        braking=max(robot.braking or robot.accel, _GRIP),
        lateral=max(robot.lateral, _GRIP),
        yaw_accel=max(robot.yaw_accel, 2 * _GRIP / robot.track),
        stall_force=math.inf,
        no_load_speed=math.inf,
    )
    prompt = replace(errors, delay_ticks=0, extra_delay_ticks=0, missed_commands=0)
    return Simulator(maze, body, replace(prompt, lag=0, lag_ticks=0, dead_band=0), seed)


def _signal(sensor: Sensor, distance: float) -> float:
    assert sensor.curve is not None
    if math.isnan(distance):
        return 0.0
    return reading_at(sensor.curve, min(max(distance, sensor.min_range / 2), 2 * sensor.max_range))
