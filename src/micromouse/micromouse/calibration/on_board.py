"""A calibration on a robot with a serial or Wi-Fi link, or on its emulator."""

import math
from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from micromouse.calibration.routine import Calibration
from micromouse.errors import InputError
from micromouse.hardware.driver import Driver
from micromouse.hardware.ports import Port
from micromouse.robot.description import Robot, SpeedLoop

_PATIENCE = 8.0  # s without a sample; a board takes some to restart


class BoardCalibration:
    def __init__(self, robot: Robot, port: Port, executor: Executor | None = None) -> None:
        # A board that has to run its own speed loop may have steppers, which take no power.
        powered = robot.board.speed_loop is not SpeedLoop.FIRMWARE
        self.calibration = Calibration(robot, powered=powered, executor=executor)
        self._driver = Driver(self.calibration.base, port)
        self._numbers = {sensor.name: number for number, sensor in enumerate(robot.sensors)}
        self._stamps = np.full(len(robot.sensors), -np.inf)
        self._counts = np.full(len(robot.sensors), np.nan)
        self._stopping = False

    def stop(self) -> None:
        """Brake and give up. A signal's handler may call this."""
        self._stopping = True

    def run(self, progress: Callable[[str], None] = lambda stage: None) -> None:
        """To the end. It raises `InputError` if the board is not there, or refuses the robot."""
        calibration, port = self.calibration, self._driver.port
        heard_at, told = port.clock(), calibration.message
        try:
            while not calibration.done:
                if self._stopping:
                    calibration.stop()
                if self._answer():
                    heard_at = port.clock()
                elif self._driver.errors() and calibration.log.time == -math.inf:
                    raise InputError(self._driver.errors()[0])
                elif self._stopping and not self._driver.connected:
                    return
                elif port.clock() - heard_at > _PATIENCE:
                    calibration.stop("; ".join(self._driver.errors()) or "the board is silent")
                    return
                if calibration.message != told and not calibration.is_ending:
                    progress(told := calibration.message)
        finally:
            self._driver.close()

    def _answer(self) -> bool:
        """Wait for samples, and send what follows from them. False if none came."""
        calibration, driver = self.calibration, self._driver
        samples = driver.poll(wait=True)
        for sample in samples:
            for sensor, time, counts in sample.readings:
                number = self._numbers[sensor.name]
                self._stamps[number], self._counts[number] = time, counts
            if sample.astray:
                calibration.stop("; ".join(driver.errors() or driver.warnings()))
            calibration.step(
                sample.time, sample.odometry, sample.yaw_rate, self._stamps, self._counts
            )
        if calibration.base != driver.robot:  # the speed loops get the motors as measured
            driver.close()
            self._driver, calibration.log.odometry = Driver(calibration.base, driver.port), None
        elif samples and calibration.power:
            driver.power(*calibration.power)
        elif samples:
            driver.follow(calibration.horizon)
        return bool(samples)
