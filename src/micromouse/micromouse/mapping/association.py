"""Explain one reading: which walls are there, and where exactly did the beam fall?

A hypothesis h says which of the walls in question stand, and, if the beam may be on either side of
an edge, on which side it is. Each predicts z_h with the Jacobian J_h. With C the covariance of the
sensor's view, its likelihood is that of the residual z - z_h under the variance J_h C J_hᵀ + noise.
One more hypothesis is that the reading is wild.

The sum of likelihoods with a wall, against that without it, is the evidence for the wall. For the
pose, the hypotheses' Kalman updates are merged into one Gaussian: the view's mean moves by C g, and
its covariance shrinks by C G C, where, averaging by likelihood,

    g = mean(g_h)                        g_h = J_hᵀ residual / variance
    G = mean(G_h - g_h g_hᵀ) + g gᵀ      G_h = J_hᵀ J_h / variance

So hypotheses that disagree leave the pose vague, and never wrong. This is the probabilistic data
association filter: Bar-Shalom and Tse, "Tracking in a cluttered environment with probabilistic data
association" (Automatica 11, 1975).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from micromouse.jit import kernel
from micromouse.mapping.beam import Beam, Candidate, trace
from micromouse.mapping.belief import KNOWN, probability
from micromouse.mapping.sensor_model import (
    VIEW,
    VIEW_AXIS,
    VIEW_GAIN,
    VIEW_GLARE,
    VIEW_WIDTH,
    VIEW_X,
    VIEW_Y,
    Optics,
    compress,
    noise,
    predict_reading,
)
from micromouse.mapping.tuning import Tuning
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, UNKNOWN, WALL

_WILD_SPAN = 2.0  # of z, over which wild readings fall
_DEGREES = 6.0  # of freedom of Student's t: real errors have longer tails than a Gaussian's
_REACH = 1.5  # times a sensor's range: light from beyond that still adds to the rest
_MOST_IN_QUESTION = 4  # walls, so 16 hypotheses
_LEAST_EVIDENCE = 0.01  # log odds, from which a reading bears on a wall
_MOST_OFFSETS, _ROW_SPAN = 6, 2.8  # to each side, and the deviations that they cover


def _vector() -> Floats:
    return np.zeros(VIEW)


def _matrix() -> Floats:
    return np.zeros((VIEW, VIEW))


@dataclass
class View:
    """Where a sensor is, where it points, its gain and width, and its neighbours' light."""

    mean: Floats = field(default_factory=_vector)
    covariance: Floats = field(default_factory=_matrix)  #: C
    score: Floats = field(default_factory=lambda: np.zeros((1, VIEW)))  #: g, as a row
    information: Floats = field(default_factory=_matrix)  #: G
    # Working space
    sideways: Floats = field(default_factory=_vector)  #: how the spot's place depends on the view
    shift: Floats = field(default_factory=_vector)  #: C times that
    jacobian: Floats = field(default_factory=_vector)  #: J_h
    own_score: Floats = field(default_factory=_vector)  #: g_h


@dataclass
class Explanation:
    z: float = 0.0  #: of the reading; that of the farthest range, for no return
    is_far: bool = False
    noise: float = 0.0  #: its variance
    wild: float = 0.0  #: the likelihood of the reading being wild
    total: float = 0.0  #: and that of all hypotheses
    expected: float = 0.0  #: z, by the walls' beliefs alone
    # Of the likeliest hypothesis
    best: float = 0.0
    misfit: float = 0.0  #: the squared residual, in variances
    model_error: float = 0.0  #: variance


@kernel
def explain(
    found: Explanation,
    view: View,
    sensor: Optics,
    beam: Beam,
    tuning: Tuning,
    log_odds: Floats,
    reading: float,
) -> None:
    """Given the view's mean and covariance, fill in `found`, g and G.

    If `beam.is_decided`, the walls stay as `decide_walls` left them, and none is in question.
    """
    distance = min(reading, sensor.limit)
    found.z, found.is_far = compress(sensor, distance), reading >= sensor.limit
    found.noise = noise(sensor, distance) ** 2
    found.total = found.wild = tuning.wild if found.is_far else tuning.wild / _WILD_SPAN
    found.expected = found.best = 0.0
    beam.width = sensor.width * math.exp(view.mean[VIEW_WIDTH])
    beam.reach, beam.nearest, beam.nearest_post = _REACH * sensor.farthest, math.inf, math.inf
    if not beam.is_decided:
        beam.wall_count = 0

    # How far the spot may be to the side of where it is thought to be
    x, y, axis = view.mean[VIEW_X], view.mean[VIEW_Y], view.mean[VIEW_AXIS]
    lever = min(max(distance, beam.cell / 4), 0.75 * beam.cell)
    for i in range(VIEW):
        view.score[0, i] = view.sideways[i] = 0.0
        for j in range(VIEW):
            view.information[i, j] = 0.0
    view.sideways[VIEW_X], view.sideways[VIEW_Y] = -math.sin(axis), math.cos(axis)
    view.sideways[VIEW_AXIS] = lever
    variance = _times_covariance(view, view.sideways, view.shift)
    deviation, spot = math.sqrt(variance), beam.width * lever
    beam.slack = 2 * deviation
    beam.is_central = True
    trace(beam, log_odds, x, y, axis)
    beam.is_central = False

    # If that is more than the spot's size, and an edge is near, one Jacobian will not do: split
    # the Gaussian into a row of narrow ones. `between` is the share of variance between them.
    offsets, spacing, between, among, total = 0, 0.0, 0.0, 1.0, 1.0
    has_edge = beam.nearest_post < math.inf
    if has_edge and deviation > 1.2 * spot:
        offsets = min(math.ceil(1.2 * deviation / spot), _MOST_OFFSETS)
        spacing = _ROW_SPAN * deviation / (offsets + 0.5)
        among = variance - (spacing / 2) ** 2
        total, between = _moments(offsets, spacing, among)
        between /= total * variance
    blur = variance * (1 - between) / spot**2 if has_edge else 0.0
    questions = 0 if beam.is_decided else _MOST_IN_QUESTION
    for number in range(2 * offsets + 1):
        offset = spacing * ((number + 1) // 2) * (1 if number % 2 else -1)  # 0, 1, -1, 2 ...
        prior, pull = math.exp(-(offset**2) / (2 * among)) / total, offset / variance
        if number > 0:
            x = view.mean[VIEW_X] + pull * view.shift[VIEW_X]
            y = view.mean[VIEW_Y] + pull * view.shift[VIEW_Y]
            axis = view.mean[VIEW_AXIS] + pull * view.shift[VIEW_AXIS]
            trace(beam, log_odds, x, y, axis)
        gain = view.mean[VIEW_GAIN] + pull * view.shift[VIEW_GAIN]
        glare = view.mean[VIEW_GLARE] + pull * view.shift[VIEW_GLARE]
        for hypothesis in range(1 << _choose_questions(beam, sensor, questions)):
            chance = prior * _suppose(beam, hypothesis)
            z, error = predict_reading(sensor, beam, tuning, gain, glare, view.jacobian)
            # Where the prediction bends, as at an edge, it changes with the beam's width.
            error += min(blur, 4.0) ** 2 / 2 * view.jacobian[VIEW_WIDTH] ** 2
            likelihood = _weigh(found, view, sensor, z, error, chance, pull, between / variance)
            for i in range(beam.wall_count):
                wall = beam.walls[i]
                if wall.bit:
                    wall.tested += likelihood
                    if wall.state == WALL:
                        wall.present += likelihood

    for i in range(VIEW):
        view.score[0, i] /= found.total
    for i in range(VIEW):
        for j in range(VIEW):
            mean = view.information[i, j] / found.total
            view.information[i, j] = mean + view.score[0, i] * view.score[0, j]


@kernel
def _moments(offsets: int, spacing: float, variance: float) -> tuple[float, float]:
    """The sums of a row's Gaussian weights, and of those times the squared offsets.

    A row has no tails, so it is narrower than the Gaussian that it stands for. Unless that is
    allowed for, a reading that says nothing would still make the filter surer.
    """
    total, second = 1.0, 0.0
    for i in range(1, offsets + 1):
        weight = 2 * math.exp(-((i * spacing) ** 2) / (2 * variance))
        total, second = total + weight, second + weight * (i * spacing) ** 2
    return total, second


@kernel
def is_plausible(found: Explanation) -> bool:
    """Whether some hypothesis explains the reading, to within four or five deviations."""
    return found.total > (1.1 if found.is_far else 4.0) * found.wild


@kernel
def wall_odds(found: Explanation, wall: Candidate) -> float:
    """How many times likelier the reading is with the wall than without it."""
    prior, untested = probability(wall.log_odds), found.total - wall.tested
    absent = max(wall.tested - wall.present, 0.0)
    return (wall.present / prior + untested) / (absent / (1 - prior) + untested)


@kernel
def decide_walls(found: Explanation, beam: Beam) -> tuple[bool, bool]:
    """Take each wall in question to be as it is likelier.

    A reading that bears on a wall that is not on the map favours the poses that would explain it
    either way. At each new wall of a corridor, that would drag the pose a little back. So for the
    pose, such a reading is explained anew. Returns whether to, and whether any call was close.
    """
    is_new = is_close = False
    for i in range(beam.wall_count):
        wall = beam.walls[i]
        evidence = math.log(wall_odds(found, wall))
        log_odds = wall.log_odds + evidence
        if abs(evidence) > _LEAST_EVIDENCE:
            is_new = is_new or abs(wall.log_odds) < KNOWN
            is_close = is_close or abs(log_odds) < KNOWN
            # No return is no sign of a wall, and must not push the pose away from a supposed one.
            wall.log_odds = KNOWN if log_odds > (KNOWN if found.is_far else -0.7) else -KNOWN
    return is_new or is_close, is_close


@kernel
def _choose_questions(beam: Beam, sensor: Optics, questions: int) -> int:
    """Give a bit to each of the walls that matter most, and count them."""
    for i in range(beam.wall_count):
        wall = beam.walls[i]
        wall.bit, wall.state = 0, UNKNOWN
        if abs(wall.log_odds) >= KNOWN:
            wall.state = WALL if wall.log_odds > 0 else OPEN
    for count in range(questions):
        chosen, most = -1, 0.02 / sensor.farthest**2
        for i in range(beam.wall_count):
            if not beam.walls[i].bit and beam.walls[i].light > most:
                chosen, most = i, beam.walls[i].light
        if chosen < 0:
            return count
        beam.walls[chosen].bit = 1 << count
    return questions


@kernel
def _suppose(beam: Beam, hypothesis: int) -> float:
    """Set the walls in question as the hypothesis's bits say. Returns its prior probability."""
    chance = 1.0
    for i in range(beam.wall_count):
        wall = beam.walls[i]
        if wall.bit:
            stands = hypothesis & wall.bit
            wall.state = WALL if stands else OPEN
            chance *= probability(wall.log_odds if stands else -wall.log_odds)
    return chance


@kernel
def _weigh(
    found: Explanation,
    view: View,
    sensor: Optics,
    z: float,
    model_error: float,
    chance: float,
    pull: float,
    narrowing: float,
) -> float:
    """Add one hypothesis to the sums, and return its likelihood.

    Choosing one Gaussian of the row is itself an update, with g = `pull` and G = `narrowing` along
    the sideways direction. The reading acts on what is left.
    """
    coupling = 0.0
    for i in range(VIEW):
        coupling += view.jacobian[i] * view.shift[i]
    variance = _times_covariance(view, view.jacobian, view.own_score) - narrowing * coupling**2
    variance += sensor.noise_scale * (found.noise + model_error)
    residual = found.z - z
    if found.is_far:  # all that is known is z ≥ found.z; a logistic curve stands for the normal
        steepness = 1.7 / math.sqrt(variance)
        likelihood = 1 / (1 + math.exp(min(steepness * residual, 50.0)))
        score = steepness * (1 - likelihood)
        information = steepness**2 * likelihood * (1 - likelihood)
    else:
        inflation = 1 + residual**2 / (_DEGREES * variance)
        likelihood = 0.383 / (math.sqrt(variance * inflation) * inflation**3)
        information = 1 / (variance * inflation)
        score = information * residual
    likelihood *= chance
    found.total += likelihood
    found.expected += chance * z
    if likelihood > found.best:
        found.best, found.misfit = likelihood, residual**2 / variance
        found.model_error = model_error
    if likelihood < 1e-3 * found.total:
        return likelihood

    for i in range(VIEW):
        view.jacobian[i] -= narrowing * coupling * view.sideways[i]
        view.own_score[i] = pull * view.sideways[i] + score * view.jacobian[i]
    for i in range(VIEW):
        view.score[0, i] += likelihood * view.own_score[i]
        for j in range(i + 1):
            view.information[i, j] += likelihood * (
                narrowing * view.sideways[i] * view.sideways[j]
                + information * view.jacobian[i] * view.jacobian[j]
                - view.own_score[i] * view.own_score[j]
            )
            view.information[j, i] = view.information[i, j]
    return likelihood


@kernel
def _times_covariance(view: View, vector: Floats, into: Floats) -> float:
    """Put C a `into` another vector. Returns aᵀ C a."""
    variance = 0.0
    for i in range(VIEW):
        total = 0.0
        for j in range(VIEW):
            total += view.covariance[i, j] * vector[j]
        into[i] = total
        variance += vector[i] * total
    return variance
