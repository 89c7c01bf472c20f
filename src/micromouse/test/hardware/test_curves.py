import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from micromouse import InputError
from micromouse.hardware.curves import distance_at, pick_counts, reading_at, to_range
from micromouse.robot.reader import CURVES
from micromouse_testing.serial_bench import LAB

SHARP = LAB.sensors[0]


@pytest.mark.parametrize("name", CURVES)
def test_a_curve_falls_with_distance_and_inverts(name):
    distances = np.linspace(0.01, 0.4, 50)
    readings = [reading_at(CURVES[name], distance) for distance in distances]
    assert (np.diff(readings) * CURVES[name].power < 0).all()  # a time of flight rises
    assert [distance_at(CURVES[name], reading) for reading in readings] == pytest.approx(distances)


@pytest.mark.parametrize("name", ["gp2d120", "gp2y0a41"])
def test_the_sharp_curves_meet_their_data_sheets(name):
    volts = [reading_at(CURVES[name], distance) * 5 / 1023 for distance in (0.04, 0.3)]
    assert volts == pytest.approx([2.65, 0.4], abs=0.01)


def test_ranges_follow_rep_117():
    assert to_range(SHARP, 224) == pytest.approx(0.1, abs=1e-3)
    assert [to_range(SHARP, counts) for counts in (5, 60, 600)] == [math.inf, math.inf, -math.inf]


@pytest.mark.parametrize("counts", [0, -3, 1023, math.nan, math.inf])
def test_a_sharp_with_a_broken_wire_is_invalid_and_not_an_open_corridor(counts):
    assert math.isnan(to_range(SHARP, counts))


def test_a_phototransistor_may_be_dark_or_saturated():
    sensor = replace(SHARP, folds_back=False, curve=CURVES["phototransistor"])
    assert [to_range(sensor, counts) for counts in (-2, 0, 1023)] == [math.inf, math.inf, -math.inf]


def test_counts_are_found_in_other_bases_messages():
    named = SimpleNamespace(left=1, front=2, right=3, more=SimpleNamespace(data=[7, 8]))
    assert pick_counts(SimpleNamespace(data=[4, 5, 6]), LAB.sensors) == [4, 5, 6]
    assert pick_counts(named, LAB.sensors) == [1, 2, 3]
    assert pick_counts(named, LAB.sensors, ["right", "more.data[1]", "left"]) == [3, 8, 1]
    for field in ("back", "more", "more.data[2]", "left[0]"):
        with pytest.raises(InputError, match="has no number at"):
            pick_counts(named, LAB.sensors, [field])
