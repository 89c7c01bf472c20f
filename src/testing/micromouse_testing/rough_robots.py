"""Random robots as built and as a ruler describes them, and their calibration in the simulator."""

import math
from dataclasses import replace

import numpy as np

from micromouse.calibration.findings import BLANKS
from micromouse.calibration.on_board import BoardCalibration
from micromouse.calibration.routine import Calibration
from micromouse.hardware.curves import reading_at, to_range
from micromouse.hardware.emulator import model_of
from micromouse.robot.description import Curve, Kind
from micromouse.robot.reader import BEAMS
from micromouse.sim.contest_run import ContestRun
from micromouse.sim.simulator import Simulator
from micromouse_testing.serial_bench import Cable


def as_built(robot, seed):
    """With a curve of its own for each sensor. Every other robot gets motors that limit it."""
    between = np.random.default_rng([seed, 78]).uniform

    def curve(sensor):
        if sensor.kind is Kind.TIME_OF_FLIGHT:
            return Curve(0.001 * between(0.97, 1.03), between(-5, 30), 0.0, -1.0)
        if sensor.kind is Kind.TRIANGULATING:
            return Curve(between(18, 27), between(-15, 35), between(0, 0.008))
        shift, power = between(0, 0.15) * robot.cell, between(1.7, 2.2)
        gain = (robot.cell / 3 + shift) * between(100, 400) ** (1 / power)
        return Curve(gain, between(0, 20), shift, power)

    robot = replace(robot, sensors=tuple(replace(s, curve=curve(s)) for s in robot.sensors))
    if seed % 2:
        force, free = robot.mass * robot.accel * between(1, 3), robot.speed * between(1.2, 2)
        robot = replace(robot, stall_force=force, no_load_speed=free)
    return robot


def by_ruler(robot, seed):
    """Its top speed and yaw rate stay, since the simulator has nothing that limits them."""
    between = np.random.default_rng([seed, 79]).uniform
    slip = robot.cell / 180  # of the ruler: a millimetre in a classic mouse
    sensors = tuple(
        replace(
            sensor,
            x=sensor.x + slip * between(-1, 1),
            y=sensor.y + slip * between(-1, 1),
            yaw=sensor.yaw + math.radians(between(-4, 4)),
            beam=BEAMS[sensor.kind],
            curve=None,
        )
        for sensor in robot.sensors
    )
    return replace(
        robot,
        **{name: BLANKS[name] for name in ("accel", "lateral", "yaw_accel")},
        wheel_radius=robot.wheel_radius * between(0.95, 1.05),
        track=robot.track * between(0.92, 1.08),
        stall_force=math.inf,
        no_load_speed=math.inf,
        sensors=sensors,
    )


def counts(robot, ranges):
    """What a converter would give for the simulator's ranges."""
    return [
        math.nan
        if math.isnan(distance)
        else round(reading_at(s.curve, min(max(distance, s.min_range / 2), 2 * s.max_range)))
        for s, distance in zip(robot.sensors, ranges.tolist(), strict=True)
    ]


def calibrate(maze, actual, described, conditions="standard", seed=0, raw=True):
    """Returns the calibration and the simulator, once it is over or has touched a wall."""
    base = replace(
        described, accel=actual.accel, lateral=actual.lateral, yaw_accel=actual.yaw_accel
    )
    sim = Simulator(maze, actual, conditions, seed, believed=base)
    calibration, command = Calibration(described, raw), (0.0, 0.0)
    while not (calibration.done or sim.contacts):
        assert sim.time < 600, calibration.message
        if not sim.is_stalled:
            readings = counts(actual, sim.ranges) if raw else sim.ranges
            command = calibration.step(sim.time, sim.odometry, sim.yaw_rate, sim.stamps, readings)
        sim.step(*command)
    return calibration, sim


def calibrate_on_board(maze, actual, described, conditions="standard", seed=0):
    """The same through the driver and the emulated board, in simulated time."""
    board = model_of(maze, actual, conditions, seed)
    run = BoardCalibration(described, Cable(board))
    run.run()
    return run.calibration, board.simulator


def race(maze, actual, described, seed=0):
    """A contest in which the sensors' counts go through the description's curves."""
    contest = ContestRun(maze, described, seed=seed, actual=actual)
    step = contest.stack.step

    def through_curves(*readings):
        ranges = map(to_range, described.sensors, counts(actual, readings[-1]))
        return step(*readings[:-1], np.fromiter(ranges, float))

    contest.stack.step = through_curves
    return contest.run()
