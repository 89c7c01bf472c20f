"""What each kind of range sensor makes of the light that its beam brings back."""

import math
from dataclasses import dataclass

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Kind, Robot, Sensor
from micromouse.sim.arena import Fan
from micromouse.sim.conditions import CLASSIC_CELL, Conditions

_FEWEST_RAYS, _MOST_RAYS = 13, 49
_SPREAD = 2.5  # the fan's edge in beam widths, where 1% of the light on its axis is left
_LEAST_NOISE = 1e-6  # m; even an ideal sensor flickers, or it would look stuck


@dataclass
class Optics:
    """One sensor as it truly is."""

    fan: Fan
    weight: Floats  #: each ray's share of the light
    reflective: bool
    triangulating: bool
    min_range: float
    max_range: float
    folds_back: bool
    scale: float
    faulty: float
    # Standard deviations: a fixed part and a share, of the light and of the range
    light_noise: float
    noise_of_light: float
    noise: float
    noise_of_range: float


def fan_angles(sensor: Sensor, wall: float) -> Floats:
    """Rays from a sensor's axis, so close that two meet a post at `max_range`."""
    edge = _SPREAD * sensor.beam
    wanted = math.ceil(4 * edge * sensor.max_range / wall) | 1
    return np.linspace(-edge, edge, min(max(wanted, _FEWEST_RAYS), _MOST_RAYS) if edge else 1)


def new_optics(
    sensor: Sensor, robot: Robot, errors: Conditions, random: np.random.Generator
) -> Optics:
    widening, scale = 1 + random.uniform(-1, 1, 2) * (errors.ir_beam, errors.ir_scale)
    angles = fan_angles(sensor, robot.wall)
    weights = 0.5 ** ((angles / (sensor.beam or 1)) ** 2)
    angles = angles * widening
    # Calibration: a white wall, square on at a distance d, gives a light of 1 / d².
    weights /= weights @ np.maximum(np.cos(angles), 0) ** 3
    noise, noise_of_range = {
        Kind.REFLECTIVE: (0.0, 0.0),
        Kind.TRIANGULATING: (errors.triangulating_noise, errors.triangulating_noise_of_range),
        Kind.TIME_OF_FLIGHT: (errors.time_of_flight_noise, errors.time_of_flight_noise_of_range),
    }[sensor.kind]
    unused = (0, _MOST_RAYS - len(angles))
    cos, sin = np.pad(np.cos(angles), unused), np.pad(np.sin(angles), unused)
    return Optics(
        fan=Fan(len(angles), cos, sin, np.full(_MOST_RAYS, np.inf), np.zeros(_MOST_RAYS)),
        weight=np.pad(weights, unused),
        reflective=sensor.kind is Kind.REFLECTIVE,
        triangulating=sensor.kind is Kind.TRIANGULATING,
        min_range=sensor.min_range,
        max_range=sensor.max_range,
        folds_back=sensor.folds_back,
        scale=scale,
        faulty=errors.ir_faulty,
        light_noise=errors.reflective_noise / sensor.max_range**2,
        noise_of_light=errors.reflective_noise_of_light,
        noise=max((noise + errors.ir_noise) * robot.cell / CLASSIC_CELL, _LEAST_NOISE),
        noise_of_range=noise_of_range + errors.ir_noise_of_range,
    )


@kernel
def reading(sensor: Optics, light_normal: float, range_normal: float, luck: float) -> float:
    """What the sensor reports of what its rays have met, in the terms of REP 117.

    It takes two normal random numbers, and one from 0 to 1.
    """
    if luck < sensor.faulty:
        fault = luck / sensor.faulty
        if fault < 0.5:
            return sensor.min_range + 2 * fault * (sensor.max_range - sensor.min_range)
        return math.nan if fault < 0.75 else math.inf
    distance = _distance(sensor, light_normal)
    if distance == math.inf:
        return math.inf
    if sensor.folds_back and distance < sensor.min_range:
        distance = sensor.min_range**3 / max(distance, 1e-3) ** 2
    noise = range_normal * (sensor.noise + sensor.noise_of_range * distance)
    measured = distance * sensor.scale + noise
    if measured < sensor.min_range:
        return sensor.min_range if sensor.folds_back else -math.inf
    return measured if measured <= sensor.max_range else math.inf


@kernel
def _distance(sensor: Optics, normal: float) -> float:
    light = by_distance = by_nearness = 0.0
    for ray in range(sensor.fan.rays):
        nearness = 1 / sensor.fan.distance[ray]
        lit = sensor.weight[ray] * sensor.fan.brightness[ray] * nearness
        by_distance += lit
        light += lit * nearness
        by_nearness += lit * nearness * nearness
    if sensor.reflective:
        light += normal * (sensor.light_noise + sensor.noise_of_light * light)
    if light <= 0:
        return math.inf
    if sensor.reflective:
        return 1 / math.sqrt(light)
    # Where light lands on a triangulating sensor's detector goes with 1 / distance.
    return light / by_nearness if sensor.triangulating else by_distance / light
