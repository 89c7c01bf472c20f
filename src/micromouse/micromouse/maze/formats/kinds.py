"""Between the kinds of map: mazes of walls, mazes of blocks, and occupancy grids."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from micromouse.errors import InputError
from micromouse.maze.grid import OccupancyGrid, cell_under, heading_nearest, locate_maze
from micromouse.maze.walls import MAX_SIDE, OPEN, Cell, Maze, check_size, walls_round
from micromouse.robot.description import Robot

CLASSIC, HALF_SIZE = (0.18, 0.012), (0.09, 0.006)  #: cell and wall


def pictured_maze(grid: OccupancyGrid, robot: Robot | None = None) -> Maze:
    """The maze that a grid pictures, with the grid's start and goals."""
    if grid.in_blocks:
        return walls_of_blocks(grid) or cells_of_blocks(grid)
    pitches = [grid.pitch, (robot.cell, robot.wall) if robot else None, CLASSIC, HALF_SIZE]
    for cell, wall in dict.fromkeys(filter(None, pitches)):
        if found := locate_maze(grid, cell, wall):
            maze, corner = found
            start = cell_under(grid.start, corner, cell) if grid.start else None
            goals = [cell_under(goal, corner, cell) for goal in grid.goals]
            maze = replace(maze, start=start or maze.start).with_ends(None, goals)
            if grid.facing is None:
                return maze
            return replace(maze, heading=heading_nearest(grid.facing, corner))
    raise InputError("this map is not a picture of a maze: it has no closed lattice of walls")


def cells_of_blocks(grid: OccupancyGrid) -> Maze:
    """A cell for each block, so that a move is a step to the next. Solid ones are walled in."""
    check_size(grid.width, grid.height)
    start, goals = _marked_blocks(with_default_ends(grid))
    assert start
    return Maze.from_walls(walls_round(grid.data != 0), start, goals)


def with_default_ends(grid: OccupancyGrid) -> OccupancyGrid:
    """For ends with no mark: the doors, or else the first and last free blocks as one reads."""
    if grid.start and grid.goals:
        return grid
    floor = grid.data[::-1] == 0
    if not floor.any():
        raise InputError("every block is solid")
    start, goals = _marked_blocks(grid)
    for x, y in filter(None, (start, *goals)):
        floor[-1 - y, x] = False
    doors = floor.copy()
    doors[1:-1, 1:-1] = False
    if doors.sum() == 2 or (doors.sum() == 1 and (start or goals)):
        floor = doors
    elif not (start or goals) and (corners := _corners_joined(floor)) is not None:
        floor = corners
    first, last = (
        (float(index % grid.width), float(grid.height - 1 - index // grid.width))
        for index in (floor.argmax(), floor.size - 1 - floor.ravel()[::-1].argmax())
    )
    if not floor.any():  # the one mark is all the floor
        first = last = grid.start or grid.goals[0]
    return replace(grid, start=grid.start or first, goals=grid.goals or (last,))


def _corners_joined(floor: NDArray[np.bool_]) -> NDArray[np.bool_] | None:
    """If the floor is one corridor from a corner to another, those two."""
    corners = np.zeros_like(floor)
    corners[[0, 0, -1, -1], [0, -1, 0, -1]] = True
    if not (corners & floor).any():
        return None
    padded = np.pad(floor, 1).view(np.uint8)
    ways = padded[:-2, 1:-1] + padded[2:, 1:-1] + padded[1:-1, :-2] + padded[1:-1, 2:]
    ends = floor & (ways != 2)
    return ends if ends.sum() == (ends & corners).sum() == 2 else None


def walls_of_blocks(grid: OccupancyGrid) -> Maze | None:
    """The inverse of `blocks_of_walls`, or None if the blocks are not laid out that way."""
    solid = grid.data != 0
    start, goals = _marked_blocks(grid)
    ends = [start or (1, 1), *goals]
    if not (
        all(side % 2 and 1 < side <= 2 * MAX_SIDE + 1 for side in solid.shape)
        and all(x % 2 and y % 2 for x, y in ends)
        and solid[[0, -1]].all()
        and solid[:, [0, -1]].all()
        and not solid[1::2, 1::2].any()
    ):
        return None
    start, *goals = ((x // 2, y // 2) for x, y in ends)
    maze = Maze.from_walls(solid.astype(np.uint8), start, goals)
    return maze if (maze.lattice != solid).sum() <= max(len(goals), 1) else None


def blocks_of_walls(maze: Maze) -> OccupancyGrid:
    """A block for each cell, wall and post. Unknown walls are solid."""
    start, *goals = ((2.0 * x + 1, 2.0 * y + 1) for x, y in (maze.start, *maze.goals))
    return OccupancyGrid.from_blocks(maze.lattice != OPEN).with_ends(start, goals)


def _marked_blocks(grid: OccupancyGrid) -> tuple[Cell | None, list[Cell]]:
    start = (round(grid.start[0]), round(grid.start[1])) if grid.start else None
    return start, [(round(x), round(y)) for x, y in grid.goals]
