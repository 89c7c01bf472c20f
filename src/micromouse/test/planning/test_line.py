from dataclasses import replace

import numpy as np
import pytest

from micromouse import load_maze, load_robot
from micromouse.planning.racing_line import line_terms
from micromouse.planning.racing_line.initial_guess import initial_guess
from micromouse.planning.racing_line.line import CURVATURE, Line
from micromouse.planning.racing_line.line_terms import (
    ALONG,
    LIMITS,
    TERMS,
    UNKNOWNS,
    VALUE,
    WALLS,
    drive_terms,
)
from micromouse.planning.racing_line.line_walls import wall_terms
from micromouse.planning.racing_line.solver import EXACT, optimise
from micromouse.planning.route.fastest_route import fastest_route
from micromouse.trajectory.check import limit_use
from micromouse.trajectory.limits import Limits
from micromouse.trajectory.profile import speed_profile

CLUB = load_robot("club")
MOTORS = replace(CLUB, stall_force=5 * CLUB.mass, no_load_speed=2.0, braking=4.0)
MAZE = load_maze("small-1")


@pytest.fixture(scope="module")
def line():
    return initial_guess(MAZE, CLUB, fastest_route(MAZE, CLUB).cells, 6)


def test_knots_on_a_circle_give_that_circle_at_an_even_speed():
    angles = np.linspace(0, 3, 9)
    knots = np.zeros((9, 5))
    knots[:, 0], knots[:, 1], knots[:, 3] = 0.1 * np.sin(angles), -0.1 * np.cos(angles), 0.25
    knots[-1, CURVATURE] = 10
    circle = Line(knots, 0.0, 8).joined()
    assert circle.knots[:, CURVATURE] == pytest.approx(10)
    assert circle.time == pytest.approx(0.3 / 0.5)
    trajectory = circle.trajectory()
    assert np.hypot(trajectory.x, trajectory.y) == pytest.approx(0.1)
    assert trajectory.yaw == pytest.approx(np.minimum(5 * trajectory.t, 3), abs=1e-6)


def test_splitting_changes_nothing(line):
    assert line.split(3).time == pytest.approx(line.time)
    assert line.split(3).trajectory().table == pytest.approx(line.trajectory().table, abs=1e-3)


def test_the_optimum_is_held_by_grip_and_is_quicker_than_the_initial_guess(line):
    best = optimise(line, MAZE.lattice, CLUB, EXACT)
    assert 0.95 * line.time < best.time < line.time
    assert limit_use(best.trajectory(), CLUB)["grip"] == pytest.approx(1, abs=0.003)


@pytest.mark.parametrize("unknown", range(2 * UNKNOWNS))
def test_derivatives_agree_with_differences(line, unknown):
    angles = np.random.default_rng(0).uniform(0, 7, len(line.knots))
    normals = np.column_stack((np.cos(angles), np.sin(angles)))
    end, kind = divmod(unknown, UNKNOWNS)
    size = (1e-7, 1e-5, 1e-7, 1e-6)[kind]

    def terms_after(nudge):
        knots, terms = line.knots.copy(), np.zeros((len(normals) - 1, TERMS, VALUE + 1))
        if kind:
            knots[2 + end : -2 : 2, kind + 1] += nudge
        else:
            knots[2 + end : -2 : 2, :2] += nudge * normals[2 + end : -2 : 2]
        drive_terms(knots, normals, Limits.of(MOTORS), LIMITS, 0.6, terms)
        wall_terms(knots, normals, MAZE.lattice, CLUB.footprint, CLUB.margin, terms)
        return terms[2:-4:2]

    stated = terms_after(0)[..., unknown]
    measured = (terms_after(size) - terms_after(-size))[..., VALUE] / (2 * size)
    # A piece's length is differentiated to first order in its turn, and so is its shape.
    for term in (*range(WALLS), *range(ALONG, LIMITS), *range(line_terms.TIME, TERMS)):
        scale = np.abs(measured[:, term]).max()
        assert stated[:, term] == pytest.approx(measured[:, term], abs=0.03 * scale + 5e-3)
    walls = slice(WALLS, ALONG)
    error = np.abs(stated - measured)[:, walls][terms_after(0)[:, walls, VALUE] > -0.2]
    assert np.percentile(error, 90) <= 0.05 * np.abs(measured[:, walls]).max()


def test_the_speed_profile_rises_cruises_and_slows_for_a_bend():
    curvature = np.interp(np.arange(301), (190, 210, 240, 260), (0, 10, 10, 0))
    ceiling = np.append(0, np.full(300, np.inf))
    speeds = speed_profile(np.full(300, 0.01), curvature, ceiling, Limits.of(CLUB))
    assert speeds[[0, 24, 100, 225]] == pytest.approx([0, 1.2, 1.5, 0.4**0.5], abs=1e-3)
    ahead, aside = np.diff(speeds**2) / 0.02 / 3, speeds**2 * curvature / 4
    assert np.hypot(ahead, np.maximum(aside[1:], aside[:-1])).max() <= 1 + 1e-6
