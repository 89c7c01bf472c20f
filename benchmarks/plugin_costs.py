"""What it costs to plug in: the guard round each call of a user's code, and Gymnasium's steps.

Times are CPU time, the best of five rounds.
"""

import time

import gymnasium
import numpy as np

from micromouse import Mapper, fastest_route, load_maze, load_robot
from micromouse.control.controller import Reference
from micromouse.control.plugin import GuardedController
from micromouse.exploration.plugin import GuardedExplorer
from micromouse.faults import USER_FAULTS
from micromouse.mapping.plugin import make_mapper
from micromouse.planning.plugin import GuardedPlanner
from micromouse.sim.simulator import Simulator

MAZE, CLUB = load_maze("classic-1"), load_robot("club")


def microseconds(function, count=20_000):
    rounds = []
    for _ in range(5):
        began = time.process_time()
        for _ in range(count):
            function()
        rounds.append((time.process_time() - began) / count)
    return 1e6 * min(rounds)


class Idle:
    """A mapper that does nothing, so that all of the time is the stack's."""

    def __init__(self, course, robot):
        self.maze, self.pose = course, Mapper(course, robot).pose

    def move(self, time, x, y, yaw, yaw_rate):
        pass

    def sense(self, stamps, ranges):
        pass


def mapper_tick():
    world = Simulator(MAZE, CLUB)
    mapper = make_mapper(Idle, MAZE.unexplored(), CLUB, monitored=False)

    def tick():
        mapper.move(0.0, 0.0, 0.0, 0.0, 0.0)
        mapper.sense(world.stamps, world.ranges)

    cost = microseconds(tick)
    assert mapper.hazard(0.0).cause not in USER_FAULTS
    return cost


def steps_a_second(name, action, **options):
    """Through `gymnasium.make` and its wrappers, with the resets."""
    env = gymnasium.make(f"micromouse.envs:micromouse/{name}-v0", maze=MAZE, **options)
    env.reset(seed=0)

    def step():
        if any(env.step(action)[2:4]):
            env.reset()

    return 1e6 / microseconds(step)


def main():
    controller = GuardedController(lambda reference, pose: (0.0, 0.0))
    reference, pose = Reference(0.0, 0.0, 0.0, 1.0, 0.0), (0.0, 0.0, 0.0)
    explorer = GuardedExplorer(lambda maze, cell, heading: [(0, 0), (0, 1)])
    cells = fastest_route(MAZE, CLUB).cells.tolist()
    planner = GuardedPlanner(lambda maze, robot: cells)
    costs = {
        "controller, a tick": microseconds(lambda: controller.command(reference, pose)),
        "explorer, two cells": microseconds(lambda: explorer.next_cells(MAZE, (0, 0), 1)),
        f"planner, {len(cells)} cells": microseconds(lambda: planner(MAZE, CLUB), 500),
        "mapper, a tick": mapper_tick(),
    }
    for name, cost in costs.items():
        print(f"{name:24}{cost:10.1f} microseconds")
    print(f"{'Cells-v0':24}{steps_a_second('Cells', 1):10,.0f} steps a second")
    for robot in ("club", "racer", "halfsize", "lab"):
        rate = steps_a_second("Wheels", np.array([0.05, 0.05], np.float32), robot=robot)
        print(f"{'Wheels-v0, ' + robot:24}{rate:10,.0f} steps a second")
    for name, action in (("Cells", 1), ("Wheels", np.array([0.05, 0.05], np.float32))):
        rate = steps_a_second(name, action, show=("goal", "map"))
        print(f"{name + '-v0, goal and map':24}{rate:10,.0f} steps a second")


if __name__ == "__main__":
    main()
