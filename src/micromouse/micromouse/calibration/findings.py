"""What a calibration found, and the description that follows from it."""

import math
from dataclasses import astuple, dataclass, replace

from micromouse.calibration.drive import Grip, Gyro, Motors
from micromouse.calibration.survey import Survey
from micromouse.driving.fitness import room_to_spin
from micromouse.robot.description import Curve, Robot, Sensor

#: A description that is yet to be calibrated may leave these out.
BLANKS = dict.fromkeys(("speed", "accel", "lateral", "yaw_rate", "yaw_accel"), math.inf)
BLANKS["margin"] = -math.inf
USABLE = 0.8  #: the share of the grip or of the motors that plans get; the rest is for feedback
_UNTRIED = Grip(math.nan, False, math.nan)
_MARGIN = 1 / 18  # cells


@dataclass
class Findings:
    survey: Survey
    delay: float = math.nan
    gyro: Gyro | None = None
    straight: Grip = _UNTRIED
    spin: Grip = _UNTRIED
    motors: Motors | None = None
    gyro_range: float = math.inf  #: the rate at which it saturates

    @property
    def robot(self) -> Robot:
        """The description, with all that was measured put in."""
        survey, old = self.survey, self.survey.robot
        travel, turn = (math.exp(survey.values[name][0]) for name in ("travel", "turn"))
        accel = rounded(USABLE * self.straight.accel, 3)
        new = replace(
            old,
            wheel_radius=rounded(old.wheel_radius * travel, 4),
            track=rounded(min(old.track * travel / turn, 1.09 * old.width), 4),
            accel=accel,
            braking=old.braking and accel,
            lateral=accel,  # a tyre grips as well sideways, and a corridor has no room to try it
            yaw_accel=rounded(USABLE * self.spin.accel, 3),
            speed=_given_or(old.speed, self.straight.speed),
            yaw_rate=_given_or(old.yaw_rate, self.spin.speed),
            margin=_given_or(old.margin, min(_MARGIN * old.cell, 0.8 * room_to_spin(old))),
            sensors=tuple(map(self._sensor, range(len(old.sensors)))),
        )
        if self.gyro and Gyro(-self.gyro.scale, 0.0).is_sound and old.board.runs_sketch:
            new = replace(new, board=replace(old.board, gyro_reversed=not old.board.gyro_reversed))
        if self.motors:
            new = with_motors(new, self.motors, travel)
            new = replace(new, speed=min(old.speed, rounded(USABLE * new.no_load_speed, 3)))
        return new

    def _sensor(self, number: int) -> Sensor:
        old, new = self.survey.robot.sensors[number], self.survey.sensor(number)
        curve = rounded_curve(self.survey.curve(number)) if self.survey.raw else old.curve
        return replace(old, yaw=round(new.yaw, 3), beam=round(new.beam, 3), curve=curve)


def with_motors(robot: Robot, motors: Motors, travel: float = 1.0) -> Robot:
    """`travel` is the true length of a metre of the wheels', in which the motors were measured."""
    # A speed loop on the board needs the motors as they are. Else they only bound the plans.
    share = USABLE if motors.friction is None else 1.0
    friction = robot.board.friction if motors.friction is None else round(motors.friction, 3)
    return replace(
        robot,
        stall_force=rounded(share * robot.mass * motors.stall_accel * travel, 3),
        no_load_speed=rounded(motors.no_load_speed * travel, 3),
        board=replace(robot.board, friction=friction and max(friction, 0.0)),
    )


def rounded(value: float, digits: int = 5) -> float:
    return float(f"{value:.{digits}g}")


def rounded_curve(curve: Curve) -> Curve:
    gain, offset, shift, power = astuple(curve)
    return Curve(rounded(gain), round(offset, 3) + 0.0, round(shift, 6) + 0.0, round(power, 4))


def _given_or(given: float, found: float) -> float:
    return given if math.isfinite(given) else rounded(found, 2)
