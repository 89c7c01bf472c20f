"""Rank entrants that have raced the same mazes on the same seeds.

In each race the best score earns 100 points, one twice as slow 50, and a race with no run none. So
a hard maze counts no more than an easy one, and nobody gains by failing on it. The mazes are the
sample: an entrant's seeds on one maze are averaged first, since they are far from independent.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from micromouse.maze.geometry import Floats

CONFIDENCE = 0.95
_REVERSALS = 2048


class Standing(NamedTuple):
    points: float  #: the mean over the mazes
    interval: tuple[float, float]  #: for that mean over all mazes of the kind
    place: int  #: from 1, by points; equals share one
    places: tuple[int, int]  #: the best and the worst that the mazes raced leave open


def points_of(scores: Floats) -> Floats:
    """From scores `[entrant, maze, seed]`, with infinity for a failure, to `[entrant, maze]`."""
    best = scores.min(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        shares = np.where(scores == best, 1.0, best / scores)
    return 100 * np.where(np.isfinite(scores), shares, 0.0).mean(axis=2)


def standings(points: Floats) -> list[Standing]:
    means, ahead = points.mean(axis=1), _surely_ahead(points)
    return [
        Standing(
            float(mean),
            _interval(points[i]),
            1 + int((means > mean + 1e-9).sum()),
            (1 + int(ahead[:, i].sum()), len(means) - int(ahead[i].sum())),
        )
        for i, mean in enumerate(means)
    ]


def _interval(points: Floats) -> tuple[float, float]:
    """Student's, with one failure and one win added, as Agresti and Coull do for a proportion.

    Without them, an entrant that has won its only three mazes would seem sure to win the next.
    """
    padded = np.append(points, (0.0, 100.0))
    standard_error = padded.std(ddof=1) / np.sqrt(len(padded))
    half_width = stdtrit(len(padded) - 1, (1 + CONFIDENCE) / 2) * standard_error
    low, high = np.clip(padded.mean() + np.array([-half_width, half_width]), 0, 100).tolist()
    mean = float(points.mean())
    return min(low, mean), max(high, mean)


def _surely_ahead(points: Floats) -> np.ndarray:
    """Whether `[a, b]` has a ahead of b by more than chance, with all pairs tested at once.

    If entrants were as good as each other, reversing every lead on a maze would change nothing. So
    see how large the largest lead of any pair gets when mazes are reversed at random, and believe
    only those that are larger: Westfall and Young's max-T test, on paired differences.
    """
    count, mazes = points.shape
    if 2 ** (mazes - 1) <= _REVERSALS:
        signs = np.array([(1.0, *rest) for rest in product((1.0, -1.0), repeat=mazes - 1)])
    else:
        signs = np.random.default_rng(0).choice((-1.0, 1.0), (_REVERSALS, mazes))
        signs[0] = 1.0  # the mazes as they were are one of the cases
    leads, largest = np.zeros((count, count)), np.zeros(len(signs))
    for a in range(count - 1):
        differences = points[a] - points[a + 1 :]
        differences[np.abs(differences) < 1e-9] = 0.0
        # So scaled, a pair's sum rises with Student's t, and steady pairs count as erratic ones do.
        differences /= np.maximum(np.linalg.norm(differences, axis=1, keepdims=True), 1e-9)
        leads[a, a + 1 :] = differences.sum(axis=1)
        by_chance = differences @ signs.T
        largest = np.maximum.reduce([largest, by_chance.max(axis=0), -by_chance.min(axis=0)])
    beaten = int((1 - CONFIDENCE) * len(signs))  # cases that may have a lead as large
    return leads - leads.T > np.sort(largest)[-1 - beaten] + 1e-9
