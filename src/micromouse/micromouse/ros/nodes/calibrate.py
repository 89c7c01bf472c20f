"""The node of `micromouse calibrate auto --ros-args`, for any base.

Takes `odom`, `imu` if a gyro is fitted, and `ir/NAME` or raw counts. Gives `cmd_vel`.
"""

import math
import time
from concurrent.futures import Executor
from typing import Any

from micromouse.calibration.routine import Calibration
from micromouse.maze.geometry import Floats, Pose
from micromouse.pipeline.synchroniser import Synchroniser
from micromouse.robot.description import Robot
from micromouse.ros.commands import CommandTopic
from micromouse.ros.counts import CountsTopic
from micromouse.ros.node import WARN, RobotNode
from micromouse.ros.process import run
from micromouse.ros.sensors import Sensors

_SILENCE = 0.25  # s without odometry, after which a moving robot is stopped
_PAUSE = 10.0  # the same in real seconds, on a simulation's clock that stands still


class CalibrateNode(RobotNode):
    def __init__(self, described: Robot, fitter: Executor | None = None, **options: Any):
        super().__init__("calibrate", **options)
        self.robot = described  # which may lack its limits, unlike the parameter's
        counts = self.parameter("ir_counts_topic", "", "Raw IR counts, in place of ir/NAME")
        self.calibration = Calibration(described, raw=bool(counts), executor=fitter)
        self._told, self._waiting = self.calibration.message, "nothing has come on odom"
        self._heard_at = math.inf, math.inf  # by the node's clock and by the machine's
        self._commands = CommandTopic(self)
        self._inputs = Synchroniser(described, self._tick)
        Sensors(self, self._inputs, ranges=not counts)
        if counts:
            CountsTopic(self, counts, "ir_fields", self._counts)
        self.every(0.05, self._watch)

    def begin_closing(self) -> None:
        self.calibration.stop()

    def settled(self) -> bool:
        return self.calibration.done or bool(self._waiting)

    def close(self) -> None:
        self._commands.send(self.now(), 0.0, 0.0)
        self.flush(self._commands.publisher)

    def _counts(self, stamp: float, counts: list[float]) -> None:
        for number, count in enumerate(counts):
            self._inputs.add_range(number, stamp, count)

    def _tick(self, at: float, pose: Pose, yaw_rate: float, stamps: Floats, values: Floats) -> None:
        if self._waiting:
            pairs = zip(self.robot.sensors, stamps, strict=True)
            silent = ", ".join(sensor.name for sensor, stamp in pairs if stamp == -math.inf)
            self._waiting = silent and f"no readings have come of {silent}"
            self._waiting = self._waiting or self._commands.why_unheard()
        command = 0.0, 0.0
        if not self._waiting:
            self._heard_at = self.now(), time.monotonic()
            command = self.calibration.step(at, pose, yaw_rate, stamps, values)
        self._commands.send(at if self.simulated else self.now(), *command)

    def _watch(self) -> None:
        calibration, (then, real_then) = self.calibration, self._heard_at
        self.report("waiting", self._waiting if self.has_met_the_others() else "", WARN)
        patience = _SILENCE if any(calibration.log.asked) else _PAUSE
        is_silent = self.now() - then > patience or time.monotonic() - real_then > _PAUSE
        if is_silent:
            calibration.stop("odom has ceased")
        if calibration.message != self._told and not calibration.is_ending:
            self._told = calibration.message
            self.get_logger().info(self._told)
        if (calibration.done or is_silent) and not self.ended.done():
            self.ended.set_result(None)


def calibrate(robot: Robot, fitter: Executor) -> Calibration:
    """Be a node until the calibration is over. ROS takes its arguments from the command line."""
    made = []

    class Node(CalibrateNode):
        def __init__(self, **options: Any):
            super().__init__(robot, fitter, **options)
            made.append(self.calibration)

    run(Node)
    return made[0]
