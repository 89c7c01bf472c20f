"""How the race stands, written in RViz beyond the maze's north wall."""

import math
import textwrap

from geometry_msgs.msg import Point
from micromouse_msgs.msg import RaceStatus
from std_msgs.msg import Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.maze.walls import Maze
from micromouse.robot.body import wall_height
from micromouse.ros.displays.display import Display
from micromouse.ros.displays.markers import AMBER
from micromouse.ros.displays.shapes import WHITE, label, marker, picture, points
from micromouse.ros.node import RobotNode

_COLUMNS = 64  # of text, across the maze
_NOTICE = 6  # s for which a refusal is shown


class RaceDisplay:
    def __init__(self, node: RobotNode):
        self._robot = node.robot
        self._status = Display(node, MarkerArray, "markers/status", 0.3)
        self._refusals = node.create_publisher(MarkerArray, "markers/refusal", 1)
        self._contest: RaceStatus | None = None

    def status(self, status: RaceStatus, maze: Maze, is_contest: bool) -> None:
        """A trip to a point leaves the last contest's times standing."""
        if is_contest:
            self._contest = status
        lines = [headline(status), times(self._contest) if self._contest else ""]
        self._status.show(lambda: picture(status.header, [self._text(status.header, lines, maze)]))

    def refusal(self, header: Header, place: tuple[float, float], why: str, maze: Maze) -> None:
        """A cross where the user clicked, and the reason south of the maze, for a few seconds."""
        robot, (x, y) = self._robot, place
        text = self._text(header, [f"Not going there: {why}"], maze, refusal=True)
        cross = marker(header, "refusal", 1, Marker.LINE_LIST, (1.5 * robot.wall, 0, 0), AMBER)
        arm = robot.cell / 3
        east, north = [x - arm, x + arm] * 2, [y - arm, y + arm, y + arm, y - arm]
        cross.points = points(east, north, 1.2 * wall_height(robot))
        shown = [text, cross] if math.isfinite(x + y) else [text]
        for each in shown:
            each.lifetime.sec = _NOTICE
        self._refusals.publish(picture(header, shown))

    def _text(self, header: Header, lines: list[str], maze: Maze, refusal: bool = False) -> Marker:
        cell = self._robot.cell
        size = max(maze.width, maze.height) * cell / 28
        # A no-break space holds a time to its name until the lines have been broken.
        rows = [row.replace("\xa0", " ") for line in lines for row in textwrap.wrap(line, _COLUMNS)]
        name, colour = ("refusal", AMBER) if refusal else ("status", WHITE)
        text = label(header, name, 0, "\n".join(rows), size, colour)
        beyond = (0.7 * len(rows) + 0.6) * size
        y = -beyond if refusal else maze.height * cell + beyond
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
