import math
import random

import pytest

from micromouse import load_robot
from micromouse.contest.hand_start import HandStart

FAR, NEAR = 0.25, 0.03


def starts(*stretches, wild=0.0, seed=0):
    """The times of the signals, given distances and for how long each is read at 100 Hz."""
    hand, dice = HandStart(load_robot("club")), random.Random(seed)
    readings = [distance for distance, seconds in stretches for _ in range(round(100 * seconds))]
    spoilt = [
        dice.choice((NEAR, math.inf, math.nan)) if dice.random() < wild else r for r in readings
    ]
    return [tick / 100 for tick, reading in enumerate(spoilt) if hand.observe(tick / 100, reading)]


@pytest.mark.parametrize("seed", range(10))
def test_the_race_starts_once_a_second_after_the_hand_has_gone(seed):
    signals = starts((math.inf, 2), (NEAR, 1), (FAR, 5), wild=0.02, seed=seed)
    assert signals == [pytest.approx(4.06, abs=0.03)]


@pytest.mark.parametrize(
    "stretches",
    [
        [(NEAR, 2), (FAR, 5)],  # lifted away from the wall that it stopped at
        [(FAR, 2), (NEAR, 8), (FAR, 5)],  # left by a wall
        [(FAR, 2), (NEAR, 0.15), (FAR, 5)],  # a sleeve passes
        [(NEAR, 1), *[(FAR, 0.5), (NEAR, 0.5)] * 4, (FAR, 5)],  # carried
        [(FAR, 2), (NEAR, 1), (FAR, 0.5), (NEAR, 0.1), (FAR, 5)],  # the hand comes back
    ],
)
def test_handling_is_no_signal(stretches):
    assert not starts(*stretches)
