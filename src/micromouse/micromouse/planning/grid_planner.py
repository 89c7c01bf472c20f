"""Plan on any occupancy grid: what `solve` and the planner node share.

A grid that pictures a maze of the robot's pitch goes to the maze's planners, and its start and goal
stand for their cells. On any other, the robot is the circle that it can spin in, plus its margin.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.geometry import Floats
from micromouse.maze.grid import OccupancyGrid, Origin, Pixel, Point, cell_under, locate_maze
from micromouse.maze.walls import OPEN, Cell, Maze
from micromouse.motion.trajectory import YAW, Trajectory, V, X
from micromouse.planning import planners
from micromouse.planning.catalogue import PLANNERS, Options
from micromouse.planning.flood import UNREACHABLE, flood
from micromouse.planning.grid_line import smooth_run
from micromouse.planning.grid_outcome import GridPlan, Outcome
from micromouse.planning.grid_path import reachable, search_grid
from micromouse.planning.grid_room import Mask, Room, fits_along, inflate, nearest
from micromouse.robot import Robot

__all__ = ["GridPlan", "GridPlanner", "Outcome"]

_FOUND = "found a route"
_OWN = ("flood", "astar", "fastest")  # compiled for grids; the rest step through Python


class GridPlanner:
    """Make one for each map: it keeps what it works out about that map."""

    def __init__(self, grid: OccupancyGrid, robot: Robot, unknown_is_free: bool = False) -> None:
        self.grid, self.robot, self.unknown_is_free = grid, robot, unknown_is_free
        self._body = math.hypot(max(robot.front, robot.rear), robot.width / 2)

    @cached_property
    def maze(self) -> tuple[Maze, Origin] | None:
        """The maze that the grid pictures, and the pose of its south-west post."""
        found = locate_maze(self.grid, self.robot.cell, self.robot.wall)
        if found and self.unknown_is_free:
            hopeful = found[0].assuming(OPEN)
            hopeful.lattice[::2, ::2] = found[0].lattice[::2, ::2] != OPEN  # unseen posts stand
            return hopeful, found[1]
        return found

    @cached_property
    def room(self) -> Room:
        blocked = self.grid.occupied()
        if not self.unknown_is_free:
            blocked |= self.grid.data < 0
        return inflate(blocked, (self._body + self.robot.margin) / self.grid.resolution)

    @property
    def free(self) -> Mask:
        """The pixels at whose centre the robot fits."""
        return self.room.free

    def plan(
        self,
        planner: str,
        start: Sequence[float],
        goals: Sequence[Sequence[float]],
        tolerance: float = 0.0,
        options: Options | None = None,
    ) -> GridPlan:
        """From (x, y) or (x, y, yaw) to the nearest goal, in metres in the map's frame.

        If no goal can be reached, the route may end up to `tolerance` from one.
        """
        if planner not in PLANNERS:
            cause = f"there is no planner {planner!r}: choose from {', '.join(PLANNERS)}"
            return GridPlan(Outcome.UNKNOWN_PLANNER, cause)
        here, ends = (start[0], start[1]), [(goal[0], goal[1]) for goal in goals]
        if not ends or not (np.abs([*start, *np.ravel(ends)]) < 1e12).all():
            return GridPlan(Outcome.INVALID, "a start and a goal are needed, in finite numbers")
        if not tolerance >= 0:
            return GridPlan(Outcome.INVALID, f"the tolerance cannot be {tolerance:g}")
        if refusal := self._refusal(here, "start"):
            return refusal
        facing = start[2] if len(start) > 2 else None
        tolerance = min(tolerance, 1e12)
        try:
            if self.maze and self.maze[0].contains(cell := self._cell(here)):
                return self._plan_in_maze(planner, cell, facing, ends, tolerance, options)
            return self._plan_on_pixels(planner, here, facing, ends, tolerance, options)
        except InputError as error:
            return GridPlan(Outcome.INVALID, str(error))

    def _refusal(self, point: Point, role: str) -> GridPlan | None:
        """What is wrong with the very pixel under a point."""
        pixel = self.grid.pixel_at(point)
        if pixel is None:
            return self._bad_end(point, role, "OFF_MAP", "is off the map")
        if self.grid.data[pixel] >= self.grid.threshold:
            return self._bad_end(point, role, "BLOCKED", "is inside an obstacle")
        if self.grid.data[pixel] < 0 and not self.unknown_is_free:
            return self._bad_end(point, role, "BLOCKED", "is in unknown space")
        return None

    def _bad_end(self, point: Point, role: str, fault: str, cause: str) -> GridPlan:
        x, y = self.grid.as_typed(point)
        return GridPlan(Outcome[f"{role.upper()}_{fault}"], f"the {role} ({x:g}, {y:g}) {cause}")

    # In a maze

    def _cell(self, point: Point) -> Cell:
        assert self.maze
        return cell_under(point, self.maze[1], self.robot.cell)

    def _plan_in_maze(
        self,
        planner: str,
        start: Cell,
        facing: float | None,
        goals: list[Point],
        tolerance: float,
        options: Options | None,
    ) -> GridPlan:
        assert self.maze
        maze, corner = self.maze
        from_start = flood(maze.with_ends(start, [start])) != UNREACHABLE
        usable = [self._cell(goal) for goal in goals if not self._refusal(goal, "goal")]
        cells = [(x, y) for x, y in usable if maze.contains((x, y)) and from_start[y, x]]
        message = _FOUND
        if not cells:
            shift = np.subtract(goals, corner[:2]) @ _rotation(-corner[2])
            gap, y, x = _nearest(
                from_start, shift / self.robot.cell - 0.5, tolerance / self.robot.cell
            )
            if gap == math.inf:
                return _no_route(tolerance, None if usable else self._refusal(goals[0], "goal"))
            cells, message = [(x, y)], _short_by(gap * self.robot.cell)
        maze = maze.with_ends(start, cells)
        if facing is not None:
            maze = replace(maze, heading=round((facing - corner[2]) / (math.pi / 2)) % 4)

        made = planners.plan(maze, self.robot, planner, options)
        if not made.found:
            return _failed(made)
        trajectory = None
        if made.run:
            trajectory = Trajectory(made.run.table.copy())
            trajectory.table[:, X:YAW] = _placed(trajectory.table[:, X:YAW], corner)
            trajectory.table[:, YAW] += corner[2]
        if made.line and trajectory:
            path = _thinned(trajectory, self.robot.cell / 16)
        else:
            path = _with_yaws(_placed((made.cells + 0.5) * self.robot.cell, corner), facing)
        figures = made.length, trajectory, made.time, made.expanded, made.largest_frontier
        return GridPlan(Outcome.SUCCESS, message, path, made.cells, *figures)

    # On any other map

    def _plan_on_pixels(
        self,
        planner: str,
        start: Point,
        facing: float | None,
        goals: list[Point],
        tolerance: float,
        options: Options | None,
    ) -> GridPlan:
        first = self._foothold(start)
        if first is None:
            return self._too_tight(start, "start")
        if start in goals:
            return self._driven(
                planner,
                GridPlan(Outcome.SUCCESS, _FOUND, cells=np.array([first[::-1]])),
                start,
                start,
                facing,
            )
        footholds = {goal: pixel for goal in goals if (pixel := self._foothold(goal))}
        ends = {pixel: goal for goal, pixel in footholds.items()}
        made = self._search(planner, first, list(ends), options) if ends else None
        if made is None or made.outcome is Outcome.NO_ROUTE:
            scale, gap = self.grid.resolution, math.inf
            if tolerance:
                places = np.array([self._place(goal) for goal in goals])
                gap, row, column = _nearest(reachable(self.free, first), places, tolerance / scale)
            if gap == math.inf:
                refusal = self._refusal(goals[0], "goal") or self._too_tight(goals[0], "goal")
                failure = _no_route(tolerance, None if ends else refusal)
                return replace(failure, expanded=made.expanded if made else 0)
            x, y = self.grid.to_metres(np.array([column, row]) + 0.5).tolist()
            ends = {(row, column): (x, y)}
            made = self._search(planner, first, list(ends), options)
            made = replace(made, message=_short_by(gap * scale)) if made.found else made
        if not made.found:
            return made
        column, row = made.cells[-1].tolist()
        return self._driven(planner, made, start, ends[row, column], facing)

    def _place(self, point: Point) -> Point:
        """A point in the coordinates of a `Room`."""
        x, y = self.grid.to_pixels(point)
        return x - 0.5, y - 0.5

    def _foothold(self, point: Point) -> Pixel | None:
        """The nearest free pixel that the body can get to, if need be from inside its margin."""
        if self.grid.pixel_at(point) is None:
            return None
        (x, y), body = self._place(point), self._body / self.grid.resolution
        if not fits_along(self.room, x, y, x, y, min(body, self.room.radius)):
            return None
        for row, column in self._free_pixels_near(x, y, self.room.radius - body + 1.5):
            if fits_along(self.room, x, y, float(column), float(row), body):
                return row, column
        return None

    def _free_pixels_near(self, x: float, y: float, reach: float) -> Iterator[Pixel]:
        low, left = max(math.ceil(y - reach), 0), max(math.ceil(x - reach), 0)
        window = self.free[low : math.floor(y + reach) + 1, left : math.floor(x + reach) + 1]
        pixels = np.argwhere(window) + np.array([low, left])
        order = np.argsort(np.hypot(*(pixels - (y, x)).T), kind="stable")
        return ((row, column) for row, column in pixels[order[:16]].tolist())

    def _too_tight(self, point: Point, role: str) -> GridPlan:
        what = "an obstacle" if self.unknown_is_free else "an obstacle or unknown space"
        need = self._body + self.robot.margin
        cause = f"is too near {what}: the robot needs {need:.3f} m all round"
        return self._bad_end(point, role, "BLOCKED", cause)

    def _search(
        self, planner: str, start: Pixel, goals: list[Pixel], options: Options | None
    ) -> GridPlan:
        """A plan with only its cells, as (column, row), and its counts."""
        options = options or Options(diagonal=self.grid.diagonal)
        if planner not in _OWN:
            made = planners.plan_on_blocks(self.free, start, goals, planner, options)
            if not made.found:
                return _failed(made)
            found = GridPlan(Outcome.SUCCESS, _FOUND, cells=made.cells, expanded=made.expanded)
            return replace(found, largest_frontier=made.largest_frontier)
        diagonal = planner != "flood" and (options.diagonal or self.grid.diagonal)
        best, expanded = _no_route(0.0, None), 0
        for goal in sorted(goals, key=lambda goal: math.dist(start, goal)):
            if best.found and math.dist(start, goal) >= best.length:
                break
            path, count = search_grid(self.free, start, goal, diagonal)
            expanded += count
            if len(path) and (not best.found or _length(path) < best.length):
                best = GridPlan(Outcome.SUCCESS, _FOUND, cells=path[:, ::-1], length=_length(path))
        return replace(best, expanded=expanded)

    def _driven(
        self, planner: str, made: GridPlan, start: Point, goal: Point, facing: float | None
    ) -> GridPlan:
        """Complete a plan that `_search` began, from and to the very points asked for."""
        middle = made.cells if start != goal else made.cells[:0]
        points = np.vstack((self._place(start), middle, self._place(goal)))
        points = points[np.append(True, (abs(np.diff(points, axis=0)) > 1e-6).any(axis=1))]
        cells = made.cells.copy()
        if self.grid.rows_down:
            cells[:, 1] = self.grid.height - 1 - cells[:, 1]
        made = replace(made, cells=cells)
        if planner == "fastest":
            if run := smooth_run(self.grid, self.room, points, facing, self.robot):
                path = _thinned(run, self.grid.resolution / 2)
                return replace(
                    made, path=path, length=run.length, trajectory=run, time=run.duration
                )
            made = replace(made, message=f"{made.message}, but it is over a day's drive: not timed")
        path = _with_yaws(self.grid.to_metres(points + 0.5), facing)
        return replace(made, path=path, length=_length(points) * self.grid.resolution)


def _no_route(tolerance: float, refusal: GridPlan | None) -> GridPlan:
    failure = refusal or GridPlan(Outcome.NO_ROUTE, "no route from the start to the goal")
    more = f", and nowhere within {tolerance:g} m of it can be reached" if tolerance else ""
    return replace(failure, message=failure.message + more)


def _failed(made: planners.Plan) -> GridPlan:
    outcome = Outcome.NO_ROUTE if made.outcome is planners.Outcome.NONE_EXISTS else Outcome.GAVE_UP
    counts = made.expanded, made.largest_frontier
    return GridPlan(outcome, made.message, expanded=counts[0], largest_frontier=counts[1])


def _short_by(gap: float) -> str:
    return f"{_FOUND} that ends {gap:.3f} m from the goal"


def _nearest(mask: Mask, places: Floats, within: float) -> tuple[float, int, int]:
    return min(nearest(mask, x, y, within) for x, y in places.tolist())


def _length(points: np.ndarray) -> float:
    return float(np.hypot(*np.diff(points, axis=0).T).sum())


def _rotation(yaw: float) -> Floats:
    return np.array([[math.cos(yaw), math.sin(yaw)], [-math.sin(yaw), math.cos(yaw)]])


def _placed(points: Floats, corner: Origin) -> Floats:
    return points @ _rotation(corner[2]) + corner[:2]


def _with_yaws(points: Floats, facing: float | None) -> Floats:
    """Each point faces the next."""
    steps = np.diff(points, axis=0)
    yaws = np.arctan2(steps[:, 1], steps[:, 0])
    return np.column_stack((points, np.append(yaws, yaws[-1] if len(yaws) else facing or 0.0)))


def _thinned(trajectory: Trajectory, spacing: float) -> Floats:
    """Poses about `spacing` apart, and more in bends so that the chords stay true to them."""
    moved = np.hypot(np.diff(trajectory.x), np.diff(trajectory.y))
    turned = abs(np.diff(trajectory.yaw)) * (moved > 0)
    progress = np.floor(np.cumsum(moved / spacing + turned / 0.1))
    keep = np.append(True, np.diff(progress, prepend=0) > 0)
    keep[-1] = moved.any()
    return trajectory.table[keep, X:V]
