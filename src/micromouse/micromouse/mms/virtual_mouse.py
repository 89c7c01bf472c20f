"""The simulator's side of the mms protocol, answered from the robot's map.

The algorithm moves a mouse that exists only here, and the robot follows the cells that it crosses.
So the algorithm can run ahead, until it needs a wall that the robot has not seen.
"""

from micromouse.maze.walls import NORTH, UNKNOWN, WALL, Cell, Maze
from micromouse.mms.moves import HALF_STEPS
from micromouse.planning.cells.flood import flood, flood_route

# In eighths of a turn to the left
_SIDES = {"Front": 0, "FrontLeft": 1, "Left": 2, "BackLeft": 3, "Back": 4}
_SIDES |= {"BackRight": -3, "Right": -2, "FrontRight": -1}
_TURNS = {"Left45": 1, "Left": 2, "Left90": 2, "Right45": -1, "Right": -2, "Right90": -2}
_DISPLAY = ("set", "clear")

Point = tuple[int, int]  #: column and row of the lattice


class Unseen(Exception):
    """The answer depends on the wall between the last two of these cells."""

    def __init__(self, cells: list[Cell]) -> None:
        self.cells = cells


class VirtualMouse:
    def __init__(self, start: Cell) -> None:
        self.route = [start]  #: every cell that it has entered
        self.trouble = ""  #: its last crash or invalid command, if it has not moved since
        self._put_at_start()

    def obey(self, line: str, maze: Maze) -> str | None:
        """The reply, if the command has one. After `Unseen`, nothing has changed."""
        name, *words = line.split() or [""]
        if name.startswith(_DISPLAY) or not name:
            return None
        count = _count(words)
        if name == "getStat":
            return "-1"  # mms's answer for a figure that it does not have
        if name.startswith("wall") and name[4:] in _SIDES:
            steps = max(count, 1)
            taken, *_ = self._probe(maze, self._heading + _SIDES[name[4:]], steps)
            return "true" if taken < steps else "false"
        if name in ("moveForward", "moveForwardHalf"):
            return self._move(maze, count if name.endswith("Half") else 2 * count)
        if name.startswith("turn") and name[4:] in _TURNS:
            self._heading += _TURNS[name[4:]]
            return "ack"
        if name == "ackReset":  # a real robot has to drive back
            self.route += route_between(maze, self.route[-1], self.route[0])[1:]
            self._put_at_start()
            return "ack"
        reply = {"mazeWidth": maze.width, "mazeHeight": maze.height, "wasReset": "false"}.get(name)
        if reply is None:
            self.trouble = f"sending {line.strip()[:40]!r}, which mms does not know"
            return None
        return str(reply)

    def _put_at_start(self) -> None:
        x, y = self.route[0]
        self._point, self._heading = (2 * x + 1, 2 * y + 1), 2 * NORTH

    def _move(self, maze: Maze, half_steps: int) -> str:
        """As in mms, it goes as far as it can before it crashes."""
        taken, self._point, cells = self._probe(maze, self._heading, half_steps)
        self.route += cells[1:]
        crashed = taken < half_steps or half_steps < 1
        self.trouble = f"moving into a wall in {self.route[-1]}" if crashed else ""
        return "crash" if crashed else "ack"

    def _probe(self, maze: Maze, heading: int, half_steps: int) -> tuple[int, Point, list[Cell]]:
        """How many of those half-steps are open, where they end, and the cells on the way."""
        (x, y), (dx, dy), cells = self._point, HALF_STEPS[heading % 8], self.route[-1:]
        for taken in range(half_steps):
            at_post = (x + dx) % 2 == 0 and (y + dy) % 2 == 0
            state = WALL if at_post else maze.lattice[y + dy, x + dx]
            if state == WALL:
                return taken, (x, y), cells
            cell = (2 * x + dx) // 4, (2 * y + dy) // 4  # which holds the middle of the step
            if cell != cells[-1]:
                cells.append(cell)
            x, y = x + dx, y + dy
            if state == UNKNOWN:
                raise Unseen([*cells, (x - 1 - cell[0], y - 1 - cell[1])])
        return max(half_steps, 0), (x, y), cells


def route_between(maze: Maze, first: Cell, last: Cell) -> list[Cell]:
    """The fewest moves through known openings; no cells if there is no way."""
    trip = maze.with_ends(first, [last])
    return flood_route(trip, flood(trip))


def _count(words: list[str]) -> int:
    try:
        return int(words[0]) if words else 1
    except ValueError:
        return 0  # as mms reads it
