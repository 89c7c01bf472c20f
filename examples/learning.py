"""Q-learning finds a shortest route by trial and error. It needs the extra `gym`."""

import gymnasium
import numpy as np


def learn(maze, episodes=300):
    """The moves of each episode."""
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
    return lengths


if __name__ == "__main__":
    lengths = learn("small-2")
    print(f"{lengths[0]} moves at first, and {lengths[-1]} after {len(lengths)} episodes")
