"""What the monitor has found, in words, and whether the robot can go on without a failed part."""

import math
from collections.abc import Mapping, Sequence

from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping.fusion import ENCODER_BIT, FIRST_SENSOR_BIT, LOST_BIT, Channel, Fusion
from micromouse.mapping.health import SUSPECT, SYMPTOMS, Symptom
from micromouse.mapping.start_check import Verdict
from micromouse.robot.description import Robot
from micromouse.robot.views import NEEDED_VIEWS

_TEXTS = {
    Cause.LOST: "the walls are not where the map has them: the robot is lifted, pushed or blocked,"
    " or its wheels have slipped",
    Cause.OBSTACLE: "an obstacle is ahead, or the robot has been pushed or held",  # they look alike
    Cause.MISPLACED: "what the robot sees does not fit the start: put it there, facing the way out",
}
_ALARMS = {int(cause): Fault(cause, text) for cause, text in _TEXTS.items()}
_DAZZLED = Fault(
    Cause.LOST, "the IR sensors see none of the walls: the robot is lifted, or a lamp blinds them"
)
_NOTICED_WITHIN = 0.5  # cells that the robot may drive before a sudden fault shows
_DEAD_GYRO = 0.5  # rad/s; one that sticks at a higher rate has only saturated


def alarm(cause: int, channels: Sequence[Channel]) -> Fault:
    symptoms = {each.health.symptom for each in channels if each.health.suspicion > SUSPECT}
    return _DAZZLED if cause == Cause.LOST and symptoms == {Symptom.BLIND} else _ALARMS[cause]


def failed_parts(robot: Robot, fusion: Fusion, channels: Sequence[Channel]) -> dict[str, str]:
    found = {
        sensor.name: SYMPTOMS[Symptom(channel.health.symptom)]
        for sensor, channel in zip(robot.sensors, channels, strict=True)
        if channel.health.has_failed
    }
    if (rate := fusion.monitor.gyro_stuck_at) > _DEAD_GYRO:
        found["gyro"] = f"saturates at {round(math.degrees(rate), -1):.0f} degrees a second"
    elif rate >= 0:
        found["gyro"] = "has stopped responding"
    return found


def lost_view(robot: Robot, failed: Mapping[str, str]) -> Fault:
    """Why the robot must stop, if the sensors that are left see no wall ahead, or none beside it.

    One side is enough to steer by, and it can turn to look at the other.
    """
    ahead, *sides = ([each.name for each in view.among(robot.sensors)] for view in NEEDED_VIEWS)
    for names, where in ((ahead, "ahead"), (sides[0] + sides[1], "on either side")):
        if names and all(name in failed for name in names):
            problems = ", and ".join(f"the sensor {name} {failed[name]}" for name in names)
            return Fault(Cause.PART_FAILED, f"{problems}, and no other sees a wall {where}")
    return NO_FAULT


def on_failure(
    robot: Robot,
    box: Sequence[Fusion],
    channels: Sequence[Channel],
    failures: int,
    verdict: Verdict | None,
) -> tuple[Fault, float]:
    """For new failures: why the robot must stop if it must, and since when the map is in doubt."""
    fusion, fault = box[0], NO_FAULT
    now, speed = fusion.odometer.time, max(abs(fusion.odometer.v), robot.speed / 4)
    recently = now - _NOTICED_WITHIN * robot.cell / speed
    doubted = [
        channel.health.sound_at
        for number, channel in enumerate(channels)
        if failures & FIRST_SENSOR_BIT << number and channel.health.symptom == Symptom.BLIND
    ]
    if failures & LOST_BIT:
        doubted += [each.health.sound_at for each in channels if each.health.suspicion > SUSPECT]
        doubted.append(recently)
    elif failures & ENCODER_BIT:
        side = "left" if fusion.monitor.frozen_side < 0 else "right"
        fault = Fault(Cause.PART_FAILED, f"the {side} wheel's encoder has frozen, or it is blocked")
        doubted.append(recently)
    elif fusion.odometer.distance > 0:  # or else the start check will see to it
        failed = failed_parts(robot, fusion, channels) | (verdict.dead if verdict else {})
        # One that misfits may only be dazzled for a while, and the race waits for its walls.
        misfit = SYMPTOMS[Symptom.MISFIT]
        fault = lost_view(robot, {name: why for name, why in failed.items() if why != misfit})
    return fault, min(doubted, default=math.inf)
