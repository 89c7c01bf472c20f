"""Users' planners and mappers, sound and broken."""

import json
import math
from dataclasses import replace

import pytest
from click.testing import CliRunner

from micromouse import (
    OPEN,
    Conditions,
    Mapper,
    Trajectory,
    fastest_route,
    fastest_trajectory,
    load_robot,
    race,
)
from micromouse.cli.main import main
from micromouse.faults import Failure
from micromouse.maze.generator import generate
from micromouse.planning.planners import plan
from micromouse.sim.contest_run import ContestRun

CLUB, MAZE = load_robot("club"), generate(6, 6, 3)


def test_a_planners_trajectory_is_driven_and_timed_as_our_own_would_be():
    def bare(maze, robot):
        return Trajectory(fastest_trajectory(maze, robot).table)

    ours, theirs = plan(MAZE, CLUB), plan(MAZE, CLUB, bare)
    assert theirs.time == pytest.approx(ours.time, rel=1e-3)
    assert theirs.cells[[0, -1]].tolist() == ours.cells[[0, -1]].tolist()
    assert race(MAZE, CLUB, planner=bare) == race(MAZE, CLUB)


@pytest.mark.long
@pytest.mark.parametrize("planner", ["flood", "tremaux", lambda *both: fastest_route(*both).cells])
def test_cells_are_driven_as_straights_and_spins(planner):
    result = race(MAZE, CLUB, planner=planner)
    assert result.finished and result.best_run_s > race(MAZE, CLUB).best_run_s


def spoilt(change):
    return lambda maze, robot: Trajectory(change(fastest_trajectory(maze, robot).table.copy()))


def through_the_walls(maze, robot):
    maze.lattice[1:-1, 1:-1] = OPEN
    return fastest_trajectory(maze, robot)


@pytest.mark.long
@pytest.mark.parametrize(
    ("planner", "message"),
    [
        (lambda maze, robot: [][0], "raised IndexError"),
        (lambda maze, robot: [(0, 0), (1, 0)], "through the wall on the east side of (0, 0)"),
        (lambda maze, robot: [(0, 0), (0, 1)], "ended its route in (0, 1), which is not a goal"),
        (through_the_walls, "goes through a wall or post, in cell"),
        (spoilt(lambda table: table * (1, 1, 1, 1, math.nan, 1)), "whose v is NaN"),
        (spoilt(lambda table: table * (0.97, 1, 1, 1, 1, 1)), "106% of the robot's limit on"),
        (spoilt(lambda table: table[: len(table) // 2]), "begin and end at rest"),
        (spoilt(lambda table: table + (0, 0.01, 0, 0, 0, 0)), "does not begin at the start"),  # noqa: RUF005
        (spoilt(lambda table: table[:, :3]), "rows of"),
    ],
)
def test_a_planners_fault_is_named(planner, message):
    with pytest.raises(Failure) as caught:
        plan(MAZE, CLUB, planner)
    assert message in str(caught.value)
    result = race(MAZE, CLUB, planner=planner)
    assert not result.finished and not result.contacts and message in result.message


def test_a_planner_that_misses_a_route_is_not_believed():
    assert "though there is one" in race(MAZE, CLUB, planner=lambda maze, robot: None).message


class Plain:
    """Only what the interface asks for, with a new maze each time that it is read."""

    def __init__(self, course, robot):
        self._inner, self.time = Mapper(course, robot), 0.0

    def move(self, time, x, y, yaw, yaw_rate):
        self._inner.move(time, x, y, yaw, yaw_rate)
        self.time = time

    def sense(self, stamps, ranges):
        self._inner.sense(stamps, ranges)

    @property
    def maze(self):
        return replace(self._inner.maze)

    @property
    def pose(self):
        return self._inner.pose


def test_a_mapper_needs_only_the_interfaces_methods():
    result = race(MAZE, CLUB, mapper=Plain)
    assert result.finished and not result.wrong_walls


@pytest.mark.long
@pytest.mark.parametrize("monitored", [False, True])
def test_with_its_uncertainty_too_it_races_as_the_bundled_one(monitored):
    class Modest(Plain):
        uncertainty = property(lambda self: self._inner.uncertainty)

    result = race(MAZE, CLUB, mapper=Modest, monitored=monitored)
    assert result.best_run_s == pytest.approx(race(MAZE, CLUB).best_run_s, rel=0.02)


def with_pose(change, after=1.2):
    class Wrong(Plain):
        @property
        def pose(self):
            pose = super().pose
            return change(*pose, self.time - after) if self.time > after else pose

    return Wrong


class Hopeful(Plain):
    @property
    def maze(self):
        return self._inner.maze.unexplored().assuming(OPEN)


@pytest.mark.parametrize(
    ("mapper", "message"),
    [
        (with_pose(lambda x, y, yaw, late: 1 / 0), "raised ZeroDivisionError"),
        (with_pose(lambda x, y, yaw, late: 1 / 0, after=-1), "raised ZeroDivisionError"),
        (with_pose(lambda x, y, yaw, late: (x, math.nan, yaw)), "NaN"),
        (with_pose(lambda x, y, yaw, late: (x, y)), "not (x, y, yaw)"),
        (with_pose(lambda x, y, yaw, late: (x + 0.02 * late, y, yaw)), "pose is 2"),
        (Hopeful, "where the bundled mapper sees a wall"),
    ],
)
def test_a_mappers_fault_is_named_before_it_costs_a_wall(mapper, message):
    result = race(MAZE, CLUB, mapper=mapper, monitored=True)
    assert not result.finished and not result.contacts and message in result.message


def test_a_mapper_that_fails_alone_is_stopped_by_dead_reckoning():
    result = race(MAZE, CLUB, mapper=with_pose(lambda x, y, yaw, late: 1 / 0, after=2.5))
    assert not result.contacts and "raised ZeroDivisionError" in result.message


def test_a_perfect_mapper_wins_where_the_bundled_one_cannot_see():
    class Perfect:
        def __init__(self, course, robot):
            self.maze, self.pose = MAZE, Mapper(course, robot).pose

        def move(self, *odometry):
            self.pose = contest.simulator.pose

        def sense(self, stamps, ranges):
            pass

    dazzled = Conditions(ir_noise=0.05)
    contest = ContestRun(MAZE, CLUB, dazzled, mapper=Perfect)
    result = contest.run()
    assert result.finished and result.pose_error_m == 0 and 0 < result.tracking_error_m < 0.01
    assert race(MAZE, CLUB, dazzled).pose_error_m > 0


@pytest.mark.long
def test_solve_compares_a_users_planners_and_one_fails_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Mine.py").write_text(
        "from micromouse import fastest_route as good\nprint('hello')\n"
        "def bad(maze, robot):\n    return [(0, 0), (1, 0)]\n"
    )
    done = CliRunner().invoke(main, "solve small-1 --planner Mine.py:good --planner Mine.py --json")
    good, bad = json.loads(done.stdout)["planners"].values()
    assert done.exit_code == 0 and good["time_s"] > 0
    assert bad["outcome"] == "failed" and "through the wall" in bad["message"]
    assert CliRunner().invoke(main, "solve small-1 --planner Mine.py:bad").exit_code == 1
