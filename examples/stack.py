"""A whole robot's software in one class: it floods the maze, and stops in every cell.

    micromouse race small-1 --stack examples/stack.py

It borrows the bundled mapper for the walls and its pose, and does the deciding and driving itself.
"""

import math

from micromouse import Mapper, flood, load_maze, load_robot, race


class StopAndTurn:
    def __init__(self, course, robot):
        self.robot, self.mapper = robot, Mapper(course, robot)
        self.cell, self.heading = course.start, course.heading  # where it is going
        self.maze, self.pose = self.mapper.maze, self.mapper.pose
        self.done = False

    def step(self, time, odometry, yaw_rate, stamps, ranges):
        self.mapper.move(time, *odometry, yaw_rate)
        self.mapper.sense(stamps, ranges)
        self.maze, self.pose = self.mapper.maze, self.mapper.pose
        if time < 0.5:  # at rest, it learns the gyro's bias and the first walls
            return 0.0, 0.0

        x, y, yaw = self.pose
        pitch, bearing = self.robot.cell, self.heading * math.pi / 2
        dx, dy = (self.cell[0] + 0.5) * pitch - x, (self.cell[1] + 0.5) * pitch - y
        ahead = (dx * math.cos(bearing) + dy * math.sin(bearing)) / pitch
        aside = (dy * math.cos(bearing) - dx * math.sin(bearing)) / pitch
        if ahead < 0.02:
            self.choose()
            return 0.0, 0.0
        error = math.remainder(bearing + 2 * aside - yaw, math.tau)
        speed = min(1.5, 0.2 + 5 * ahead) * pitch if abs(error) < 0.15 else 0.0
        return speed, min(max(8 * error, -4.0), 4.0)

    def choose(self):
        self.done = self.cell in self.maze.goals
        moves = flood(self.maze, unknown_is_open=True)
        if exits := list(self.maze.exits(self.cell)):
            self.heading, self.cell = min(exits, key=lambda way: moves[way[1][::-1]])


if __name__ == "__main__":
    print(race(load_maze("small-1"), load_robot("club"), stack=StopAndTurn))
