"""A planner that counts a turn as three moves, since the robot stops for each.

micromouse solve classic-1 --planner examples/planner.py --planner flood
"""

import heapq

from micromouse import load_maze, load_robot, race


def plan(maze, robot):
    waiting, done = [(0, maze.heading, [maze.start])], set()
    while waiting:
        cost, heading, cells = heapq.heappop(waiting)
        if cells[-1] in maze.goals:
            return cells
        if (cells[-1], heading) not in done:
            done.add((cells[-1], heading))
            for way, cell in maze.exits(cells[-1]):
                heapq.heappush(waiting, (cost + (1 if way == heading else 4), way, [*cells, cell]))
    return None


if __name__ == "__main__":
    print(race(load_maze("small-2"), load_robot("club"), planner=plan))
