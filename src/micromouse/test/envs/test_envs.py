import math

import numpy as np
import pytest

from micromouse import OPEN, UNKNOWN, InputError, Maze, flood, load_maze, load_robot, race
from micromouse.planning.cells.flood import downhill

gymnasium = pytest.importorskip("gymnasium")
CORRIDOR = Maze.filled(1, 4, OPEN, goals=[(0, 3)])
BOTH = ("goal", "map")


def make(name, **options):
    return gymnasium.make(f"micromouse.envs:micromouse/{name}-v0", **options)


def play(env, policy, seed=0):
    observation, _ = env.reset(seed=seed)
    steps, over = [], False
    while not over:
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        assert observation in env.observation_space
        steps.append(
            (observation if isinstance(observation, dict) else observation.tolist(), reward)
        )
        over = terminated or truncated
    return steps, sum(reward for _, reward in steps), terminated, info


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", ["Cells", "Wheels"])
@pytest.mark.parametrize(("maze", "show"), [(None, ()), ("small-1", "goal"), (None, BOTH)])
def test_gymnasiums_own_checker(name, maze, show):
    from gymnasium.utils.env_checker import check_env

    check_env(make(name, maze=maze, size=6, show=show).unwrapped)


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
    _, total, arrived, info = play(
        env, lambda seen: downhill(maze, distances, seen[:2].tolist(), 0)
    )
    assert arrived and info["is_success"] and total == -distances[0, 0]
    steps, total, arrived, info = play(env, lambda _: 2)
    assert info["is_success"] is False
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
    steps, total, terminated, info = play(make("Wheels", time_limit=0.5), lambda _: (0, 0))
    assert info == {"is_success": False}
    assert (len(steps), terminated) == (50, False) and total == pytest.approx(0)


@pytest.mark.parametrize(("name", "action"), [("Cells", 4), ("Wheels", (math.nan, 0))])
def test_a_bad_action_is_refused(name, action):
    env = make(name).unwrapped
    env.reset()
    with pytest.raises(InputError):
        env.step(action)


def test_the_mask_allows_just_the_moves_that_hit_no_wall():
    env = make("Cells", size=6)
    _, info = env.reset(seed=3)
    env.action_space.seed(0)
    for _ in range(40):
        assert env.unwrapped.action_masks().tolist() == info["action_mask"].tolist()
        action = env.action_space.sample()
        is_allowed = info["action_mask"][action]
        _, reward, _, _, info = env.step(action)
        assert reward == (-1 if is_allowed else -2)
    assert info["action_mask"][env.action_space.sample(info["action_mask"])]


def flood_fill(seen):
    """An agent that needs nothing but its observation."""
    cell, goal = tuple(seen["sensors"][:2].tolist()), tuple(seen["goal"].astype(int).tolist())
    maze = Maze.from_walls(seen["map"], cell, [goal]).assuming(OPEN)
    return downhill(maze, flood(maze), cell, 0)


def test_the_goal_and_the_map_are_enough_to_solve_each_new_maze():
    env = make("Cells", size=7, show=BOTH)
    for seed in range(5):
        steps, _, arrived, _ = play(env, flood_fill, seed)
        first, last = steps[0][0]["map"], steps[-1][0]["map"]
        assert arrived and (first == UNKNOWN).sum() > max((last == UNKNOWN).sum(), 70)
        assert (last == env.unwrapped.maze.lattice)[last != UNKNOWN].all()


def test_wheels_are_shown_the_estimated_pose_and_the_walls_that_were_seen():
    steps, *_ = play(make("Wheels", maze=CORRIDOR, show=BOTH), lambda _: (0.2, 0.2))
    first, last = steps[0][0], steps[-1][0]
    assert last["goal"].tolist() == [0, 3]
    assert last["pose"] == pytest.approx([0, 2.5, 0, 1], abs=0.25)
    assert first["map"][6, 1] == UNKNOWN and last["map"][2, 1] == OPEN


def test_only_the_goal_and_the_map_can_be_shown():
    with pytest.raises(InputError, match="'goal' and 'map', not 'truth'"):
        make("Cells", show="truth")


def test_an_agent_of_cells_races_on_the_observations_that_it_was_trained_on():
    from micromouse.envs import CellsEntry

    seen, maze = [], load_maze("small-1")

    class Agent(CellsEntry):
        show = BOTH

        def act(self, observation):
            seen.append(observation)
            assert self.action_masks().tolist() == (observation["sensors"][2:] == 0).tolist()
            return flood_fill(observation)

    result = race(maze, load_robot("club"), stack=Agent)
    assert result.finished and result.best_run_s, result.message
    steps, *_ = play(make("Cells", maze=maze, show=BOTH), flood_fill)
    np.testing.assert_equal(seen[1:], [observation for observation, _ in steps[:-1]])


def test_an_agent_that_only_bumps_loses_its_race():
    from micromouse.envs import CellsEntry

    class Stuck(CellsEntry):
        def act(self, observation):
            return 2

    assert "keeps walking into a wall" in race(CORRIDOR, load_robot("club"), stack=Stuck).message


@pytest.mark.parametrize("robot", ["club", "halfsize", "lab"])
def test_an_agent_of_wheels_races_as_it_was_trained_and_stops_in_the_goal(robot):
    from micromouse.envs import WheelsEntry

    seen = []

    class Agent(WheelsEntry):
        def act(self, observation):
            seen.append(observation)
            return 0.25, 0.25

    result = race(CORRIDOR, load_robot(robot), seed=7, stack=Agent)
    assert result.finished and result.best_run_s, result.message
    env = make("Wheels", maze=CORRIDOR, robot=robot)
    env.unwrapped._draw_seed = lambda: 7  # the same robot and the same noise
    steps, *_ = play(env, lambda _: (0.25, 0.25))
    trained = [observation for observation, _ in steps]
    np.testing.assert_allclose(seen[1 : len(steps) + 1], trained, atol=1e-5)
