"""The generated world and robot in real Gazebo, with no node in between."""

import contextlib
import math
import time
from collections import defaultdict

import numpy as np
import pytest

import real_gazebo
from micromouse.maze.walls import OPEN, Maze
from micromouse.robot import load_robot
from micromouse.sim.model import IR_NOISE, physics_step
from micromouse.sim.world import world_sdf

pytestmark = [pytest.mark.gazebo, pytest.mark.usefixtures("gazebo")]
CLUB = load_robot("club")


@contextlib.contextmanager
def paused_world(folder, maze, robot, **options):
    file = folder / "maze.sdf"
    file.write_text(world_sdf(maze, robot, **options))
    with (
        real_gazebo.server(file) as process,
        contextlib.closing(real_gazebo.World(process, physics_step(robot))) as world,
    ):
        yield world


def test_a_parked_robot_reads_true_distances_and_stays_put(tmp_path):
    readings = defaultdict(list)
    with paused_world(tmp_path, Maze.filled(3, 3, OPEN), CLUB) as world:
        world.listen("ir", "LaserScan", lambda scan: readings[scan.frame].append(scan.ranges[0]))
        while len(readings) < len(CLUB.sensors):  # the renderer starts in its own time
            world.run(0.02)
            time.sleep(0.2)
        for gap in (0.04, 0.084, 0.264):
            # Facing west in the south row, with the wall ahead, and the one on the left, so far off.
            world.place(0.006 + gap + 0.045, 0.006 + min(gap, 0.084) + 0.025, math.pi)
            world.run(0.1)
            readings.clear()
            first = len(world.truth)
            world.run(0.5)
            ahead, left = (readings[f"mouse::base_link::ir_{n}"] for n in ("front_left", "left"))
            assert len(ahead) >= 20
            assert np.mean(ahead) == pytest.approx(gap, abs=0.003)
            assert np.mean(left) == pytest.approx(min(gap, 0.084), abs=0.003)
            assert IR_NOISE / 3 < np.std(ahead) < 2 * IR_NOISE
            assert set(readings["mouse::base_link::ir_right"]) == {math.inf}
            creep = np.ptp(np.array(world.truth[first:])[:, 1:3], axis=0).max()
            assert creep < 0.001 * 0.5 / 120  # the rate that makes 1 mm in two minutes
