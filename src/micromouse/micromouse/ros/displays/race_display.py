"""How the race stands, written in RViz beyond the maze's north wall."""

import textwrap

from geometry_msgs.msg import Point
from micromouse_msgs.msg import RaceStatus
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.maze.walls import Maze
from micromouse.ros.displays.display import Display
from micromouse.ros.displays.shapes import label, picture
from micromouse.ros.node import RobotNode

_COLUMNS = 64  # of text, across the maze


class RaceDisplay:
    def __init__(self, node: RobotNode):
        self._robot = node.robot
        self._status = Display(node, MarkerArray, "markers/status", 0.3)
        self._contest: RaceStatus | None = None

    def status(self, status: RaceStatus, maze: Maze, is_contest: bool) -> None:
        """A trip to a point leaves the last contest's times standing."""
        if is_contest:
            self._contest = status
        lines = [headline(status), times(self._contest) if self._contest else ""]
        self._status.show(lambda: picture(status.header, [self._text(status.header, lines, maze)]))

    def _text(self, header: Header, lines: list[str], maze: Maze) -> Marker:
        cell = self._robot.cell
        size = max(maze.width, maze.height) * cell / 28
        # A no-break space holds a time to its name until the lines have been broken.
        rows = [row.replace("\xa0", " ") for line in lines for row in textwrap.wrap(line, _COLUMNS)]
        text = label(header, "status", 0, "\n".join(rows), size)
        y = maze.height * cell + (0.7 * len(rows) + 0.6) * size
        text.pose.position = Point(x=maze.width * cell / 2, y=y, z=size)
        return text


def headline(status: RaceStatus) -> str:
    """The phase, and the message if it says more."""
    said = status.message if status.message.startswith(status.phase) or status.finished else ""
    said = said or ": ".join(filter(None, (status.phase, status.message)))
    return said[:1].upper() + said[1:]


def times(status: RaceStatus) -> str:
    named = [("clock", status.elapsed), ("search", status.search_time)]
    named += [(f"run {number}", time) for number, time in enumerate(status.run_times, 1)]
    parts = [f"{name} = {time:.2f} s" for name, time in named if time > 0]
    return ",  ".join(part.replace(" ", "\xa0") for part in parts)
