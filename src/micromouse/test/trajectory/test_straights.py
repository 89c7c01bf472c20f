import math
import random
from dataclasses import replace

import numpy as np
import pytest

from micromouse import load_robot
from micromouse.control.vetting import objection
from micromouse.trajectory.check import limit_use
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.primitives import Pieces
from micromouse.trajectory.profile import speed_profile
from micromouse.trajectory.straights import driving, straight

CLUB = load_robot("club")
#: 2 m/s² at a stall, so that the speed is 1 - exp(-2 t) m/s
MOTORS = replace(CLUB, stall_force=2 * CLUB.mass, no_load_speed=1.0, braking=5.0)


def test_a_launch_follows_the_motors_exponential():
    t = np.linspace(0.1, 2, 20)
    covered, speeds = straight(MOTORS, 30).at(t)
    exact = 1 - np.exp(-2 * t)
    assert (speeds <= exact).all() and speeds == pytest.approx(exact, rel=0.011)
    assert covered == pytest.approx(t - exact / 2, rel=0.011)


def test_the_two_pass_profile_does_too_and_brakes_by_its_own_limit():
    ceiling = np.append(np.append(0, np.full(999, math.inf)), 0)
    speeds = speed_profile(np.full(1000, 0.001), np.zeros(1001), ceiling, Limits.of(MOTORS))
    assert speeds[568] == pytest.approx(1 - math.exp(-2), rel=0.003)  # after a second
    assert speeds[-11] == pytest.approx(math.sqrt(2 * 5 * 0.01))


def test_braking_has_a_limit_of_its_own():
    profile = straight(replace(CLUB, braking=1.0), 10)
    assert profile.duration == pytest.approx(1.8 / 1.5 + 1.5 / 6 + 1.5 / 2)
    assert profile.time_to(1.8 - 0.5) == pytest.approx(profile.duration - 1)


@pytest.mark.parametrize("seed", range(30))
def test_straights_cover_their_length_and_use_the_limits_fully(seed):
    rng = random.Random(seed)
    robot = replace(
        CLUB,
        stall_force=rng.choice((math.inf, CLUB.mass * rng.uniform(0.5, 8))),
        no_load_speed=rng.choice((math.inf, rng.uniform(0.3, 3))),
        braking=rng.choice((None, rng.uniform(0.5, 8))),
    )
    first, second = rng.uniform(0.02, 1), rng.uniform(0.02, 2)
    ramps, pieces = driving(robot), Pieces(robot, (0.0, 0.0, 0.0))
    pieces.straight(first, min(ramps.speed_after(first), math.sqrt(ramps.braking * second)))
    pieces.straight(second)
    pieces.straight(-0.1)
    trajectory = pieces.trajectory()
    assert trajectory.end_pose == pytest.approx((first + second - 0.1, 0, 0), abs=1e-5)
    assert max(limit_use(trajectory, robot).values()) == pytest.approx(1, abs=1e-3)
    assert objection(trajectory, robot) == ""


def test_what_ideal_motors_can_drive_is_refused_for_real_ones():
    pieces = Pieces(CLUB, (0.0, 0.0, 0.0))
    pieces.straight(0.3)
    trajectory, weak_brakes = pieces.trajectory(), replace(CLUB, braking=2.0)
    assert "motors" in objection(trajectory, MOTORS)
    assert limit_use(trajectory, MOTORS)["motors"] == pytest.approx(1.5 + 0.9**0.5, rel=0.02)
    assert "grip" in objection(trajectory, weak_brakes)
    assert limit_use(trajectory, weak_brakes)["grip"] == pytest.approx(1.5)
