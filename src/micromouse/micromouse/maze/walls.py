"""The maze: its walls, start and goal.

Cells, walls and posts share one array, the *lattice*, laid out like the drawn maze but with north
at the end. Cell (x, y) is `lattice[2y + 1, 2x + 1]`, its four walls are next to it, and its four
posts are at its corners:

    post  wall  post        even row, even column: a post
    wall  cell  wall        odd row, odd column: a cell, always OPEN
    post  wall  post        anything else: a wall
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from micromouse.display import Pictured
from micromouse.errors import InputError

Cell = tuple[int, int]  #: (x, y), counted from the south-west corner
Lattice = NDArray[np.uint8]

OPEN, WALL, UNKNOWN = 0, 1, 2
EAST, NORTH, WEST, SOUTH = range(4)  #: headings, in quarter turns of yaw: + 1 turns left
STEPS = ((1, 0), (0, 1), (-1, 0), (0, -1))  #: (dx, dy) of each heading
MAX_SIDE = 256  #: cells


@dataclass(frozen=True, eq=False)
class Maze(Pictured):
    """Treat it as a value: make a new one for a change, and never write to its lattice."""

    lattice: Lattice
    start: Cell
    goals: tuple[Cell, ...]
    heading: int = NORTH  #: which way the robot faces at the start

    def __post_init__(self) -> None:
        if not self.goals:
            raise InputError("a maze needs at least one goal cell")
        for role, cell in (("start", self.start), *(("goal", goal) for goal in self.goals)):
            if not self.contains(cell):
                raise InputError(f"{role} {cell} is outside the {self.width}x{self.height} maze")

    @classmethod
    def from_walls(
        cls, lattice: Lattice, start: Cell = (0, 0), goals: Iterable[Cell] = ()
    ) -> "Maze":
        """Complete a lattice of walls by the contest's rules.

        The goal defaults to the centre. A post stands at every corner, except where no wall
        touches it inside the goal.
        """
        lattice = np.array(lattice, np.uint8, order="C")
        height, width = (side // 2 for side in lattice.shape)
        goal_cells = set(goals) or set(centre_cells(width, height))
        maze = cls(lattice, start, tuple(sorted(goal_cells)))
        lattice[1::2, 1::2], lattice[::2, ::2] = OPEN, WALL
        for x, y in goal_cells:
            if {(x - 1, y), (x, y - 1), (x - 1, y - 1)} <= goal_cells:
                touching = [lattice[2 * y + dy, 2 * x + dx] for dx, dy in STEPS]
                lattice[2 * y, 2 * x] = WALL if WALL in touching else OPEN
        return maze.with_ends(start)

    @classmethod
    def filled(
        cls, width: int, height: int, inside: int, start: Cell = (0, 0), goals: Iterable[Cell] = ()
    ) -> "Maze":
        """A closed border, with every inner wall OPEN, WALL or UNKNOWN."""
        check_size(width, height)
        lattice = np.full((2 * height + 1, 2 * width + 1), WALL, np.uint8)
        lattice[1:-1, 1:-1] = inside
        return cls.from_walls(lattice, start, goals)

    @property
    def width(self) -> int:
        return self.lattice.shape[1] // 2

    @property
    def height(self) -> int:
        return self.lattice.shape[0] // 2

    def contains(self, cell: Cell) -> bool:
        return 0 <= cell[0] < self.width and 0 <= cell[1] < self.height

    def wall(self, cell: Cell, heading: int) -> int:
        """OPEN, WALL or UNKNOWN: what lies on that side of the cell."""
        return int(self.lattice[wall_index(cell, heading)])

    def exits(self, cell: Cell, unknown_is_open: bool = False) -> Iterator[tuple[int, Cell]]:
        """The headings on which the cell can be left, each with the cell that it leads to."""
        for heading in range(4):
            wall = self.wall(cell, heading)
            if wall == OPEN or (unknown_is_open and wall == UNKNOWN):
                yield heading, neighbour(cell, heading)

    def with_ends(self, start: Cell | None = None, goals: Iterable[Cell] = ()) -> "Maze":
        """The same walls and posts with another start or goal.

        The robot starts facing north or, if a wall is there, the first way out.
        """
        maze = replace(
            self, start=start or self.start, goals=tuple(sorted(set(goals))) or self.goals
        )
        ways = [way for way in (NORTH, EAST, SOUTH, WEST) if maze.wall(maze.start, way) != WALL]
        return replace(maze, heading=ways[0] if ways else NORTH)

    def assuming(self, state: int) -> "Maze":
        """The maze with every unknown wall taken to be OPEN, or to be a WALL."""
        return replace(
            self, lattice=np.where(self.lattice == UNKNOWN, np.uint8(state), self.lattice)
        )

    def unexplored(self) -> "Maze":
        """What a robot is told before a contest: size, start, goal and posts, and no inner wall."""
        blank = Maze.filled(self.width, self.height, UNKNOWN, self.start, self.goals)
        blank.lattice[::2, ::2] = self.lattice[::2, ::2]
        return replace(blank, heading=self.heading)

    def __repr__(self) -> str:
        return f"<Maze {self.width}x{self.height}, start {self.start}, goals {list(self.goals)}>"

    def __str__(self) -> str:
        from micromouse.maze.formats.drawn import draw_maze  # which imports this module

        return draw_maze(self).rstrip()

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Maze)
            and (self.start, self.goals, self.heading) == (other.start, other.goals, other.heading)
            and np.array_equal(self.lattice, other.lattice)
        )


def walls_round(solid: NDArray[np.bool_]) -> Lattice:
    """A cell for each element of `solid[y, x]`, with walls round the solid ones and the whole."""
    lattice = np.full((2 * solid.shape[0] + 1, 2 * solid.shape[1] + 1), WALL, np.uint8)
    lattice[1::2, 1::2] = OPEN
    lattice[2:-1:2, 1::2] = solid[:-1] | solid[1:]
    lattice[1::2, 2:-1:2] = solid[:, :-1] | solid[:, 1:]
    return lattice


def check_size(width: int, height: int) -> None:
    if not (1 <= width <= MAX_SIDE and 1 <= height <= MAX_SIDE):
        raise InputError(f"a maze has 1 to {MAX_SIDE} cells a side, not {width}x{height}")


def centre_cells(width: int, height: int) -> list[Cell]:
    """The middle one, two or four cells."""
    columns, rows = {(width - 1) // 2, width // 2}, {(height - 1) // 2, height // 2}
    return sorted((x, y) for x in columns for y in rows)


def neighbour(cell: Cell, heading: int) -> Cell:
    dx, dy = STEPS[heading]
    return cell[0] + dx, cell[1] + dy


def heading_between(cell: Cell, next_cell: Cell) -> int:
    return STEPS.index((next_cell[0] - cell[0], next_cell[1] - cell[1]))


def wall_index(cell: Cell, heading: int) -> tuple[int, int]:
    """The lattice's (row, column) for the wall on that side of the cell."""
    dx, dy = STEPS[heading]
    return 2 * cell[1] + 1 + dy, 2 * cell[0] + 1 + dx
