"""Whether places on a grid still have room for the robot."""

import math

from micromouse.maze.geometry import Floats
from micromouse.maze.grid import OccupancyGrid, Point
from micromouse.planning.grid.inflated_map import InflatedMap, fits_along
from micromouse.robot.description import Robot


def circle_fits(grid: OccupancyGrid, inflated: InflatedMap, centre: Point, radius: float) -> bool:
    """In metres. The radius is at most that which the map was inflated by."""
    if not math.isfinite(sum(centre)):
        return False
    x, y = (pixels - 0.5 for pixels in grid.to_pixels(centre))
    return fits_along(inflated, x, y, x, y, radius / grid.resolution)


def blocked_rows(
    grid: OccupancyGrid, inflated: InflatedMap, robot: Robot, path: Floats
) -> list[int]:
    """Those of a path that are off the map, or where the body is in an obstacle at any heading."""
    inscribed = min(robot.width / 2, robot.front, robot.rear)
    places = enumerate(path[:, :2].tolist())
    return [row for row, place in places if not circle_fits(grid, inflated, place, inscribed)]
