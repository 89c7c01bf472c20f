"""The planner's side of a race: answer each request with the next stretch to drive."""

import math
from dataclasses import replace
from functools import lru_cache
from typing import Any

from micromouse.driving.corner import QUARTER
from micromouse.driving.cruise import Cruise
from micromouse.driving.fitness import refuse_unfit, room_to_spin, within_control
from micromouse.driving.lanes import Lane, cuts_corners, find_lane, turning_lane
from micromouse.driving.manoeuvre import recentre
from micromouse.errors import InputError
from micromouse.exploration.explorer import UNKNOWN_PENALTY, Stage
from micromouse.exploration.guide import Guide
from micromouse.exploration.legs import Leg, LegStatus, Request, Task
from micromouse.exploration.move_costs import move_costs
from micromouse.exploration.travel import places, travel
from micromouse.faults import Failure
from micromouse.jit import numba
from micromouse.maze.geometry import cell_pose, wrap
from micromouse.maze.walls import OPEN, STEPS, Cell, Maze
from micromouse.planning import planners
from micromouse.planning.cells.walkers import NoRoute, Stuck
from micromouse.planning.result import Plan, PlanStatus
from micromouse.robot.description import Robot
from micromouse.trajectory.primitives import Pieces

_HARMLESS_SWERVE, _TICKS_ASTRAY = 1 / 40, 6  # the first is in cells
_NO_ROUTE = Leg(LegStatus.NO_ROUTE, None, "no route")


class Navigator:
    """Every trajectory that it gives ends at rest, in space that the map has as free."""

    def __init__(self, robot: Robot, explorer: Any = "fastest", planner: Any = "fastest") -> None:
        """`explorer` and `planner` are names, or a user's own objects."""
        refuse_unfit(robot)
        robot = within_control(robot)
        self._robot = robot
        self._racer = as_raced(robot)
        self._choices = explorer, planner
        self._guide, self._planner = Guide(explorer, self._racer), planners.load(planner)
        self._race: tuple[int, Any] | None = None  # that those two serve, and its explorer
        self._planned: tuple[tuple[Maze, Robot], Plan] | None = None

    def warm_up(self) -> None:
        """Compile all that `plan` may need, so that nothing compiles while the robot moves."""
        if numba is None:
            return
        empty = Maze.filled(3, 3, OPEN, goals=[(2, 2)])
        x, y, yaw = cell_pose(empty.start, empty.heading, self._robot.cell)
        spare = Navigator(self._robot)  # a user's code is for races only
        spare.plan(Request(Task.SPEED_RUN, empty, x, y, yaw))
        spare.plan(Request(Task.TRAVEL, empty, x, y, yaw, target=(2, 2)))  # round a bend
        spare.plan(Request(Task.SEARCH, empty.unexplored(), x, y, yaw, trail=empty.goals))
        recentre(empty, self._robot, (x, y, yaw + QUARTER / 2))
        for explorer in ("flood", "modified-flood"):
            spare.plan(Request(Task.SEARCH, empty, x, y, yaw, explorer=explorer))

    def expire(self) -> None:
        """Have the next race load a user's files afresh, even if it is the first."""
        self._race = -1, None

    def plan(self, request: Request) -> Leg:
        explorer, planner = self._choices
        race = request.race, request.explorer or explorer
        if race != (self._race or (request.race, explorer)):
            self._guide, self._planner = Guide(race[1], self._racer), planners.load(planner)
            self._planned = None
        self._race = race
        try:
            return replace(self._plan(request), each_cell=not self._guide.is_stateless)
        except Failure as failure:
            return Leg(LegStatus.STUCK, None, failure.fault.text, cause=failure.fault.cause)

    def _plan(self, request: Request) -> Leg:
        maze, pose = request.maze, (request.x, request.y, request.yaw)
        if request.task == Task.SPEED_RUN:
            return self._speed_run(maze, request.pace, as_raced(self._robot, request.margin))
        if request.turning_to is None:
            lane = find_lane(maze, self._robot, pose, request.speed)
        else:
            motion = request.speed, request.yaw_rate, request.turning_to
            lane = turning_lane(maze, self._robot.cell, pose, *motion)
        if lane is None:
            move = recentre(maze, self._robot, pose) if request.speed == 0 else None
            if move is None:
                return Leg(LegStatus.STUCK, None, "the robot is too near a wall to move")
            return Leg(LegStatus.UNDER_WAY, move, "going back to the middle of a cell")
        if request.task == Task.SEARCH:
            return self._search(request, lane)

        target = maze.start if request.task == Task.LINE_UP else request.target
        if not maze.contains(target):
            return Leg(LegStatus.NO_ROUTE, None, f"cell {target} is outside the maze")
        costs = move_costs(self._racer)
        cells = travel(maze, costs, lane.cell, lane.heading, places((target,)), UNKNOWN_PENALTY)
        leg = self._leg(request, lane, cells, True, f"going to cell {target}")
        if (
            request.task == Task.LINE_UP
            and leg.outcome == LegStatus.DONE
            and leg.trajectory is None
        ):
            pieces = Pieces(self._robot, cell_pose(lane.cell, lane.heading, self._robot.cell))
            pieces.spin(wrap((maze.heading - lane.heading) * QUARTER))
            return replace(leg, trajectory=pieces.trajectory())
        return leg

    def _search(self, request: Request, lane: Lane) -> Leg:
        maze, trail = request.maze, _extended(request.trail, lane)
        try:
            way = self._guide.way(maze, trail, len(request.trail), lane.heading)
        except NoRoute:
            return _NO_ROUTE
        except Stuck as error:
            return Leg(LegStatus.STUCK, None, str(error))
        leg = self._leg(request, lane, way.cells, way.early, way.stage.value)
        if leg.outcome == LegStatus.DONE and way.stage != Stage.HOME:
            return replace(leg, outcome=LegStatus.UNDER_WAY)
        return leg

    def _leg(
        self, request: Request, lane: Lane, cells: list[Cell], early: bool, message: str
    ) -> Leg:
        if not cells:
            return _NO_ROUTE
        trajectory = cruise_for(self._robot, request.margin).drive(request.maze, lane, cells, early)
        end = cell_pose(cells[-1], 0, self._robot.cell)[:2]
        if trajectory is None:
            arrives = len(cells) == 1
        else:
            arrives = math.dist(trajectory.end_pose[:2], end) < self._robot.cell / 4
        outcome = LegStatus.DONE if arrives else LegStatus.UNDER_WAY
        return Leg(outcome, trajectory, message, tuple(cells))

    def _speed_run(self, maze: Maze, pace: float, racer: Robot) -> Leg:
        if self._planned is None or self._planned[0] != (maze, racer):
            try:
                self._planned = (maze, racer), planners.plan(maze, racer, self._planner)
            except InputError as error:  # the margin is wider than the maze allows
                return Leg(LegStatus.STUCK, None, str(error))
        plan = self._planned[1]
        if plan.outcome is PlanStatus.NO_ROUTE:
            return _NO_ROUTE
        if (run := plan.trajectory) is None:
            return Leg(LegStatus.STUCK, None, plan.message)
        kind = "speed run" if getattr(run, "optimised", True) else "speed run, stopping to turn"
        return Leg(LegStatus.DONE, run.slowed(pace) if plan.moves else None, kind)


def as_raced(robot: Robot, margin: float = 0.0) -> Robot:
    """The robot as its speed runs are planned: with room for what it cannot know of its pose.

    Without a gyro, the heading is uncertain after every turn, and diagonals give little to see.
    And a slight skid turns cornering force into braking, so a robot that has far less grip for
    braking than for cornering could not recover from one. A command that misses its tick turns the
    robot wrong by yaw_accel / rate², and it drives on like that for some ticks.
    """
    least = max(margin, robot.cell / (25 if robot.gyro else 16))
    margin = max(robot.margin, min(least, 0.9 * room_to_spin(robot)))
    braking = min(robot.accel, robot.braking or robot.accel)
    steady = _HARMLESS_SWERVE * robot.cell * robot.control_rate**3 / (_TICKS_ASTRAY * robot.speed)
    yaw_accel = min(robot.yaw_accel, max(steady, robot.yaw_accel / 3))
    lateral = min(robot.lateral, 3 * braking)
    return replace(robot, margin=margin, lateral=lateral, yaw_accel=yaw_accel)


@lru_cache(maxsize=16)
def cruise_for(robot: Robot, margin: float = 0.0) -> Cruise:
    """How the robot drives when it is not on a speed run.

    `margin` is how far it has been seen to stray. Bends keep a little more than that from the
    walls, since nothing has measured how it takes them until it has driven some.
    """
    robot = replace(robot, speed=min(robot.speed, robot.search_speed))
    if not cuts_corners(robot):
        return Cruise(robot)
    racer, extra = as_raced(robot, margin), robot.cell / 45
    least = as_raced(replace(robot, margin=0.0), margin).margin + extra
    cutting = replace(racer, margin=max(robot.margin + extra / 4, least))
    return Cruise(robot, cutting)


def _extended(trail: tuple[Cell, ...], lane: Lane) -> list[Cell]:
    """The trail, and then the cells that the robot will enter before it can stop."""
    if not trail:
        return [lane.cell]
    (x, y), (dx, dy) = trail[-1], STEPS[lane.heading]
    ahead = dx * (lane.cell[0] - x) + dy * (lane.cell[1] - y)
    if (x + ahead * dx, y + ahead * dy) != lane.cell or ahead < 0:
        turning = lane.cell[0] - dx, lane.cell[1] - dy  # the cell that it turns in
        is_skipped = lane.pose and math.dist(turning, trail[-1]) == 1
        return [*trail, turning, lane.cell] if is_skipped else [*trail, lane.cell]
    return [*trail, *((x + i * dx, y + i * dy) for i in range(1, ahead + 1))]
