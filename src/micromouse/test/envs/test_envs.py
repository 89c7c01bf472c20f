import math

import numpy as np
import pytest

from micromouse import OPEN, InputError, Maze, flood, load_maze
from micromouse.planning.cells.flood import downhill

gymnasium = pytest.importorskip("gymnasium")
CORRIDOR = Maze.filled(1, 4, OPEN, goals=[(0, 3)])


def make(name, **options):
    return gymnasium.make(f"micromouse.envs:micromouse/{name}-v0", **options)


def play(env, policy, seed=0):
    observation, _ = env.reset(seed=seed)
    steps, over = [], False
    while not over:
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        assert observation in env.observation_space
        steps.append((observation.tolist(), reward))
        over = terminated or truncated
    return steps, sum(reward for _, reward in steps), terminated, info


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", ["Cells", "Wheels"])
@pytest.mark.parametrize("maze", [None, "small-1"])
def test_gymnasiums_own_checker(name, maze):
    from gymnasium.utils.env_checker import check_env

    check_env(make(name, maze=maze, size=6).unwrapped)


@pytest.mark.parametrize("name", ["Cells", "Wheels"])
def test_a_seed_repeats_and_another_does_not(name):
    def episode(seed):
        env = make(name, size=6)
        env.action_space.seed(0)
        return play(env, lambda _: env.action_space.sample(), seed)[0]

    assert episode(1) == episode(1) != episode(2)


def test_the_shortest_route_earns_most_and_a_wall_stops_the_mouse():
    maze = load_maze("classic-1")
    env, distances = make("Cells", maze=maze, max_moves=300), flood(maze)
    _, total, arrived, _ = play(env, lambda seen: downhill(maze, distances, seen[:2].tolist(), 0))
    assert arrived and total == -distances[0, 0]
    steps, total, arrived, _ = play(env, lambda _: 2)
    assert not arrived and total == -600 and steps[-1][0] == [0, 0, 1, 0, 1, 1]


@pytest.mark.parametrize("robot", ["club", "halfsize", "lab"])
def test_wheels_earn_progress_and_the_goal_and_pay_for_a_wall(robot):
    env = make("Wheels", maze=CORRIDOR, robot=robot, conditions="ideal")
    steps, total, _, info = play(env, lambda _: (0.3, 0.3))
    assert info["is_success"] and total == pytest.approx(12.5, abs=0.1)
    assert np.mean([seen[-2:] for seen, _ in steps[-20:]], axis=0) == pytest.approx(0.3, abs=0.03)
    _, total, touched, info = play(env, lambda _: (0.15, 0.2))
    assert touched and not info["is_success"] and total < -8
    assert env.unwrapped.simulator.truth[0] < env.unwrapped.robot.cell / 2  # it veered left


def test_standing_still_runs_out_the_clock():
    steps, total, terminated, _ = play(make("Wheels", time_limit=0.5), lambda _: (0, 0))
    assert (len(steps), terminated) == (50, False) and total == pytest.approx(0)


@pytest.mark.parametrize(("name", "action"), [("Cells", 4), ("Wheels", (math.nan, 0))])
def test_a_bad_action_is_refused(name, action):
    env = make(name).unwrapped
    env.reset()
    with pytest.raises(InputError):
        env.step(action)
