import heapq
import math

import numpy as np
import pytest

from micromouse import InputError, grid_path
from micromouse.planning.grid.path import reachable


def dijkstra(free, start, diagonal):
    padded, lengths, queue = np.pad(free, (0, 1)).tolist(), {}, [(0.0, *start)]
    steps = [(0, 1), (1, 0), (0, -1), (-1, 0)] + [(1, 1), (1, -1), (-1, 1), (-1, -1)] * diagonal
    while queue:
        length, row, column = heapq.heappop(queue)
        if (row, column) not in lengths:
            lengths[row, column] = length
            for r, c in steps:
                if (
                    padded[row + r][column + c]
                    and padded[row + r][column]
                    and padded[row][column + c]
                ):
                    heapq.heappush(queue, (length + math.hypot(r, c), row + r, column + c))
    return lengths


def length_of(path, free, diagonal):
    steps, (rows, columns) = abs(np.diff(path, axis=0)), path.T
    assert ((steps.max(axis=1) if diagonal else steps.sum(axis=1)) == 1).all()
    assert free[rows, columns].all()
    assert free[rows[1:], columns[:-1]].all() and free[rows[:-1], columns[1:]].all()
    return np.hypot(*steps.T).sum()


@pytest.mark.parametrize("diagonal", [False, True])
@pytest.mark.parametrize("density", [0, 0.005, 0.05, 0.25, 0.4])
def test_paths_are_as_short_as_dijkstras(density, diagonal):
    rng = np.random.default_rng(1)
    for shape in [(1, 9), (9, 1), (7, 7), (20, 31), (40, 25), (120, 70), (12, 200)]:
        free = rng.random(shape) >= density
        pixels = list(map(tuple, np.argwhere(free).tolist()))
        start = pixels[rng.integers(len(pixels))]
        lengths = dijkstra(free, start, diagonal)
        assert set(map(tuple, np.argwhere(reachable(free, start)).tolist())) == set(lengths)
        for goal in (pixels[i] for i in rng.integers(len(pixels), size=20)):
            path = grid_path(free, start, goal, diagonal)
            if goal in lengths:
                assert (tuple(path[0]), tuple(path[-1])) == (start, goal)
                assert length_of(path, free, diagonal) == pytest.approx(lengths[goal], abs=1e-9)
            else:
                assert path.shape == (0, 2)


@pytest.mark.parametrize("diagonal", [False, True])
def test_edge_cases(diagonal):
    free = np.array([[1, 0], [0, 1]], bool)
    assert grid_path(free, (0, 0), (0, 0), diagonal).tolist() == [[0, 0]]
    for start, goal in [((0, 0), (1, 1)), ((0, 1), (0, 0)), ((0, 0), (0, 1)), ((0, 1), (0, 1))]:
        assert grid_path(free, start, goal, diagonal).shape == (0, 2)


def test_a_search_that_outgrows_its_first_queue():
    free = np.ones((300, 300), bool)
    free[-2, -2:] = free[-2:, -2] = False
    assert len(grid_path(free, (0, 0), (299, 299), False)) == 0
    assert reachable(free, (290, 290)).sum() == 300 * 300 - 4


def test_any_array_will_do_and_is_left_alone():
    free = np.asfortranarray([[255, 255, 255], [0, 0, 255]], np.uint8)
    free.flags.writeable = False
    for grid in (free, free.tolist(), free[::-1][::-1] > 0):
        assert grid_path(grid, np.array([0, 0]), [1, 2]).tolist() == [
            [0, 0],
            [0, 1],
            [0, 2],
            [1, 2],
        ]


@pytest.mark.parametrize("start", [(-1, 0), (0, 3), (0.5, 0), (0,), None])
def test_a_start_that_is_no_pixel(start):
    with pytest.raises(InputError, match="start"):
        grid_path(np.ones((3, 3), bool), start, (0, 0))
