"""The stack on physics that this project did not write: MuJoCo's."""

from statistics import median

import pytest

from micromouse import Maze, load_maze, load_robot, race
from micromouse.maze.walls import OPEN

pytest.importorskip("mujoco")
from micromouse_testing.rigid_world import RigidWorld, rigid_contest


@pytest.mark.parametrize("name", ["racer", "halfsize"])
@pytest.mark.parametrize(("share", "grips"), [(1.0, True), (1.7, False)])
def test_the_floor_gives_the_described_acceleration_and_not_much_more(name, share, grips):
    robot = load_robot(name)
    world = RigidWorld(Maze.filled(1, 8, OPEN), robot, "ideal")
    for _ in range(round(0.15 * robot.control_rate)):
        world.step(share * robot.accel * world.time, 0.0)
    rolled, gone = world.odometry[0], world.truth[1] - robot.cell / 2
    assert gone > 0.3 * robot.accel * 0.15**2 and (gone > 0.95 * rolled) == grips


@pytest.mark.long
@pytest.mark.parametrize(("name", "seeds"), [("racer", range(5)), ("ukmarsbot", range(1))])
def test_races_touch_nothing_and_are_as_quick_as_in_the_built_in_simulator(name, seeds):
    """In the median, since a robot that skids shortly before its run rightly slows down."""
    maze, robot = load_maze("small-2"), load_robot(name)
    results = [rigid_contest(maze, robot, seed=seed).run() for seed in seeds]
    assert all(each.finished and not each.contacts for each in results)
    assert sum(each.wrong_walls for each in results) <= len(results) // 5
    driven = median(each.best_run_s for each in results)
    assert driven == pytest.approx(race(maze, robot).best_run_s, rel=0.08)
