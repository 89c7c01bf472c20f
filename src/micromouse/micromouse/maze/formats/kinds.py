"""Between the kinds of map: mazes of walls, mazes of blocks, and occupancy grids."""

from dataclasses import replace

import numpy as np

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
    """A cell for each block, so that a move is a step to the next block. Solid ones are walled in.

    Unless they are marked, the start and goal are the border's two doors, or else the first and
    last free blocks as one reads.
    """
    check_size(grid.width, grid.height)
    solid = grid.data != 0
    top, right = grid.height - 1, grid.width - 1
    floor = [(x, top - row) for row, x in np.argwhere(~solid[::-1]).tolist()]
    doors = [(x, y) for x, y in floor if x in (0, right) or y in (0, top)]
    floor = doors if len(doors) == 2 else floor
    if not floor:
        raise InputError("every block is solid")
    start, goals = _marked_blocks(grid)
    start = start or next((block for block in floor if block not in goals), floor[0])
    return Maze.from_walls(walls_round(solid), start, goals or floor[-1:])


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
