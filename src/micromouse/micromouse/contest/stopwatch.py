"""Times and moves, as a timekeeper takes them from the cells that the robot is seen in."""

from micromouse.contest.rules import Rules, TimedRun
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
        self.resumed_at = 0.0  #: the elapsed time at which this attempt began
        self.untouched_runs: int | None = None  #: how many came before it was first carried back

    def resume(self, earlier: "Stopwatch", now: float) -> None:
        """The robot has been carried back to the start. The clock and the count of runs go on."""
        self.began, self.runs, self.searching = earlier.began, [*earlier.runs], earlier.searching
        self.search_moves, self.search_time = earlier.search_moves, earlier.search_time
        self.resumed_at, untouched = self.elapsed(now), earlier.untouched_runs
        self.untouched_runs = len(self.runs) if untouched is None else untouched

    def score(self, rules: Rules) -> float | None:
        """A touch costs only the runs that come after it."""
        scores = [rules.score(self.runs[: self.untouched_runs])]
        if self.untouched_runs is not None:
            scores.append(rules.score(self.runs, True))
        return min((score for score in scores if score is not None), default=None)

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
