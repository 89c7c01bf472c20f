"""The simulator's side of the mms protocol, with its scoring, for tests and benchmarks.

It counts distance in half-steps, as mms's source does. It is stricter than mms, which ignores an
invalid command and lets a mouse carry on after a crash.
"""

from collections import deque

from micromouse.maze.walls import OPEN, centre_cells

STEPS = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)]  # clockwise
SIDES = {"Front": 0, "Right": 2, "Back": 4, "Left": 6}
TURNS = {"turnRight45": 1, "turnRight": 2, "turnLeft45": -1, "turnLeft": -2}
COMPASS = dict(zip("nesw", STEPS[::2], strict=True))


class Server:
    """Also serves as both of a client's streams."""

    def __init__(self, maze, resets=()):
        self.maze, self.goals = maze, centre_cells(maze.width, maze.height)
        self.resets = deque(resets)  # Reset is pressed after each of these numbers of moves
        self.x, self.y, self.heading = 1, 1, 0
        self.walls, self.texts, self.colours = set(), {}, {}
        self.log, self.replies = [], deque()
        self.moves = self.total = self.penalty = 0
        self.run, self.runs = None, []  # the cost so far, and that of each finished run
        self.diagonal_steps = 0

    @property
    def cell(self):
        return self.x // 2, self.y // 2

    @property
    def score(self):
        return min(self.runs) + 0.1 * self.total if self.runs else 2000

    def write(self, text):
        for line in text.splitlines():
            if (reply := self.obey(line)) is not None:
                self.replies.append(reply + "\n")

    def flush(self):
        pass

    def readline(self, limit=None):
        return self.replies.popleft()

    def obey(self, line):
        self.log.append(line)
        match line.split():
            case ["mazeWidth"]:
                return str(self.maze.width)
            case ["mazeHeight"]:
                return str(self.maze.height)
            case [query] if query.removeprefix("wall") in SIDES:
                return str(self.blocked(self.heading + SIDES[query[4:]])).lower()
            case [turn] if turn in TURNS:
                self.heading = (self.heading + TURNS[turn]) % 8
                return self.charge(1)
            case ["moveForward", cells]:
                return self.move(2 * int(cells))
            case ["moveForwardHalf", half_steps]:
                return self.move(int(half_steps))
            case ["wasReset"]:
                return str(bool(self.resets) and self.moves >= self.resets[0]).lower()
            case ["ackReset"]:
                self.resets.popleft()
                self.x, self.y, self.heading, self.run, self.penalty = 1, 1, 0, None, 15
                return "ack"
            case ["setWall", x, y, side]:
                dx, dy = COMPASS[side]
                self.walls.add((2 * int(y) + 1 + dy, 2 * int(x) + 1 + dx))
            case ["setText", x, y, text] if len(text) <= 10:
                self.texts[int(x), int(y)] = text
            case ["clearText", x, y]:
                del self.texts[int(x), int(y)]
            case ["setColor", x, y, colour] if colour in list("kbacgorwyBCAGRY"):
                self.colours[int(x), int(y)] = colour
            case _:
                raise AssertionError(f"invalid command {line!r}")
        return None

    def blocked(self, heading):
        dx, dy = STEPS[heading % 8]
        x, y = self.x + dx, self.y + dy
        return (x % 2 == 0 and y % 2 == 0) or self.maze.lattice[y, x] != OPEN

    def move(self, half_steps):
        assert half_steps > 0
        if self.cell == (0, 0):
            self.run = self.penalty
            self.total, self.penalty = self.total + self.penalty, 0
        for _ in range(half_steps):
            assert not self.blocked(self.heading), f"crashed in {self.cell}"
            dx, dy = STEPS[self.heading]
            self.x, self.y = self.x + dx, self.y + dy
        self.moves += 1
        self.diagonal_steps += half_steps * (self.heading % 2)
        return self.charge(min(half_steps, half_steps / 2 + 1))

    def charge(self, cost):
        self.total += cost
        if self.run is not None:
            self.run += cost
            if self.cell in self.goals:
                self.runs.append(self.run)
                self.run = None
        return "ack"
