"""The fastest speed run: a route is chosen, its line is optimised, and the result is checked."""

from dataclasses import replace

from micromouse.maze.geometry import cell_at, cell_pose
from micromouse.maze.walls import Maze
from micromouse.planning.racing_line.detours import quickest_route
from micromouse.planning.racing_line.initial_guess import COARSE, first_turn, initial_guess
from micromouse.planning.racing_line.line import SQUARED, Line
from micromouse.planning.racing_line.solver import EXACT, STEADY, optimise
from micromouse.planning.route.graph import Ints
from micromouse.planning.speed_run import SpeedRun
from micromouse.planning.stop_and_turn import stop_and_turn, stop_and_turn_along
from micromouse.robot.description import Robot
from micromouse.trajectory.check import ROUNDING, faults, limit_use
from micromouse.trajectory.sampling import spinning
from micromouse.trajectory.straights import spin

FINE = 7.5  #: knots to a cell

#: Knots to a cell in the initial guess, precision, and cells of extra margin. Few need the second.
ATTEMPTS = ((COARSE, EXACT, 0.0), (FINE / 2, STEADY, 0.0), (FINE, STEADY, 0.002))


def fastest_trajectory(maze: Maze, robot: Robot) -> SpeedRun | None:
    """The quickest safe run from the start to the goal, or None if there is no route.

    It starts at rest in the middle of `maze.start`, facing `maze.heading`, and ends at rest in the
    goal. Unknown walls count as present. If no optimised line passes the checks, the run stops to
    turn and its `optimised` is False. Raises InputError if not even that keeps the robot's margin.
    """
    route = quickest_route(maze, robot)
    if route is None:
        return None
    if maze.start in maze.goals:  # standing still cannot be bettered
        return replace(stop_and_turn_along(maze, robot, route.cells), optimised=True)
    run = trajectory_along(maze, robot, route.cells)
    return replace(run, expanded=route.expanded) if run else stop_and_turn(maze, robot)


def trajectory_along(maze: Maze, robot: Robot, cells: Ints) -> SpeedRun | None:
    """The optimised run along a given route to the goal, or None if none passes the checks."""
    for density, precision, extra in ATTEMPTS:
        wary = replace(robot, margin=robot.margin + extra * robot.cell)
        if line := initial_guess(maze, wary, cells, density):
            line = optimise(line.split(round(FINE / density)), maze.lattice, wary, precision)
        if line is None:
            continue
        run = _drive(maze, robot, line, cells)
        use = limit_use(run, robot)
        over = max(use["speed"] ** 2, use["yaw_rate"] ** 2, use["motors"] ** 2)
        over = max(over, use["grip"], use["yaw_accel"])
        if over > 1 + ROUNDING:
            line.knots[:, SQUARED:] /= over  # the same path, evenly slower
            run = _drive(maze, robot, line, cells)
        if not faults(run, maze, robot) and cell_at(*run.end_pose[:2], robot.cell) in maze.goals:
            return run
    return None


def _drive(maze: Maze, robot: Robot, line: Line, cells: Ints) -> SpeedRun:
    """Spin to face along the line, and then follow it."""
    start = cell_pose(tuple(cells[0].tolist()), maze.heading, robot.cell)
    angle = first_turn(maze, line)
    turn = spinning(start, angle, spin(robot, angle))
    trajectory = line._replace(yaw=start[2] + angle).trajectory([turn])
    return SpeedRun(trajectory.table, turn.duration + line.time, cells, optimised=True)
