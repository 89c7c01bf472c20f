"""What Hypothesis draws from. It shrinks a failing maze to the few walls that matter."""

import math
from dataclasses import replace

import numpy as np
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from micromouse import load_robot
from micromouse.maze.walls import OPEN, UNKNOWN, WALL, Maze
from micromouse_testing.random_robots import LIKELY

CLUB = load_robot("club")


def examples(count):
    """The same ones on every run, and with no limit of time, since a kernel may compile."""
    return settings(
        max_examples=count,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate, Phase.shrink],
        suppress_health_check=[HealthCheck.too_slow],
    )


def numbers(least, most):
    return st.floats(least, most, allow_subnormal=False)


poses = st.tuples(numbers(-5, 5), numbers(-5, 5), numbers(-2 * math.pi, 2 * math.pi))


@st.composite
def mazes(draw, largest=6, unknown=False):
    """With no regard for any contest's rules: the goal may be walled in, or be the start."""
    width, height = draw(st.tuples(*[st.integers(1, largest)] * 2))
    states = st.sampled_from([OPEN, OPEN, WALL, UNKNOWN][: 3 + unknown])
    lattice = np.full((2 * height + 1, 2 * width + 1), WALL, np.uint8)
    for walls in lattice[1::2, 2:-1:2], lattice[2:-1:2, 1::2]:
        walls[:] = draw(arrays(np.uint8, walls.shape, elements=states, fill=st.nothing()))
    cells = st.tuples(st.integers(0, width - 1), st.integers(0, height - 1))
    goals = draw(st.lists(cells, min_size=1, max_size=3, unique=True))
    return Maze.from_walls(lattice, draw(cells), goals)


def pixels(elements, dtype):
    shapes = array_shapes(min_dims=2, max_dims=2, max_side=8)
    return arrays(dtype, shapes, elements=elements, fill=st.nothing())


@st.composite
def robots(draw):
    """`club` with any likely limits, and perhaps with brakes and motors of its own."""
    limits = {name: draw(numbers(*bounds)) for name, bounds in LIKELY.items()}
    if draw(st.booleans()):
        limits["braking"] = limits["accel"] * draw(numbers(0.3, 3))
    if draw(st.booleans()):
        limits["stall_force"] = CLUB.mass * limits["accel"] * draw(numbers(0.3, 5))
        limits["no_load_speed"] = limits["speed"] * draw(numbers(0.5, 3))
    return replace(CLUB, **limits)
