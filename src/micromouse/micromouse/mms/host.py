"""`--explorer mms:COMMAND`: an algorithm that was written for mms does the robot's searching."""

import time
from collections.abc import Sequence

from micromouse.faults import Cause, Failure, Fault
from micromouse.maze.walls import Cell, Maze, centre_cells
from micromouse.mms.virtual_mouse import Unseen, VirtualMouse, route_between
from micromouse.planning.cells.walkers import Stuck
from micromouse.plugins.limits import SLOW, time_limit
from micromouse.plugins.program import Program, command_words
from micromouse.robot.description import Robot

_LIMIT = 5.0  # s in which it must move, or need a new wall
_MOST_REPLIES = 20_000  # likewise
_LEAD = 64  # cells by which it may be ahead of the robot


class MmsExplorer:
    def __init__(self, command: str) -> None:
        self._words = command_words(command)
        self._program: Program | None = None
        self._mouse = VirtualMouse((0, 0))
        self._trail: Sequence[Cell] = ()
        self._line: str | None = None  # the command that waits for a wall to be seen
        self._reached = self._done = False

    def brief(self, robot: Robot, trail: Sequence[Cell]) -> None:
        self._trail = trail

    def next_cells(self, maze: Maze, cell: Cell, heading: int) -> list[Cell]:
        limit = time_limit(_LIMIT if self._program else SLOW)
        if self._program is None:
            self._mouse = VirtualMouse(self._trail[0])
            try:
                self._program = Program(self._words)
            except OSError as error:
                raise self._failure(Cause.EXCEPTION, f"cannot be started: {error}") from None
        route = self._mouse.route
        try:
            look = self._run(self._program, maze, limit)
        finally:
            if self._done:
                self._program.close()
        index = _progress(route, self._trail)
        if index == len(route) - 1 and cell in look[:-1]:
            return look[look.index(cell) :]
        if index == len(route) - 1 and self._done:
            return []
        # It may have left the route to see a wall from near by.
        rejoin = [cell] if cell == route[index] else route_between(maze, cell, route[index])
        ahead = route[index : index + 2]
        if not rejoin or not all(b in dict(maze.exits(ahead[0])).values() for b in ahead[1:]):
            raise Stuck("stuck: a wall is where the mms algorithm was told that there was none")
        return rejoin + route[index + 1 :] + look[1:]

    def _run(self, program: Program, maze: Maze, limit: float) -> list[Cell]:
        """Serve commands. Returns the way to the wall that it then waits for, if it does."""
        route, deadline, replies = self._mouse.route, time.monotonic() + limit, 0
        far_enough = len(self._trail) + _LEAD
        while not self._done and len(route) < far_enough:
            try:
                if replies > _MOST_REPLIES or time.monotonic() > deadline:
                    raise TimeoutError
                line = self._line or program.read(deadline - time.monotonic())
            except TimeoutError:
                self._done = True
                if self._reached:  # many idle for ever in the goal
                    break
                spent = f"{_MOST_REPLIES:,} commands" if replies > _MOST_REPLIES else f"{limit:g} s"
                raise self._failure(Cause.NEVER_RETURNED, f"made no move in {spent}") from None
            if line is None:
                self._exited(program.status(), maze)
                break
            before = len(route)
            try:
                self._line, reply = None, self._mouse.obey(line, maze)
            except Unseen as unseen:
                self._line = line
                return unseen.cells
            if reply is not None:
                program.write(reply)
                replies += 1
            if len(route) > before:
                deadline, replies = time.monotonic() + limit, 0
                self._note_moves(maze, before)
        return []

    def _note_moves(self, maze: Maze, first: int) -> None:
        route = self._mouse.route
        for index in range(first, len(route)):
            self._reached |= route[index] in maze.goals
            if self._reached and route[index] == maze.start:
                del route[index + 1 :]
                self._done = True
                return

    def _exited(self, status: int, maze: Maze) -> None:
        self._done = True
        if status:
            how = f"exited with status {status}" if status > 0 else f"died of signal {-status}"
            raise self._failure(Cause.EXCEPTION, how)
        if not self._reached and maze.start not in maze.goals:
            problem = f"exited in {self._mouse.route[-1]}, short of the goal"
            if set(maze.goals) != set(centre_cells(maze.width, maze.height)):
                problem += ", which is not at the centre as it is in mms"
            raise self._failure(Cause.BAD_ANSWER, problem)

    def _failure(self, cause: Cause, problem: str) -> Failure:
        after = f", after {self._mouse.trouble}" if self._mouse.trouble else ""
        return Failure(Fault(cause, f"the mms algorithm {problem}{after}"))


def _progress(route: list[Cell], trail: Sequence[Cell]) -> int:
    """The index of the route's last cell that the robot has entered in its turn."""
    if route[: len(trail)] == list(trail):
        return len(trail) - 1
    index = 0
    for cell in trail[1:]:
        if index + 1 < len(route) and route[index + 1] == cell:
            index += 1
    return index
