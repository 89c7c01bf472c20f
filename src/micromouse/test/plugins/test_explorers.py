"""Users' explorers, sound and broken, in whole races."""

import math
import time
from itertools import count, groupby

import numpy as np
import pytest

from micromouse import NORTH, OPEN, UNKNOWN, WALL, Maze, flood, load_robot, neighbour, race
from micromouse.exploration.guide import Guide
from micromouse.faults import Failure
from micromouse.maze.generator import generate
from micromouse.sim.contest_run import ContestRun

CLUB, MAZE = load_robot("club"), generate(6, 6, 3)


class Downhill:
    def next_cells(self, maze, cell, heading):
        if cell in maze.goals:
            return []
        distances = flood(maze, unknown_is_open=True)
        ways = [other for _, other in maze.exits(cell, unknown_is_open=True)]
        return [cell, min(ways, key=lambda other: distances[other[::-1]])]


class DepthFirst:
    """It believes that the robot has been wherever it was asked about."""

    def __init__(self):
        self.path, self.seen, self.asked = [], set(), []

    def next_cells(self, maze, cell, heading):
        self.asked.append((cell, maze))
        self.seen.add(cell)
        self.path = self.path[: self.path.index(cell)] if cell in self.path else self.path
        self.path.append(cell)
        if any(maze.wall(cell, side) == UNKNOWN for side in range(4)):
            return [cell]
        ways = [other for _, other in maze.exits(cell) if other not in self.seen] + self.path[-2:-1]
        return np.array([cell, ways[0]]) if ways else []


def left_hand(maze, cell, heading):
    if cell in maze.goals:
        return []
    way = next(w % 4 for w in range(heading + 1, heading - 3, -1) if maze.wall(cell, w % 4) != WALL)
    return [cell, neighbour(cell, way)]


def entered(contest):
    pitch = contest.stack.robot.cell
    cells = map(tuple, (contest.trace.table[:, 1:3] // pitch).astype(int).tolist())
    return [cell for cell, _ in groupby(cells)]


@pytest.mark.long
@pytest.mark.parametrize("explorer", [Downhill, Downhill(), Downhill().next_cells])
def test_a_class_an_object_or_a_function_will_do(explorer):
    assert race(MAZE, CLUB, explorer=explorer).finished


@pytest.mark.long
@pytest.mark.parametrize("robot", ["club", "racer", "lab"])
def test_the_robot_enters_each_cell_that_is_asked_about_in_that_order(robot):
    explorer, maze = DepthFirst(), generate(6, 5, len(robot))
    contest = ContestRun(maze, load_robot(robot), explorer=explorer, record=True)
    assert contest.run().finished
    asked = [cell for cell, _ in groupby(cell for cell, _ in explorer.asked)]
    assert len(set(asked)) == 30 and entered(contest)[: len(asked)] == asked


@pytest.mark.parametrize("seed", range(3))
def test_a_rule_of_thumb_walks_as_it_would_on_paper(seed):
    maze = generate(6, 6, seed).with_ends(goals=[(5, 5)])
    contest = ContestRun(maze, CLUB, explorer=left_hand, record=True)
    assert contest.run().finished
    walk, heading = [maze.start], maze.heading
    while cells := left_hand(maze, walk[-1], heading):
        heading = next(way for way, other in maze.exits(walk[-1]) if other == cells[1])
        walk.append(cells[1])
    assert entered(contest)[: len(walk)] == walk


def test_it_is_not_asked_while_its_answer_holds():
    corridor, asked = Maze.filled(1, 12, OPEN, goals=[(0, 11)]), []

    def straight_on(maze, cell, heading):
        asked.append(cell)
        return [(0, y) for y in range(cell[1], 12)] if cell[1] < 11 else []

    guide, cells = Guide(straight_on, CLUB), [(0, y) for y in range(12)]
    for entered in range(1, 10):
        assert guide.way(corridor, cells[:entered], entered, NORTH).cells == cells[entered - 1 :]
    assert asked == [(0, 0)]
    guide.way(corridor.unexplored(), cells[:10], 10, NORTH)
    guide.way(corridor, cells[:11], 11, NORTH)
    assert asked == [(0, 0), (0, 9), (0, 10), (0, 11)]


def test_writing_on_the_maze_spoils_nothing():
    def vandal(maze, cell, heading):
        cells = Downhill().next_cells(maze, cell, heading)
        maze.lattice[:] = OPEN
        return cells

    assert race(MAZE, CLUB, explorer=vandal) == race(MAZE, CLUB, explorer=Downhill)


def spin(cell):
    while True:
        try:
            cell = cell[::-1]
        except Exception:
            continue


FAULTS = [
    (lambda cell: 1 / 0, "raised ZeroDivisionError: division by zero (test_explorers.py, line"),
    (lambda cell: exit(3), "raised SystemExit: 3"),
    (lambda cell: None, "returned None, and not a list of cells"),
    (lambda cell: [cell, (math.nan, 1)], "gave (NaN, 1) as a cell"),
    (lambda cell: cell, "as a cell, which is two whole numbers"),
    (lambda cell: [(9, 9)], "began its cells with (9, 9)"),
    (lambda cell: [cell, (9, 9)], "to (9, 9), which is not next to it"),
    (lambda cell: [(x, cell[1]) for x in range(cell[0], -2, -1)], "the wall on the west side of"),
    (lambda cell: (cell for _ in count()), "more than 200,000 cells"),
    (lambda cell: [cell], "stays in"),
    (lambda cell: [], "with no route to the goal"),
    (spin, "did not return within 1 s (test_explorers.py, line"),
    (lambda cell: time.sleep(1.5), "did not return within 1 s"),
]


def failing(fault):
    def next_cells(maze, cell, heading):
        return Downhill().next_cells(maze, cell, heading) if sum(cell) < 2 else fault(cell)

    return next_cells


@pytest.mark.long
@pytest.mark.parametrize(("fault", "message"), FAULTS)
def test_a_fault_is_named_and_the_robot_stops(monkeypatch, fault, message):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "1")
    contest = ContestRun(MAZE, CLUB, explorer=failing(fault))
    result = contest.run()
    assert result.message.startswith("the explorer ") and message in result.message
    assert not result.finished and not result.contacts and result.simulated_s < 8
    assert abs(contest.simulator.truth[3]) < 0.05


def test_the_traceback_begins_in_the_users_code(caplog):
    race(MAZE, CLUB, explorer=failing(lambda cell: {}[cell]))
    (record,) = [record for record in caplog.records if record.levelname == "ERROR"]
    _, first, *_, last = record.getMessage().splitlines()
    assert "test_explorers.py" in first and last.startswith("KeyError")


def test_a_constructor_that_fails_costs_the_race():
    class Needy(Downhill):
        def __init__(self, size):
            pass

    assert "TypeError" in race(MAZE, CLUB, explorer=Needy).message


def test_a_search_without_end_is_ended_though_there_is_no_time_limit():
    guide = Guide(lambda maze, cell, heading: [cell, (0, 1 - cell[1])], CLUB)
    trail = [MAZE.start]
    with pytest.raises(Failure, match="1,001 moves with nothing new to see"):
        for _ in range(2000):
            trail = [*trail, guide.way(MAZE, trail, len(trail), NORTH).cells[1]]
