"""A controller: the trajectory's own speeds, plus a term for each error.

micromouse race classic-1 --controller examples/controller.py
"""

import math

from micromouse import load_maze, load_robot, race


class Proportional:
    def command(self, reference, pose):
        x, y, yaw = pose
        dx, dy = reference.x - x, reference.y - y
        ahead = dx * math.cos(yaw) + dy * math.sin(yaw)
        left = dy * math.cos(yaw) - dx * math.sin(yaw)
        turn = math.remainder(reference.yaw - yaw, math.tau)
        return reference.v + 8 * ahead, reference.w + 200 * reference.v * left + 20 * turn


if __name__ == "__main__":
    print(race(load_maze("small-2"), load_robot("club"), controller=Proportional))
