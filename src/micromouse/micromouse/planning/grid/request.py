"""A request to plan on an occupancy grid, and the reasons to turn one down."""

import math
from dataclasses import dataclass, replace

from micromouse.maze.geometry import Floats
from micromouse.maze.grid import OccupancyGrid, Point
from micromouse.planning import planners
from micromouse.planning.catalogue import Options
from micromouse.planning.grid.inflated_map import Mask, nearest
from micromouse.planning.grid.outcome import GridPlan, Outcome
from micromouse.robot.description import Robot

FOUND = planners.MESSAGES[planners.Outcome.FOUND]
NO_ROUTE = GridPlan(Outcome.NO_ROUTE, planners.MESSAGES[planners.Outcome.NONE_EXISTS])


@dataclass(frozen=True)
class Request:
    grid: OccupancyGrid
    robot: Robot
    unknown_is_free: bool
    planner: str
    options: Options | None
    start: Point
    facing: float | None
    goals: list[Point]
    tolerance: float

    def refusal(self, point: Point, role: str) -> GridPlan | None:
        """What is wrong with the very pixel under the "start" or a "goal"."""
        pixel = self.grid.pixel_at(point)
        if pixel is None:
            return self.bad_end(point, role, "is off the map", "OFF_MAP")
        if self.grid.data[pixel] >= self.grid.threshold:
            return self.bad_end(point, role, "is inside an obstacle")
        if self.grid.data[pixel] < 0 and not self.unknown_is_free:
            return self.bad_end(point, role, "is in unknown space")
        return None

    def bad_end(self, point: Point, role: str, cause: str, fault: str = "BLOCKED") -> GridPlan:
        x, y = self.grid.as_typed(point)
        return GridPlan(Outcome[f"{role.upper()}_{fault}"], f"the {role} ({x:g}, {y:g}) {cause}")

    def fall_short(
        self, failure: GridPlan, reachable: Mask, goals: Floats, pitch: float
    ) -> tuple[str, int, int] | GridPlan:
        """The message, row and column of the best end within the tolerance, or else the failure.

        `goals` are (x, y) in the squares of `reachable`, which are `pitch` metres apart.
        """
        within = self.tolerance / pitch
        gap, row, column = min(nearest(reachable, x, y, within) for x, y in goals.tolist())
        if gap < math.inf:
            return f"{FOUND} that ends {gap * pitch:.3f} m from the goal", row, column
        more = f", and nowhere within {self.tolerance:g} m of it can be reached"
        return replace(failure, message=failure.message + more)


def from_cells(made: planners.Plan) -> GridPlan:
    """The outcome, cells and counts of a maze planner's plan."""
    outcome = Outcome.SUCCESS if made.found else Outcome.GAVE_UP
    return GridPlan(
        Outcome.NO_ROUTE if made.outcome is planners.Outcome.NONE_EXISTS else outcome,
        made.message,
        cells=made.cells,
        expanded=made.expanded,
        largest_frontier=made.largest_frontier,
    )
