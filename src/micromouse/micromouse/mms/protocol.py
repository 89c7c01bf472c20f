"""The commands of mms (github.com/mackorone/mms): a line out and, for some, a line back."""

from typing import TextIO

from micromouse.errors import InputError
from micromouse.maze.walls import Cell

_WALL_QUERIES = ("wallFront", "wallLeft", "wallBack", "wallRight")  # by quarter turns to the left
_TURNS = {1: "turnLeft45", 2: "turnLeft", -1: "turnRight45", -2: "turnRight"}


class Failed(Exception):
    """The run cannot go on. The message is fit to show a user."""


class NoHalfSteps(Exception):
    """This mms is too old to know them. The mouse has not moved."""


class Simulator:
    def __init__(self, replies: TextIO, commands: TextIO) -> None:
        self._replies, self._commands = replies, commands
        self._has_half_steps = False  # until it has answered one

    def size(self) -> tuple[int, int]:
        width, height = (self._ask(query) for query in ("mazeWidth", "mazeHeight"))
        if not (width.isdecimal() and height.isdecimal()):
            raise InputError(f"expected the maze's size from mms, not {width!r} and {height!r}")
        return int(width), int(height)

    def wall(self, quarter_turns: int) -> bool:
        """Whether a wall is beside the mouse, that far round to its left."""
        return self._choose(_WALL_QUERIES[quarter_turns % 4], "true", "false")

    def turn(self, eighths: int) -> None:
        """Turn left by that many eighths, the short way round."""
        eighths = (eighths + 4) % 8 - 4
        while eighths:
            part = max(-2, min(eighths, 2))
            self._choose(_TURNS[part], "ack")
            eighths -= part

    def advance(self, half_steps: int, whole_cells: bool) -> None:
        command = (
            f"moveForward {half_steps // 2}" if whole_cells else f"moveForwardHalf {half_steps}"
        )
        probing = not (whole_cells or self._has_half_steps)
        # mms drops a command that it does not know. So follow it with one that it must answer.
        reply = self._ask(f"{command}\nmazeWidth" if probing else command)
        if probing:
            if reply.isdecimal():
                raise NoHalfSteps
            self._has_half_steps = True
            self._replies.readline(80)
        if not _is_first(command, reply, ("ack", "crash")):
            raise Failed("crashed into a wall that was not there before")

    def took_reset(self) -> bool:
        """If the user has pressed Reset, have the mouse put back at the start."""
        return self._choose("wasReset", "true", "false") and self._choose("ackReset", "ack")

    def show_wall(self, cell: Cell, heading: int) -> None:
        self._tell(f"setWall {cell[0]} {cell[1]} {'enws'[heading]}")

    def show_text(self, cell: Cell, text: str) -> None:
        x, y = cell
        self._tell(f"setText {x} {y} {text}" if text else f"clearText {x} {y}")

    def show_colour(self, cell: Cell, colour: str) -> None:
        self._tell(f"setColor {cell[0]} {cell[1]} {colour}")

    def flush(self) -> None:
        self._commands.flush()

    def _choose(self, command: str, *replies: str) -> bool:
        return _is_first(command, self._ask(command), replies)

    def _ask(self, command: str) -> str:
        self._tell(command)
        self.flush()
        line = self._replies.readline(80)
        if not line:
            raise Failed(f"no reply to {command.splitlines()[0]}: this command is for mms to run")
        return line.strip()

    def _tell(self, command: str) -> None:
        self._commands.write(command + "\n")


def _is_first(command: str, reply: str, possible: tuple[str, ...]) -> bool:
    if reply not in possible:
        raise InputError(f"expected {' or '.join(possible)} for {command}, not {reply!r}")
    return reply == possible[0]
