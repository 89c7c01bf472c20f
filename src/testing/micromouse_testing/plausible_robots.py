"""Robots such as people build, of every kind of sensor, drawn from a seed."""

import math

import numpy as np

from micromouse.robot.description import Kind, Robot, Sensor


def plausible_robot(seed):
    """A few cannot work, as a few real ones cannot."""
    random = np.random.default_rng([seed, 77])
    between, choose = random.uniform, lambda *options: options[random.integers(len(options))]
    kind = list(Kind)[seed % 3]
    scale = choose(1.0, 1.0, 0.5) if kind is Kind.REFLECTIVE else 1.0
    front, width = between(0.04, 0.062) * scale, between(0.065, 0.1) * scale
    speed = between(0.5, 3.0) * scale**0.5 if kind is Kind.REFLECTIVE else between(0.2, 1.2)
    accel = speed * between(1.2, 3.5)
    yaw_rate = between(4, 8) + 3 * speed

    if kind is Kind.REFLECTIVE:
        optics = {"min_range": 0.01 * scale, "max_range": between(0.18, 0.35) * scale}
        optics["beam"] = between(0.05, 0.22)
        side_yaws = choose([1.05], [0.79], [1.57, 0.6], [1.3], [1.57, 0.79])
        nose, flank, rate = 0.85 * front, 0.25 * width, choose(100, 200, 250, 500, 1000)
    elif kind is Kind.TRIANGULATING:
        optics = {"min_range": 0.04, "max_range": choose(0.3, 0.5), "folds_back": True}
        optics |= {"beam": between(0.02, 0.05), "period": choose(0.0165, 0.038)}
        side_yaws, nose, flank, rate = (
            choose([1.57], [1.57, 0.79]),
            0.015,
            0.01,
            choose(30, 50, 100),
        )
    else:
        optics = {"min_range": choose(0.01, 0.03), "max_range": choose(0.2, 0.5, 1.2)}
        optics |= {"beam": between(0.1, 0.22), "period": choose(0.01, 0.02, 0.033)}
        side_yaws = choose([1.57], [1.57, 0.79], [1.05])
        nose, flank, rate = 0.7 * front, 0.3 * width, choose(50, 100, 200)
    splay = between(0, 0.17)
    mounts = choose([(0.0, 0.0)], [(flank, splay), (-flank, -splay)])
    mounts += [(side * flank, side * yaw) for yaw in side_yaws for side in (1, -1)]
    return Robot(
        name=f"plausible {seed}",
        cell=0.18 * scale,
        wall=0.012 * scale,
        front=front,
        rear=between(0.03, 0.055) * scale,
        width=width,
        corner_radius=choose(0.0, 0.015) * scale,
        track=0.88 * width,
        speed=speed,
        accel=accel,
        lateral=accel * between(0.8, 1.4),
        yaw_rate=yaw_rate,
        yaw_accel=yaw_rate * between(5, 18),
        margin=between(0.004, 0.011) * scale,
        control_rate=float(rate),
        wheel_radius=between(0.012, 0.022) * scale,
        encoder_counts=round(math.exp(between(math.log(300), math.log(8000)))),
        mass=0.2,
        gyro=bool(random.random() < 0.65),
        sensors=tuple(
            Sensor(f"ir{i}", nose, y, yaw, kind=kind, **optics) for i, (y, yaw) in enumerate(mounts)
        ),
    )


def coarsen_beams(simulator, robot, rays=7, spread=1.5):
    """Make the simulator's beams a few rays with no tails: unlike the mapper's model of them."""
    for sensor, mount in zip(simulator._ir.sensors, robot.sensors, strict=True):
        shares = np.linspace(-spread, spread, rays)
        weights = 0.5 ** (shares**2)
        optics, angles = sensor.optics, shares * mount.beam
        optics.fan.rays, optics.weight[:rays] = rays, weights / weights.sum()
        optics.fan.cos[:rays], optics.fan.sin[:rays] = np.cos(angles), np.sin(angles)
