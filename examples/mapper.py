"""A mapper that asks what the diagonal sensors are worth, by doing without them.

    micromouse bench small-1 small-2 --mapper examples/mapper.py --mapper kalman

A mapper of your own need not inherit: it has this constructor, `move`, `sense`, `maze` and `pose`.
"""

import numpy as np

from micromouse import Mapper, load_maze, load_robot, race


class SquareOn(Mapper):
    def __init__(self, course, robot):
        super().__init__(course, robot)
        self.slanted = np.array([abs(np.sin(2 * sensor.yaw)) > 0.5 for sensor in robot.sensors])

    def sense(self, stamps, ranges):
        super().sense(stamps, np.where(self.slanted, np.nan, ranges))


if __name__ == "__main__":
    print(race(load_maze("small-2"), load_robot("club"), mapper=SquareOn))
