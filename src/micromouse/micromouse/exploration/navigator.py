"""The planner's side of a race: answer each request with the next stretch to drive."""

import math
from dataclasses import replace

from micromouse.errors import InputError
from micromouse.exploration.cruise import QUARTER, Cruise, Lane
from micromouse.exploration.explorer import UNKNOWN_PENALTY, Explorer, Stage, Step, go_home
from micromouse.exploration.legs import Leg, LegStatus, Request, Task
from micromouse.exploration.manoeuvre import recentre
from micromouse.exploration.travel import places, travel
from micromouse.jit import numba
from micromouse.maze.geometry import cell_pose, wrap
from micromouse.maze.walls import OPEN, STEPS, Cell, Maze, neighbour
from micromouse.planning.catalogue import EXPLORERS
from micromouse.planning.cells.walkers import WALKERS, NoRoute, Stuck
from micromouse.planning.fastest import fastest_trajectory
from micromouse.planning.speed_run import SpeedRun
from micromouse.robot.description import Robot
from micromouse.trajectory.primitives import Pieces

_NO_ROUTE = Leg(LegStatus.NO_ROUTE, None, "no route")
_WALK_AHEAD = 12  # cells that a walker plans at a time


class Navigator:
    """Every trajectory that it gives ends at rest, in space that the map has as free."""

    def __init__(self, robot: Robot) -> None:
        if _room_to_spin(robot) <= 0:
            raise InputError(f"{robot.name} is too big to turn round in a cell, so cannot search")
        self._robot = robot
        self._racer = as_raced(robot)
        self._cruise = Cruise(robot)
        self._explorer = Explorer(self._racer)
        self._walkers = {name: WALKERS[name]() for name in EXPLORERS if name in WALKERS}
        self._planned: tuple[Maze, SpeedRun | None] | None = None

    def warm_up(self) -> None:
        """Compile all that `plan` may need, so that nothing compiles while the robot moves."""
        if numba is None:
            return
        empty = Maze.filled(3, 3, OPEN, goals=[(2, 2)])
        x, y, yaw = cell_pose(empty.start, empty.heading, self._robot.cell)
        self.plan(Request(Task.SPEED_RUN, empty, x, y, yaw))
        self.plan(Request(Task.SEARCH, empty.unexplored(), x, y, yaw, trail=empty.goals))
        for explorer in ("flood", "modified-flood"):
            self.plan(Request(Task.SEARCH, empty, x, y, yaw, explorer=explorer))

    def plan(self, request: Request) -> Leg:
        maze, pose = request.maze, (request.x, request.y, request.yaw)
        if request.task == Task.SPEED_RUN:
            return self._speed_run(maze, request.pace)
        lane = self._cruise.lane(maze, pose, request.speed)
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
        cells = travel(maze, lane.cell, lane.heading, places((target,)), UNKNOWN_PENALTY)
        leg = self._leg(maze, lane, cells, True, f"going to cell {target}")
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
        goals = set(maze.goals)
        reached = not goals.isdisjoint(trail)
        if request.explorer not in self._walkers:
            step = self._explorer.step(maze, lane.cell, lane.heading, reached)
        elif not travel(maze, lane.cell, lane.heading, places(maze.goals)):
            return _NO_ROUTE
        elif reached:
            step = go_home(maze, lane.cell, lane.heading)
        else:
            try:
                step = Step(Stage.GOAL, self._walk(request.explorer, maze, trail, lane.heading))
            except NoRoute:
                return _NO_ROUTE
            except Stuck as error:
                return Leg(LegStatus.STUCK, None, str(error))
        # The goal has to be entered, and a walker's rule counts on every cell that it chose.
        been_there = not goals.isdisjoint(request.trail)
        early = been_there or (not reached and request.explorer not in self._walkers)
        leg = self._leg(maze, lane, step.cells, early, step.stage.value)
        if leg.outcome == LegStatus.DONE and step.stage != Stage.HOME:
            return replace(leg, outcome=LegStatus.UNDER_WAY)
        return leg

    def _walk(self, explorer: str, maze: Maze, trail: list[Cell], heading: int) -> list[Cell]:
        """A walker's next cells, up to the first wall that it has not seen."""
        first = len(trail) - 1
        while trail[-1] not in maze.goals and len(trail) - first < _WALK_AHEAD:
            try:
                heading = self._walkers[explorer].choose(maze, trail, heading)
            except (NoRoute, Stuck):
                if len(trail) - 1 == first:
                    raise
                break
            trail.append(neighbour(trail[-1], heading))
            if maze.wall(trail[-2], heading) != OPEN:
                break
        return trail[first:]

    def _leg(self, maze: Maze, lane: Lane, cells: list[Cell], early: bool, message: str) -> Leg:
        if not cells:
            return _NO_ROUTE
        trajectory = self._cruise.drive(maze, lane, cells, early)
        end = cell_pose(cells[-1], 0, self._robot.cell)[:2]
        if trajectory is None:
            arrives = len(cells) == 1
        else:
            arrives = math.dist(trajectory.end_pose[:2], end) < self._robot.cell / 4
        outcome = LegStatus.DONE if arrives else LegStatus.UNDER_WAY
        return Leg(outcome, trajectory, message, tuple(cells))

    def _speed_run(self, maze: Maze, pace: float) -> Leg:
        if self._planned is None or self._planned[0] != maze:
            try:
                self._planned = maze, fastest_trajectory(maze, self._racer)
            except InputError as error:  # the margin is wider than the maze allows
                return Leg(LegStatus.STUCK, None, str(error))
        run = self._planned[1]
        if run is None:
            return _NO_ROUTE
        kind = "speed run" if run.optimised else "speed run, stopping to turn"
        return Leg(LegStatus.DONE, run.slowed(pace) if len(run.cells) > 1 else None, kind)


def as_raced(robot: Robot) -> Robot:
    """The robot as its speed runs are planned: with room for what it cannot know of its pose.

    Without a gyro, the heading is uncertain after every turn, and diagonals give little to see.
    And a slight skid turns cornering force into braking, so a robot that has far less grip for
    braking than for cornering could not recover from one.
    """
    least = robot.cell / (25 if robot.gyro else 16)
    margin = max(robot.margin, min(least, 0.9 * _room_to_spin(robot)))
    return replace(robot, margin=margin, lateral=min(robot.lateral, 3 * robot.accel))


def _room_to_spin(robot: Robot) -> float:
    return (robot.cell - robot.wall) / 2 - math.hypot(max(robot.front, robot.rear), robot.width / 2)


def _extended(trail: tuple[Cell, ...], lane: Lane) -> list[Cell]:
    """The trail, and then the cells that the robot will enter before it can stop."""
    if not trail:
        return [lane.cell]
    (x, y), (dx, dy) = trail[-1], STEPS[lane.heading]
    ahead = dx * (lane.cell[0] - x) + dy * (lane.cell[1] - y)
    if (x + ahead * dx, y + ahead * dy) != lane.cell or ahead < 0:
        return [*trail, lane.cell]
    return [*trail, *((x + i * dx, y + i * dy) for i in range(1, ahead + 1))]
