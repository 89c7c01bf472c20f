"""The `race` node: runs a contest, or a drive to a point picked in RViz.

Takes `motion/state`, `maze`, `goal_pose` and the action `race`. Gives `race/status` (latched),
`race/step` for a simulator in lock-step, and the service `race/restart`.
"""

import math
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from micromouse_msgs import action, msg
from rclpy.task import Future
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from micromouse.contest.race import Race
from micromouse.errors import InputError
from micromouse.mapping.pose_filter import CLOCK_JUMP
from micromouse.maze.geometry import cell_at
from micromouse.maze.walls import UNKNOWN, Cell, Maze
from micromouse.planning.catalogue import EXPLORERS
from micromouse.planning.cells.flood import flood
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.race_status import status_message, summary
from micromouse.ros.displays.display import Display
from micromouse.ros.displays.markers import status_markers
from micromouse.ros.goals import Goal, GoalServer
from micromouse.ros.node import ERROR, LATCHED, OK, WARN, RobotNode
from micromouse.ros.orders import Orders
from micromouse.trajectory.check import least_gap
from micromouse.trajectory.trajectory import Trajectory

_SILENCE = 3.0  # s after which motion, or a simulator's clock, is taken to be gone
_STATUS_PERIOD = 0.5  # s


@dataclass
class Entry:
    """A race that has been asked for. It begins when the robot is at rest."""

    rules: str
    runs: int
    explorer: str
    target: Cell | None = None
    goal: Goal | None = None
    carried_back: bool = False  #: the mapper has yet to be told that the robot is at the start
    not_before: float = -math.inf
    ending: str = ""  #: why it is being cut short


class RaceNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("race", **options)
        ask = self.parameter
        self._settings = (
            ask("rules", "", "uk, japan, apec or practice; by default uk, or practice if slow"),
            ask("runs", 1, "Number of speed runs"),
            ask("explorer", "fastest", f"How to search: {', '.join(EXPLORERS)}"),
        )
        autostart = ask("autostart", False, "Start a race as soon as all nodes are ready")
        about = "Real seconds that a simulator in lock-step is held for another node's answer"
        self._patience = ask("hold_clock", 600.0, about)
        self._warm_up()

        self._autostart = Entry(*self._settings, not_before=math.inf)  # until all are ready
        self._next = self._autostart if autostart else None
        self._running: tuple[Entry, Race] | None = None
        self._maze: Maze | None = None
        self._state = msg.MotionState()
        self._time = self._real_time = self._status_time = -math.inf
        self._stepped: Header | None = None  # the last tick that has been dealt with in full
        self._said = ("", "")

        self._orders = Orders(self, self._now, self._report_step)
        self._restart_mapper = self.create_client(Trigger, "mapper/restart")
        self._status_topic = self.create_publisher(msg.RaceStatus, "race/status", LATCHED)
        self._step_topic = self.create_publisher(Header, "race/step", LATCHED)
        self._status_display = Display(self, MarkerArray, "markers/status", 1.0)
        self.create_subscription(msg.Maze, "maze", self._take_maze, LATCHED)
        self.create_subscription(msg.MotionState, "motion/state", self._tick, 100)
        self.create_subscription(PoseStamped, "goal_pose", self._go_to, 1)
        self.create_service(Trigger, "race/restart", self._restart)
        GoalServer(self, action.Race, "race", self._enter, self._cancel)
        self.every(0.25, self._look_round)

    def figures(self) -> dict[str, object]:
        return {"phase": self._said[0] or "idle"}

    def begin_closing(self) -> None:
        self._cut_short("shutting down")

    def settled(self) -> bool:
        return self._running is None

    def _warm_up(self) -> None:
        """Compile what a race uses, and refuse bad settings at once."""
        course = Maze.filled(2, 2, UNKNOWN)
        self._make(Entry(*self._settings), course)
        flood(course)
        least_gap(Trajectory(np.zeros((2, 6))), course, self.robot)

    def _make(self, entry: Entry, maze: Maze) -> Race:
        if entry.runs < 0:
            raise InputError(f"runs cannot be {entry.runs}")
        return Race(maze, self.robot, entry.rules, entry.runs, entry.explorer, entry.target)

    def _now(self) -> float:
        return max(self._time, self.now())

    # Being asked

    def _enter(self, goal: Goal) -> None:
        wanted, (rules, runs, explorer) = goal.request, self._settings
        runs = runs if wanted.runs < 0 else wanted.runs
        entry = Entry(wanted.rules or rules, runs, wanted.explorer or explorer, goal=goal)
        try:
            self._make(entry, Maze.filled(1, 1, UNKNOWN))
            self._queue(entry)
        except InputError as error:
            self._turn_away(entry, str(error))

    def _go_to(self, goal: PoseStamped) -> None:
        x, y, _ = convert.read_pose(goal.pose)
        try:
            if goal.header.frame_id not in ("", self._orders.frame):
                raise InputError(f"it is not in the frame {self._orders.frame}")
            target = cell_at(x, y, self.robot.cell) if math.isfinite(x + y) else (-1, -1)
            if not (self._maze and self._maze.contains(target)):
                raise InputError(f"({x:g}, {y:g}) is outside the maze")
            self._queue(Entry(*self._settings, target=target))
            self.report("goal_pose", "")
        except InputError as error:
            self.report("goal_pose", str(error), WARN)

    def _restart(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._state.busy or self.closing:
            response.message = "the robot is moving: call motion/stop, and carry it to the start"
            return response
        self._cut_short("restarted")
        self._next = Entry(*self._settings, carried_back=True)
        response.success, response.message = True, "racing again from the start, with the map kept"
        return response

    def _queue(self, entry: Entry) -> None:
        """A drive to a point gives way to anything new. A contest does not."""
        others = (self._next, self._running and self._running[0])
        if self.closing or any(other and not other.target and not other.ending for other in others):
            raise InputError("a race is under way: cancel it first, or call motion/stop")
        self._cut_short("given a new goal")
        self._next = entry

    def _cancel(self, request: action.Race.Goal) -> None:
        for entry in (self._next, self._running and self._running[0]):
            if entry and entry.goal and entry.goal.request is request:
                self._cut_short("cancelled")

    def _cut_short(self, reason: str) -> None:
        if self._next:
            self._turn_away(self._next, reason)
            self._next = None
        if self._running and not self._running[0].ending:
            entry, race = self._running
            entry.ending = reason
            self._orders.obey(race, race.cancel(self._now(), reason))

    def _turn_away(self, entry: Entry, reason: str) -> None:
        self.get_logger().warning(f"no race begun: {reason}")
        if entry.goal:
            entry.goal.end(
                False, action.Race.Result(status=status_message(self._header(), None, reason))
            )

    # Racing

    def _take_maze(self, message: msg.Maze) -> None:
        try:
            self._maze = convert.read_maze(message)
        except InputError as error:
            self.report("maze", str(error))

    def _tick(self, state: msg.MotionState) -> None:
        stamp = convert.seconds(state.header.stamp)
        jumped = stamp < self._time - CLOCK_JUMP
        self._state, self._time, self._real_time = state, stamp, time.monotonic()
        if state.stopped:
            self._cut_short("stopped")
        if jumped and self._running:
            self._cut_short("the clock jumped back")
        if self._maze and math.isfinite(state.x + state.y + state.yaw):
            if self._next and not self._running and not state.busy:
                self._begin(self._next, self._maze)
            if self._running:
                self._update(*self._running, self._maze)
        self._report_step()

    def _begin(self, entry: Entry, maze: Maze) -> None:
        def restarted(future: Future) -> None:
            entry.not_before = self._now() + 0.1  # for the new pose to come round
            if self._next is entry and not future.result().success:
                self._cut_short(future.result().message)

        if entry.carried_back and self._restart_mapper.service_is_ready():
            entry.carried_back, entry.not_before = False, math.inf
            self._restart_mapper.call_async(Trigger.Request()).add_done_callback(restarted)
        if not entry.carried_back and self._time >= entry.not_before:
            self._next, self._running = None, (entry, self._make(entry, maze))
            self.report("race", "")

    def _update(self, entry: Entry, race: Race, maze: Maze) -> None:
        state, now = self._state, self._now()
        # Until motion has answered a goal, what it reports is about the one before.
        unheard = "motion" in self._orders.awaited(_SILENCE)
        busy, fault = (True, "") if unheard else (state.busy, state.fault)
        pose = state.x, state.y, state.yaw
        orders = race.update(now, pose, maze, busy, fault, state.hazard, state.worst_error)
        self._orders.obey(race, orders)
        if race.done or (entry.ending and not busy):
            self._finish(entry, race)
        elif race.phase.value != self._said[0] or abs(now - self._status_time) >= _STATUS_PERIOD:
            self._status_time = now
            status = self._publish_status(status_message(self._header(), race))
            if entry.goal:
                entry.goal.publish_feedback(action.Race.Feedback(status=status))

    def _finish(self, entry: Entry, race: Race) -> None:
        self._running = None
        status = self._publish_status(status_message(self._header(), race, entry.ending))
        self.get_logger().info(summary(status))
        if not status.finished:
            self.report("race", status.message, WARN if entry.ending else ERROR)
        if entry.goal:
            entry.goal.end(status.finished, action.Race.Result(status=status))

    def _publish_status(self, status: msg.RaceStatus) -> msg.RaceStatus:
        self._status_topic.publish(status)
        if status.running and (status.phase, status.message) != self._said:
            self.get_logger().info(f"{status.elapsed:.1f} s, {status.phase}: {status.message}")
        self._said = status.phase, status.message
        if maze := self._maze:
            self._status_display.show(
                lambda: status_markers(status.header, status, maze, self.robot)
            )
        return status

    def _header(self) -> Header:
        return convert.header(self._now(), self._orders.frame)

    # The other nodes

    def _report_step(self) -> None:
        """Let a simulator go on, unless this tick's orders are still being carried out."""
        if self._stepped is None or self._stepped is self._state.header:
            return
        if self.closing or not self._orders.awaited(self._patience):
            self._stepped = self._state.header
            if self._step_topic.get_subscription_count():
                self._step_topic.publish(self._stepped)

    def _look_round(self) -> None:
        if self._stepped is None:
            absent = self._orders.absent() or ([] if self._maze else ["the map"])
            self.report("start-up", f"waiting for {', '.join(absent)}" if absent else "", OK)
            if not absent:
                self._autostart.not_before = -math.inf
                self._stepped = self._state.header
                self._step_topic.publish(self._stepped)
            return
        self._report_step()
        if self._stepped is not self._state.header:  # still here, and holding the clock
            self._step_topic.publish(self._stepped)
            self._real_time = time.monotonic()
        lost = self._next and not (self._maze and self._time > 0 and math.isfinite(self._state.x))
        lost = lost and self.now() > 1.0  # a simulation's first tick is not yet late
        self.report("next race", "waits for a map and a pose" if lost else "", WARN)
        self.report("motion", "is silent" if 1.0 < self.now() - self._time < math.inf else "")
        if (
            self._running
            and self._running[0].ending
            and time.monotonic() > self._real_time + _SILENCE
        ):
            self._finish(*self._running)
