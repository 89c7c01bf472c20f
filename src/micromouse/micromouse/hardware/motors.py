"""For the emulator: the firmware's speed loop, and the geared DC motors that it drives."""

import math
from dataclasses import dataclass

from micromouse.hardware.wheels import FULL_POWER, free_speed, limited
from micromouse.robot.description import Robot

START_POWER = 45  #: of 255, that a motor needs to start
_RUNNING_FRICTION = 0.8  # share of the friction at rest that is left once it turns
_TIME_CONSTANT = 0.08  # s, if the description has no figures for the motors


@dataclass
class Pid:
    """One wheel's loop, in the firmware's whole numbers.

    Each frame's result is *added* to the power, so kp acts as an integral gain. The division
    drops the remainder: with the stock gains, an error under 3 counts a frame changes nothing.
    """

    counts: int  #: on the encoder at the last frame
    target: int = 0
    speed: int = 0
    integral: int = 0
    power: int = 0

    def update(self, counts: int, gains: tuple[int, ...]) -> int:
        kp, kd, ki, ko = gains
        speed = counts - self.counts
        error = self.target - speed
        change = kp * error - short(kd * (speed - self.speed)) + self.integral
        self.power = limited(self.power + (int(change / ko) if ko else 0))
        if abs(self.power) < FULL_POWER:
            self.integral = short(self.integral + ki * error)
        self.counts, self.speed = counts, speed
        return self.power


class Motor:
    """With its share of the robot's mass. Speeds are of the wheel's rim."""

    def __init__(self, robot: Robot, start_power: float, strength: float) -> None:
        self._start_power, self._friction = start_power, _RUNNING_FRICTION * start_power
        self._gain = strength * free_speed(robot) / (FULL_POWER - self._friction)
        self._time_constant = robot.mass * free_speed(robot) / robot.stall_force or _TIME_CONSTANT
        self.power = 0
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


def short(number: int) -> int:
    """As an 8-bit Arduino's `int` holds it: in 16 bits."""
    return (number + 2**15) % 2**16 - 2**15
