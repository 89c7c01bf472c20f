"""Rank entrants that have raced the same mazes on the same seeds.

In each race the best score earns 100 points, one twice as slow 50, and a failure none. So a hard
maze counts no more than an easy one, and nobody gains by failing on it. The mazes are the sample:
an entrant's seeds on one maze are averaged first, since they are far from independent.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from micromouse.maze.geometry import Floats

CONFIDENCE = 0.95
_SHUFFLES, _AT_A_TIME = 4000, 100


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
    """Whether `[a, b]` has a ahead of b by more than chance: a paired permutation test.

    If two entrants were as good as each other, swapping their results on any maze would change
    nothing. So see how often random swaps give a lead as large as the real one.
    """
    totals = points.sum(axis=1)
    leads = totals[:, None] - totals
    random, as_large = np.random.default_rng(0), np.zeros(leads.shape)
    for _ in range(_SHUFFLES // _AT_A_TIME):
        swapped = random.choice((-1.0, 1.0), (_AT_A_TIME, points.shape[1])) @ points.T
        chance = np.abs(swapped[:, :, None] - swapped[:, None, :])
        as_large += (chance >= np.abs(leads) - 1e-9).sum(axis=0)
    return (leads > 0) & (as_large < (1 - CONFIDENCE) * _SHUFFLES)
