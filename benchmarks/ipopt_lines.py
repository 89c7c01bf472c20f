"""Racing lines against IPOPT's solution of the same problem (needs casadi).

The model shares nothing with the planner's. It is in time, where that one is in distance: the state
(x, y, yaw, v, w) is integrated over equal steps, driven by the two accelerations, and the margin
is kept at the end of each step. IPOPT starts from the planner's route at 70% of its
speed, so it finds the best line round the same posts. Half of the robots are as bundled, and half
have random motors, brakes and inertia.
"""

import argparse
import random
import time
import warnings
from dataclasses import replace
from itertools import product

import casadi
import numpy as np
from common import add_collection, solvable_mazes

from micromouse import Maze, Robot, fastest_trajectory, flood, load_robot
from micromouse.maze.walls import OPEN
from micromouse.planning.speed_run import SpeedRun, run_out
from micromouse.trajectory.check import least_gap, limit_use
from micromouse.trajectory.trajectory import Trajectory

STEPS = 10  #: for each cell of the route
BRAKING_STEPS = 20
STRAY = 0.12  #: cells that a step may move in one solve, or it could jump a wall
NEAR = 0.35  #: cells, from the starting guess's body to the walls that are kept clear of


def boxes_of(maze: Maze, robot: Robot) -> tuple[np.ndarray, np.ndarray]:
    """The middle and the half sides of each wall and post."""
    places = np.argwhere(maze.lattice != OPEN)[:, ::-1]
    return places * robot.cell / 2, (robot.wall + places % 2 * robot.cell) / 2


def gaps(
    robot: Robot, x, y, yaw, middles: np.ndarray, halves: np.ndarray, corner: tuple, of_box: bool
):
    """From a corner of each box to the body, or of the body to each box: in numbers or symbols."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    half_length, half_width = (robot.front + robot.rear) / 2, robot.width / 2
    dx = x + (robot.front - half_length) * cos - middles[:, 0]
    dy = y + (robot.front - half_length) * sin - middles[:, 1]
    if of_box:
        dx, dy = dx + corner[0] * halves[:, 0], dy + corner[1] * halves[:, 1]
        out_x = np.fabs(cos * dx + sin * dy) - half_length
        out_y = np.fabs(cos * dy - sin * dx) - half_width
    else:
        ahead, side = corner[0] * half_length, corner[1] * half_width
        out_x = np.fabs(dx + ahead * cos - side * sin) - halves[:, 0]
        out_y = np.fabs(dy + ahead * sin + side * cos) - halves[:, 1]
    outside = np.sqrt(np.fmax(out_x, 0) ** 2 + np.fmax(out_y, 0) ** 2 + 1e-12)
    return outside + np.fmin(np.fmax(out_x, out_y), 0)


def keep_clear(problem, maze: Maze, robot: Robot, states, guess: np.ndarray) -> None:
    """Two rectangles are nearest at a corner of one of them."""
    middles, halves = boxes_of(maze, robot)
    posts = halves.max(axis=1) < robot.wall
    for of_box, *corner in product((False, True), (1, -1), (1, -1)):
        near = (
            gaps(robot, *guess.T[:3, :, None], middles, halves, corner, of_box) < NEAR * robot.cell
        )
        steps, boxes = np.nonzero(near & posts if of_box else near)
        pose = (states[row, steps.tolist()].T for row in range(3))
        gap = gaps(robot, *pose, middles[boxes], halves[boxes], corner, of_box)
        problem.subject_to((gap - robot.margin) / robot.cell >= 0)


def keep_budget(problem, robot: Robot, v, w, speeding, slowing, alpha) -> None:
    """Each wheel pushes with m a / 2 ± I α / b, within its tyre's grip and its motor's force."""
    braking, inertia = robot.braking or robot.accel, robot.mass * robot.gyration
    spin_grip = robot.yaw_accel
    if robot.inertia:
        push = robot.mass * min(robot.accel, braking) / 2
        spin_grip = max(spin_grip, push * robot.track / inertia)
    for side in 1, -1:
        along = speeding / robot.accel + slowing / braking + side * alpha / spin_grip
        for end in slice(0, -1), slice(1, None):
            problem.subject_to(along**2 + (v[end] * w[end] / robot.lateral) ** 2 <= 1)
        if robot.stall_force < np.inf:
            # At a step's mean speed, which is fair to both: its ends differ by 1% of the force.
            rim = v + side * w * robot.track / 2
            force = robot.mass * (speeding - slowing) / 2 + side * inertia * alpha / robot.track
            mean = (rim[:-1] + rim[1:]) / 2
            problem.subject_to(2 * force / robot.stall_force + mean / robot.no_load_speed <= 1)


def ipopt_run(maze: Maze, robot: Robot, run: SpeedRun) -> tuple[float, Trajectory]:
    """The least time to the goal, and the run that takes it."""
    finish = STEPS * len(run.cells)
    steps = np.arange(finish + BRAKING_STEPS + 1)
    clock = np.interp(steps, (0, finish, steps[-1]), (0, run.time, run.t[-1]))
    line = Trajectory(np.array([[t, *run.at(t)] for t in clock])).slowed(0.7)
    for _ in range(8):  # until it ends clear of the bounds on how far it may stray
        start, (best, line) = line, improve(maze, robot, run, line)
        if np.abs(line.table - start.table)[:, 1:3].max() < 0.99 * STRAY * robot.cell:
            break
    return best, line


def improve(maze: Maze, robot: Robot, run: SpeedRun, start: Trajectory) -> tuple[float, Trajectory]:
    clock, guess, count = start.t, start.table[:, 1:], len(start.t) - 1
    finish = count - BRAKING_STEPS
    problem = casadi.Opti()
    states, durations = problem.variable(5, count + 1), problem.variable(count)
    speeding, slowing = problem.variable(count), problem.variable(count)
    problem.set_initial(states, guess.T)
    problem.set_initial(durations, np.diff(clock))
    strayed = casadi.vec(states[:2, 1:] - guess[1:, :2].T) / robot.cell
    problem.subject_to(problem.bounded(-STRAY, strayed, STRAY))
    problem.subject_to(durations >= 1e-4)
    for steps in durations[:finish], durations[finish:]:
        problem.subject_to(casadi.diff(steps) == 0)
    x, y, yaw, v, w = (states[row, :].T for row in range(5))
    problem.subject_to(states[:, 0] == guess[0])
    problem.subject_to(states[3:, -1] == 0)
    problem.subject_to(problem.bounded(0, v[1:-1], robot.speed))
    problem.subject_to(problem.bounded(-robot.yaw_rate, w, robot.yaw_rate))

    # In a step, both speeds change evenly, and the position follows by Simpson's rule.
    problem.subject_to(casadi.vertcat(speeding, slowing) >= 0)
    problem.subject_to(casadi.diff(v) == (speeding - slowing) * durations)
    problem.subject_to(problem.bounded(-1, casadi.diff(w) / durations / robot.yaw_accel, 1))
    problem.subject_to(casadi.diff(yaw) == (w[:-1] + w[1:]) / 2 * durations)
    halfway = yaw[:-1] + (3 * w[:-1] + w[1:]) / 8 * durations
    for place, part in (x, casadi.cos), (y, casadi.sin):
        ends = v[:-1] * part(yaw[:-1]) + v[1:] * part(yaw[1:])
        middle = 2 * (v[:-1] + v[1:]) * part(halfway)
        problem.subject_to(casadi.diff(place) == (ends + middle) * durations / 6)
    keep_budget(problem, robot, v, w, speeding, slowing, casadi.diff(w) / durations)

    # The clock stops on the goal's edge. The robot stops level with the middle of its last cell.
    way, last = run.cells[-1] - run.cells[-2], [run.cells[-1], *run_out(maze, run.cells)][-1]
    edge = (run.cells[-1] + 0.5 - way / 2) * robot.cell
    problem.subject_to(casadi.dot(states[:2, finish] - edge, way) == 0)
    from_middle = states[:2, -1] - (np.array(last) + 0.5) * robot.cell
    problem.subject_to(casadi.dot(from_middle, way) == 0)
    problem.subject_to(problem.bounded(-0.3, casadi.dot(from_middle, way[::-1]) / robot.cell, 0.3))
    keep_clear(problem, maze, robot, states, guess)

    problem.minimize(casadi.sum1(durations[:finish]) + 1e-3 * casadi.sum1(durations[finish:]))
    quiet = {"print_level": 0, "sb": "yes", "tol": 1e-5, "mu_init": 1e-4, "bound_push": 1e-4}
    problem.solver("ipopt", {"print_time": False, "expand": True}, quiet | {"max_iter": 400})
    solution = problem.solve()
    times = np.append(0, np.cumsum(solution.value(durations)))
    return float(times[finish]), Trajectory.from_columns(times, *solution.value(states))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_collection(parser)
    parser.add_argument("--count", type=int, default=8)
    parser.add_argument("--longest", type=int, default=70, help="moves; IPOPT is slow on more")
    args = parser.parse_args()

    warnings.simplefilter("ignore", FutureWarning)  # casadi's, about NumPy's functions
    rng = random.Random(0)
    mazes = solvable_mazes(args.mazes)
    moves = {name: flood(maze)[maze.start[::-1]] for name, maze in mazes.items()}
    names = [name for name in mazes if 20 < moves[name] < args.longest]
    print(
        f"{'maze':40}{'robot':7}{'ours':>8}{'IPOPT':>8}{'ratio':>8}{'motors':>8}{'gap':>6}{'CPU':>6}"
    )
    for number, name in enumerate(rng.sample(names, args.count)):
        maze, robot = mazes[name], load_robot(("club", "racer")[number % 2])
        if number % 4 >= 2:
            robot = replace(
                robot,
                name=robot.name + "*",
                stall_force=robot.mass * robot.accel * rng.uniform(0.7, 1.5),
                no_load_speed=robot.speed * rng.uniform(0.8, 1.5),
                braking=robot.accel * rng.uniform(0.7, 1.4),
                inertia=robot.mass * robot.gyration * rng.uniform(0.4, 1),
            )
        run, began = fastest_trajectory(maze, robot), time.process_time()
        best, line = ipopt_run(maze, robot, run)
        figures = f"{run.time:8.3f}{best:8.3f}{run.time / best:8.4f}"
        motors, gap = limit_use(run, robot)["motors"], least_gap(line, maze, robot) / robot.margin
        checks = f"{motors:8.3f}{gap:6.2f}"
        print(
            f"{name:40}{robot.name:7}{figures}{checks}{time.process_time() - began:6.0f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
