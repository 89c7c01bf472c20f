"""Which readings count against a sensor."""

import math

import numpy as np
import pytest

from micromouse import Mapper, load_maze, load_robot

TOF = load_robot("tof")


def faults_after(reading, cells):
    """The right sensor gives that reading for 2 s, while the robot rolls so many cells."""
    mapper = Mapper(load_maze("small-1").unexplored(), TOF)
    for tick in range(200):
        time = tick / 100
        mapper.move(time, cells * TOF.cell * time / 2, 0.0, 0.0, 0.0)
        mapper.sense(np.full(3, time), np.array([0.054 + tick * 1e-6, math.inf, reading]))
    return mapper.faults(time)


@pytest.mark.parametrize("reading", [-math.inf, 0.0, 0.02])
def test_too_near_is_a_fault_only_if_it_lasts_while_the_robot_moves(reading):
    assert "right" not in faults_after(reading, cells=0.0)
    assert faults_after(reading, cells=3.0)["right"] == "gives readings outside its range"


@pytest.mark.parametrize("reading", [math.nan, -1.0])
def test_what_is_no_distance_is_a_fault_at_rest_too(reading):
    assert faults_after(reading, cells=0.0)["right"] == "gives readings outside its range"
