import numpy as np
import pytest

from micromouse import load_robot
from micromouse.control.pace import Governor

CLUB = load_robot("club")


def drive(governor, seconds, v=0.6, w=3.0, uncertainty=0.001):
    for _ in range(round(100 * seconds)):
        governor.drove(0.01, v, w, uncertainty)
    return governor.pace(uncertainty)


def test_pace_is_earned_by_driving_and_not_by_spinning():
    governor = Governor(CLUB)
    assert drive(governor, 10, v=0.0) == 0.75
    assert 0.8 < drive(governor, 1) < 0.95
    assert drive(governor, 5) == 1


def test_strain_costs_pace_at_once_and_slows_its_return():
    governor = Governor(CLUB)
    drive(governor, 6)
    for now in (6.0, 6.01, 6.02):  # which are one event
        governor.back_off(now, "a fly")
    assert governor.pace(0.0) == pytest.approx(0.87)
    assert governor.findings() == {"pace": "is down to 87%: a fly"}
    assert drive(governor, 3) < 0.92 and drive(governor, 25) == 1
    assert governor.findings() == {}


def test_tyres_that_slide_hold_it_back_by_as_much_as_they_slide():
    governor = Governor(CLUB)
    drive(governor, 6)
    for sliding, pace in ((0.02, 1.0), (0.05, 0.92), (0.6, 0.86)):
        governor.sliding = sliding
        assert governor.pace(0.0) == pytest.approx(pace)
    assert "the wheels skid" in governor.findings()["pace"]
    assert drive(governor, 10) == 0.86 and drive(governor, 40) == 1


def test_a_vague_pose_holds_it_back_for_a_moment_and_a_usually_vague_one_for_good():
    governor = Governor(CLUB)
    drive(governor, 6)
    assert [governor.pace(each) for each in (0.005, 0.03)] == [1.0, 0.55]
    assert drive(governor, 20, uncertainty=0.005) == pytest.approx(0.81, abs=0.01)


def test_a_stall_is_named_and_holds_it_back_until_it_is_forgotten():
    governor = Governor(CLUB)
    drive(governor, 6)
    governor.drove(0.11, 0.6, 3.0, 0.001)
    assert governor.pace(0.0) == pytest.approx(0.43, abs=0.01)
    assert "100 ms" in governor.findings()["timing"]
    assert drive(governor, 120) == 1


@pytest.mark.parametrize("seed", range(5))
def test_the_pace_keeps_to_its_bounds_whatever_happens(seed):
    governor, random = Governor(CLUB), np.random.default_rng(seed)
    for now in range(300):
        seconds, uncertainty = random.lognormal(-4, 2), random.lognormal(-6, 2)
        governor.drove(seconds, *random.uniform(-1, 1, 2) * (1.5, 10), uncertainty)
        if random.random() < 0.2:
            governor.back_off(now, "a fly")
        assert 0.25 <= governor.pace(uncertainty) <= 1
