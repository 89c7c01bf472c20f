"""The stack in a loop of your own. Put your simulator or your robot in the place of `world`."""

from micromouse import Stack, load_maze, load_robot
from micromouse.sim.simulator import Simulator

if __name__ == "__main__":
    maze, robot = load_maze("small-2"), load_robot("club")
    world = Simulator(maze, robot)
    stack = Stack(maze.unexplored(), robot, runs=1, rules="practice")
    while not stack.done:  # once a tick, at robot.control_rate
        v, w = stack.step(
            world.time, world.odometry[:3], world.yaw_rate, world.stamps, world.ranges
        )
        world.step(v, w)
    print(f"{stack.message} after {world.time:.1f} s, with {world.contacts} contacts")
