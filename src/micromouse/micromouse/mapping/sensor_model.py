"""What each kind of sensor reads, given what its beam falls on.

Slice j of the beam brings back the light l_j = weight * reflectance * cos(incidence) / d_j².

    reflective       r = 1 / √(Σ l_j)           the range of a white wall that is as bright
    time of flight   r = Σ l_j d_j / Σ l_j      the mean distance
    triangulating    r = Σ l_j / Σ (l_j / d_j)  the spot's offset goes as 1 / d

All three are (Σ l_j)^a (Σ l_j d_j^b)^b, so a kind is one row of `RESPONSES`.

The filter works on z = -½ log(1 / r² + 1 / R²), where R is the farthest range that is used. Near
by, z is log r, so that an error of gain or of a wall's shade is a plain offset. Far off, it levels
out, so that "nothing there" has a value too.

The reflection model is Lambert's, as in Benet, Blanes, Simó and Pérez, "Using infrared sensors for
distance measurement in mobile robots" (Robotics and Autonomous Systems 40, 2002).
"""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping.beam import SOLID, Beam, first_hit
from micromouse.mapping.tuning import Tuning
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import UNKNOWN, WALL
from micromouse.robot.description import Kind, Robot, Sensor

#: A reading depends on the filter's state only through these six, the sensor's *view*. The last is
#: the light that it gets from its neighbours.
VIEW_X, VIEW_Y, VIEW_AXIS, VIEW_GAIN, VIEW_WIDTH, VIEW_GLARE = range(6)
VIEW = 6

_FARTHEST = 2.5  # cells; beyond, too many unknown walls are in the beam for it to tell of any
_NARROWEST = 0.015  # rad; the aim is never known better than this
_LENGTHWISE = 0.35  # rad from an axis of the robot, within which a sensor looks down corridors
_CORRIDOR_SHARE = 0.55  # of its reading there, allowing for a wider beam and a robot askew
_CLOSE = 0.6  # cells, within which are the walls of its own cell, however wide the beam
_HALF_POWER = math.sqrt(2 * math.log(2))  # standard deviations
_FRINGE = 1.5  # of those, from which light is on a beam's fringe


class Response(NamedTuple):
    """All that the mapper knows of a kind of sensor."""

    by_light: float  #: the power a
    by_distance: float  #: the power b
    # Noise, which the mapper scales to what it meets
    noise_share: float  #: of the range
    noise_length: float  #: in cells
    dark_noise: float  #: share of the range at `max_range`, which falls with its square
    has_offset: bool  #: a wrong calibration adds to the range, rather than scales it

    @property
    def by_shade(self) -> float:
        """1 if it takes a darker wall for a farther one, and 0 if it does not."""
        return -2 * (self.by_light + self.by_distance)


RESPONSES = {
    Kind.REFLECTIVE: Response(-0.5, 0.0, 0.01, 0.0, 0.05, False),
    Kind.TRIANGULATING: Response(1.0, -1.0, 0.022, 0.006, 0.0, False),
    Kind.TIME_OF_FLIGHT: Response(-1.0, 1.0, 0.012, 0.012, 0.0, True),
}


@dataclass
class Optics:
    """One sensor, in the form that kernels take."""

    x: float
    y: float
    yaw: float
    min_range: float
    max_range: float
    period: float
    folds_back: bool
    response: Response
    by_shade: float
    cell: float
    width: float  #: the standard deviation of its light
    farthest: float  #: R
    limit: float  #: at which it reads no return
    blurred_from: float  #: the range from which it cannot tell a corridor's sides from its end
    noise_scale: float = 1.0  #: of the variance, learnt


def new_optics(sensor: Sensor, robot: Robot) -> Optics:
    response, farthest = RESPONSES[sensor.kind], min(sensor.max_range, _FARTHEST * robot.cell)
    width = max(sensor.beam / _HALF_POWER, _NARROWEST)
    corridor = _down_a_corridor(response, sensor.yaw, width, robot)
    return Optics(
        *(sensor.x, sensor.y, sensor.yaw, sensor.min_range, sensor.max_range, sensor.period),
        folds_back=sensor.folds_back,
        response=response,
        by_shade=response.by_shade,
        cell=robot.cell,
        width=width,
        farthest=farthest,
        limit=farthest,
        blurred_from=max(_CORRIDOR_SHARE * corridor, _CLOSE * robot.cell),
    )


def neighbours(sensors: Sequence[Sensor], number: int, dead: Container[str]) -> tuple[int, int]:
    """Whose light it may see, to its left and to its right; -1 for none."""
    lit = [
        other
        for other, sensor in enumerate(sensors)
        if RESPONSES[sensor.kind].by_shade and sensor.name not in dead
    ]
    row = [-1, *sorted(lit, key=lambda other: (-sensors[other].yaw, -sensors[other].y)), -1]
    return (row[row.index(number) - 1], row[row.index(number) + 1]) if number in row else (-1, -1)


def _down_a_corridor(response: Response, yaw: float, width: float, robot: Robot) -> float:
    """What a sensor that averages distances reads of an endless corridor's two sides."""
    power, splay = response.by_distance, math.remainder(yaw, math.pi / 2)
    if not power or abs(splay) > _LENGTHWISE:
        return math.inf
    deviations = np.linspace(-3, 3, 60)
    slant = abs(np.sin(splay + deviations * width)) + 1e-9
    distance = (robot.cell - robot.wall) / 2 / slant
    light = np.exp(-(deviations**2) / 2) * slant / distance**2
    return float(np.average(distance**power, weights=light) ** power)


@kernel
def arm(sensor: Optics, yaw: float) -> tuple[float, float]:
    """From the middle of the axle to the sensor, along the maze's axes."""
    cos, sin = math.cos(yaw), math.sin(yaw)
    return cos * sensor.x - sin * sensor.y, sin * sensor.x + cos * sensor.y


@kernel
def compress(sensor: Optics, distance: float) -> float:
    """z for a range."""
    return -math.log(1 / distance**2 + 1 / sensor.farthest**2) / 2


@kernel
def noise(sensor: Optics, distance: float) -> float:
    """The standard deviation of z, from one reading to the next."""
    response = sensor.response
    share = response.noise_share + response.noise_length * sensor.cell / distance
    share += response.dark_noise * (distance / sensor.max_range) ** 2
    return share / (1 + (distance / sensor.farthest) ** 2)


@kernel
def predict_reading(
    sensor: Optics,
    beam: Beam,
    tuning: Tuning,
    gain: float,
    glare: float,
    jacobian: Floats,
) -> tuple[float, float]:
    """z for the walls' present `state`, and the variance of the model's own error.

    `jacobian` is filled with the derivatives of z by the view.
    """
    slices, hits, walls, power = beam.slices, beam.hits, beam.walls, sensor.response.by_distance
    light = moment = 0.0  # Σ l and Σ l d^power
    stray_light = stray_moment = 0.0  # what may or may not come from walls that are left open
    for i in range(beam.slice_count):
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
    glare = max(glare, 0.0)
    light, moment = light + stray_light + glare, moment + stray_moment

    # log r, and its derivatives by the two sums
    by_light, mean_effect = sensor.response.by_light, -sensor.by_shade / 2
    log_range = by_light * math.log(light) + power * math.log(moment)
    spread = 1.5 * beam.width**2  # which dimmed the wall that it was calibrated on
    log_range += mean_effect * math.log(1 + spread)
    jacobian_light, jacobian_moment = by_light / light, power / moment

    # A slice changes the sums in two ways: its face comes nearer, or an edge sweeps across it.
    jacobian_x = jacobian_y = jacobian_axis = edge_x = edge_y = on_posts = 0.0
    jacobian_width = mean_effect * 2 * spread / (1 + spread)
    last_effect, last_face, on_fringe = 0.0, -1, 0.0
    for i in range(beam.slice_count):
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
    jacobian[VIEW_GAIN], jacobian[VIEW_GLARE] = slope, slope * jacobian_light
    variance = (
        tuning.model_error**2
        + (2 * tuning.post_shade * on_posts) ** 2
        + (tuning.edge_place * beam.cell) ** 2 * (edge_x**2 + edge_y**2)
        + (tuning.fringe_error * on_fringe) ** 2
        + (tuning.glare_error * jacobian_light * glare) ** 2
        + (tuning.axis_error * jacobian_axis) ** 2
        + (jacobian_light * stray_light + jacobian_moment * stray_moment) ** 2
    )
    return compress(sensor, distance), slope**2 * variance


@kernel
def _raised(distance: float, power: float) -> float:
    """distance ** power, for a power of 1 or -1, without the cost of a general power."""
    return distance if power > 0 else 1 / distance
