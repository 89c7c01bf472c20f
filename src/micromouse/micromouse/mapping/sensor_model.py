"""What each kind of sensor reads, given what its beam falls on.

Slice j of the beam brings back the light l_j = weight * reflectance * cos(incidence) / d_j².

    reflective       r = 1 / √(Σ l_j)           the range of a white wall that is as bright
    time of flight   r = Σ l_j d_j / Σ l_j      the mean distance
    triangulating    r = Σ l_j / Σ (l_j / d_j)  the spot's offset goes as 1 / d

The filter works on z = -½ log(1 / r² + 1 / R²), where R is the farthest range that is used. Near
by, z is log r, so that an error of gain or of a wall's shade is a plain offset. Far off, it levels
out, so that "nothing there" has a value too.

The reflection model is Lambert's, as in Benet, Blanes, Simó and Pérez, "Using infrared sensors for
distance measurement in mobile robots" (Robotics and Autonomous Systems 40, 2002).
"""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping.beam import SOLID, first_hit
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import UNKNOWN, WALL
from micromouse.records import Record, Records
from micromouse.robot.description import Kind, Robot, Sensor

#: A reading depends on the filter's state only through these five, the sensor's *view*.
VIEW_X, VIEW_Y, VIEW_AXIS, VIEW_GAIN, VIEW_WIDTH = range(5)
VIEW = 5

_FARTHEST = 2.5  # cells; beyond, too many unknown walls are in the beam for it to tell of any
_NARROWEST = 0.015  # rad; the aim is never known better than this
_LENGTHWISE = 0.35  # rad from an axis of the robot, within which a sensor looks down corridors
_CORRIDOR_SHARE = 0.55  # of its reading there, allowing for a wider beam and a robot askew
_CLOSE = 0.6  # cells, within which are the walls of its own cell, however wide the beam
_HALF_POWER = math.sqrt(2 * math.log(2))  # standard deviations

# Noise as a share of the range, and as a length in cells. It is scaled to what is met in a race.
_NOISE = {
    Kind.REFLECTIVE: (0.01, 0.0),
    Kind.TRIANGULATING: (0.022, 0.006),
    Kind.TIME_OF_FLIGHT: (0.012, 0.012),
}
_DARK_NOISE = 0.05  # of a reflective sensor's range, at its `max_range`
_POWER = {Kind.REFLECTIVE: 0, Kind.TRIANGULATING: -1, Kind.TIME_OF_FLIGHT: 1}

# What the model leaves out, as standard deviations
_MODEL_ERROR = 0.008  # of the range
_POST_SHADE = 0.07  # of the range, when the beam falls on posts alone
_EDGE_PLACE = 0.005  # cells
_FRINGE, _FRINGE_ERROR = 1.5, 0.4  # a real beam is least like a Gaussian beyond so many widths
_AXIS_ERROR = 0.008  # rad


def optics(sensor: Sensor, robot: Robot) -> dict[str, float]:
    """The fields of a sensor's record that this model needs."""
    farthest = min(sensor.max_range, _FARTHEST * robot.cell)
    reflective = sensor.kind is Kind.REFLECTIVE
    return {
        "power": _POWER[sensor.kind],  # of the distance that it averages; 0 if it measures light
        "width": _width(sensor),
        "farthest": farthest,
        "limit": farthest,  # at which it reads no return
        "reach": 1.5 * farthest,  # light from beyond its range still adds to the rest
        "blurred_from": max(_CORRIDOR_SHARE * _down_a_corridor(sensor, robot), _CLOSE * robot.cell),
        "noise_share": _NOISE[sensor.kind][0],
        "noise_length": _NOISE[sensor.kind][1] * robot.cell,
        "dark_noise": _DARK_NOISE / sensor.max_range**2 if reflective else 0.0,
        "noise_scale": 1.0,  # of the variance, learnt
    }


def _down_a_corridor(sensor: Sensor, robot: Robot) -> float:
    """What a sensor that averages distances reads of an endless corridor's two sides.

    Any reading near that could be of such a corridor, or of a wall across the way.
    """
    power, splay = _POWER[sensor.kind], math.remainder(sensor.yaw, math.pi / 2)
    if power == 0 or abs(splay) > _LENGTHWISE:
        return math.inf
    deviations = np.linspace(-3, 3, 60)
    slant = abs(np.sin(splay + deviations * _width(sensor))) + 1e-9
    distance = (robot.cell - robot.wall) / 2 / slant
    light = np.exp(-(deviations**2) / 2) * slant / distance**2
    return float(np.average(distance**power, weights=light) ** power)


def _width(sensor: Sensor) -> float:
    """The standard deviation of its light."""
    return max(sensor.beam / _HALF_POWER, _NARROWEST)


@kernel
def arm(sensor: Record, yaw: float) -> tuple[float, float]:
    """From the middle of the axle to the sensor, along the maze's axes."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return cos * sensor.x - sin * sensor.y, sin * sensor.x + cos * sensor.y


@kernel
def compress(sensor: Record, distance: float) -> float:
    """z for a range."""
    return -math.log(1 / distance**2 + 1 / sensor.farthest**2) / 2


@kernel
def noise(sensor: Record, distance: float) -> float:
    """The standard deviation of z, from one reading to the next."""
    share = sensor.noise_share + sensor.noise_length / distance + sensor.dark_noise * distance**2
    return share / (1 + (distance / sensor.farthest) ** 2)


@kernel
def predict_reading(
    sensor: Record,
    beam: Record,
    slices: Records,
    hits: Records,
    walls: Records,
    gain: float,
    jacobian: Floats,
) -> tuple[float, float]:
    """z for the walls' present `state`, and the variance of the model's own error.

    `jacobian` is filled with the derivatives of z by the view.
    """
    power = sensor.power
    light = moment = 0.0  # Σ l and Σ l d^power
    stray_light = stray_moment = 0.0  # what may or may not come from walls that are left open
    for i in range(beam.slices):
        piece = slices[i]
        piece.hit = -1
        for j in range(first_hit(i), first_hit(i) + piece.hits):
            hit = hits[j]
            state = WALL if hit.wall == SOLID else walls[hit.wall].state
            share = piece.weight * hit.light
            if state == WALL:
                piece.hit = j
                light += share
                moment += share * _raised(hit.distance, power)
                break
            if state == UNKNOWN:
                stray_light += share / 2
                stray_moment += share / 2 * _raised(hit.distance, power)
        if piece.hit < 0:  # it falls on something beyond the reach
            share = 0.3 * piece.weight / beam.reach**2
            stray_light += share
            stray_moment += share * _raised(1.3 * beam.reach, power)
    light, moment = light + stray_light, moment + stray_moment

    # log r, and its derivatives by the two sums
    if power == 0:
        log_range = -math.log(light * (1 + 1.5 * beam.width**2)) / 2  # as it was calibrated
        jacobian_light, jacobian_moment = -0.5 / light, 0.0
    else:
        log_range = power * math.log(moment / light)
        jacobian_light, jacobian_moment = -power / light, power / moment

    # A slice changes the sums in two ways: its face comes nearer, or an edge sweeps across it.
    jacobian_x = jacobian_y = jacobian_axis = jacobian_width = edge_x = edge_y = on_posts = 0.0
    last_effect, last_face = 0.0, -1
    on_fringe, mean_effect = 0.0, -0.5 if power == 0 else 0.0
    for i in range(beam.slices):
        piece = slices[i]
        effect, face = 0.0, -1  # on log r, for each unit of weight
        if piece.hit >= 0:
            hit = hits[piece.hit]
            through_moment = jacobian_moment * hit.light * _raised(hit.distance, power)
            effect, face = jacobian_light * hit.light + through_moment, hit.face
            jacobian_distance = piece.weight * (power * through_moment - 2 * effect) / hit.distance
            jacobian_x += jacobian_distance * hit.jacobian_x
            jacobian_y += jacobian_distance * hit.jacobian_y
            if hit.is_post:
                on_posts += piece.weight * effect
        if abs(piece.edge + slices[i + 1].edge) > 2 * _FRINGE * beam.width:
            on_fringe += piece.weight * (effect - mean_effect)
        if i > 0:
            step = piece.density * (effect - last_effect)
            jacobian_axis += step
            jacobian_width += step * piece.edge
            if face != last_face:
                edge_x -= step * piece.swing_x
                edge_y -= step * piece.swing_y
        last_effect, last_face = effect, face

    distance = math.exp(log_range + gain)
    slope = 1 / (1 + (distance / sensor.farthest) ** 2)  # of z by log r
    jacobian[VIEW_X], jacobian[VIEW_Y] = (
        slope * (jacobian_x + edge_x),
        slope * (jacobian_y + edge_y),
    )
    jacobian[VIEW_AXIS], jacobian[VIEW_WIDTH] = slope * jacobian_axis, slope * jacobian_width
    jacobian[VIEW_GAIN] = slope
    variance = (
        _MODEL_ERROR**2
        + (2 * _POST_SHADE * on_posts) ** 2
        + (_EDGE_PLACE * beam.cell) ** 2 * (edge_x**2 + edge_y**2)
        + (_FRINGE_ERROR * on_fringe) ** 2
        + (_AXIS_ERROR * jacobian_axis) ** 2
        + (jacobian_light * stray_light + jacobian_moment * stray_moment) ** 2
    )
    return compress(sensor, distance), slope**2 * variance


@kernel
def _raised(distance: float, power: int) -> float:
    """distance ** power, for a power of 1 or -1, without the cost of a general power."""
    return distance if power > 0 else 1 / distance
