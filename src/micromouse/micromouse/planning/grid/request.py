"""A request to plan on an occupancy grid, and the reasons to turn one down."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from micromouse.maze.geometry import Floats
from micromouse.maze.grid import OccupancyGrid, Point
from micromouse.planning.catalogue import Options
from micromouse.planning.grid.inflated_map import Mask, nearest
from micromouse.planning.result import MESSAGES, Plan, PlanStatus
from micromouse.robot.description import Robot
from micromouse.search import Outcome

NO_ROUTE = Plan(PlanStatus.NO_ROUTE, MESSAGES[Outcome.NONE_EXISTS])


class End(NamedTuple):
    """The start or a goal, with the statuses that refuse it."""

    name: str
    off_map: PlanStatus
    blocked: PlanStatus


START = End("start", PlanStatus.START_OFF_MAP, PlanStatus.START_BLOCKED)
GOAL = End("goal", PlanStatus.GOAL_OFF_MAP, PlanStatus.GOAL_BLOCKED)


@dataclass(frozen=True)
class GridRequest:
    grid: OccupancyGrid
    robot: Robot
    unknown_is_free: bool
    planner: str
    options: Options | None
    start: Point
    facing: float | None
    goals: list[Point]
    tolerance: float

    def refusal(self, point: Point, end: End) -> Plan | None:
        """What is wrong with the very pixel under that point."""
        pixel = self.grid.pixel_at(point)
        if pixel is None:
            return Plan(end.off_map, f"{self.describe(point, end)} is off the map")
        if self.grid.data[pixel] >= self.grid.threshold:
            return Plan(end.blocked, f"{self.describe(point, end)} is inside an obstacle")
        if self.grid.data[pixel] < 0 and not self.unknown_is_free:
            return Plan(end.blocked, f"{self.describe(point, end)} is in unknown space")
        return None

    def describe(self, point: Point, end: End) -> str:
        x, y = self.grid.as_typed(point)
        return f"the {end.name} ({x:g}, {y:g})"

    def fall_short(
        self, failure: Plan, reachable: Mask, goals: Floats, pitch: float
    ) -> tuple[str, int, int] | Plan:
        """The message, row and column of the best end within the tolerance, or else the failure.

        `goals` are (x, y) in the squares of `reachable`, which are `pitch` metres apart.
        """
        within = self.tolerance / pitch
        gap, row, column = min(nearest(reachable, x, y, within) for x, y in goals.tolist())
        if gap < math.inf:
            return f"found a route that ends {gap * pitch:.3f} m from the goal", row, column
        more = f", and nowhere within {self.tolerance:g} m of it can be reached"
        return replace(failure, message=failure.message + more)
