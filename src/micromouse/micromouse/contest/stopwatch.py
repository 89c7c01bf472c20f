"""Times and moves, as a timekeeper takes them from the cells that the robot is seen in."""

from micromouse.contest.rules import TimedRun
from micromouse.maze.walls import Cell, Maze


class Stopwatch:
    def __init__(self, course: Maze, pitch: float, slack: float = 0.0) -> None:
        """A cell is entered once the axle is `slack` metres inside, for a pose that jitters."""
        self._start, self._goals = course.start, set(course.goals)
        self._pitch, self._slack = pitch, slack
        self._bounds = (1.0, 0.0, 1.0, 0.0)  # of the present cell; none yet
        self._left_start: float | None = None
        self.began: float | None = None  #: when the robot first moved
        self.cell: Cell | None = None
        self.runs: list[TimedRun] = []
        self.searching = True
        self.search_moves = 0
        self.search_time = 0.0

    def start(self, now: float) -> None:
        if self.began is None:
            self.began = now

    def elapsed(self, now: float) -> float:
        return 0.0 if self.began is None else now - self.began

    def watch(self, now: float, x: float, y: float) -> bool:
        """Note where the robot is. True if that is a new cell."""
        west, east, south, north = self._bounds
        if west <= x < east and south <= y < north:
            return False
        pitch, slack, time = self._pitch, self._slack, self.elapsed(now)
        before, cell = self.cell, (int(x // pitch), int(y // pitch))
        west, south = cell[0] * pitch, cell[1] * pitch
        self._bounds = west - slack, west + pitch + slack, south - slack, south + pitch + slack
        self.cell = cell
        if before is not None and self.searching:
            self.search_moves += abs(cell[0] - before[0]) + abs(cell[1] - before[1])
            self.search_time = time
        if before == self._start:
            self._left_start = time
        if cell in self._goals and self._left_start is not None:
            self.runs.append(TimedRun(self._left_start, time))
            self._left_start = None
        return cell != before
