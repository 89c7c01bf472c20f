"""Q-learning finds a shortest route by trial and error, and races it. It needs the extra `gym`.

    micromouse race small-2 --stack examples/learning.py

A table of cells knows only the maze that it was trained in. An agent for any maze has to be shown
the goal and the map: see docs/gymnasium.md.
"""

import gymnasium
import numpy as np

from micromouse import load_maze, load_robot, race
from micromouse.envs import CellsEntry


def learn(maze, episodes=300):
    """The value of each action in each cell, and the moves of each episode."""
    env = gymnasium.make("micromouse.envs:micromouse/Cells-v0", maze=maze)
    width, height = env.observation_space.nvec[:2]
    # Every move costs, so values that begin at 0 are hopeful: it is drawn to the untried.
    values, lengths = np.zeros((width, height, env.action_space.n)), []
    for episode in range(episodes):
        (x, y, *_), _ = env.reset(seed=episode)
        moves, over = 0, False
        while not over:
            action = int(values[x, y].argmax())
            (next_x, next_y, *_), reward, arrived, out_of_time, _ = env.step(action)
            values[x, y, action] = reward + (0 if arrived else values[next_x, next_y].max())
            x, y, moves, over = next_x, next_y, moves + 1, arrived or out_of_time
        lengths.append(moves)
    return values, lengths


VALUES, LENGTHS = learn("small-2")


class Learned(CellsEntry):
    def act(self, observation):
        x, y, *_ = observation
        return VALUES[x, y].argmax()


if __name__ == "__main__":
    print(f"{LENGTHS[0]} moves at first, and {LENGTHS[-1]} after {len(LENGTHS)} episodes")
    print(race(load_maze("small-2"), load_robot("club"), stack=Learned))
