"""The `race` node: runs a contest, or a drive to a point picked in RViz.

Takes `motion/state`, `maze`, `goal_pose`, the action `race` and, with `hand_start`, an `ir/NAME`.
Gives `race/status` (latched), `race/step` for a simulator in lock-step, and `race/restart`.
"""

import math
import time
from typing import Any

from geometry_msgs.msg import PoseStamped
from micromouse_msgs import action, msg
from rclpy.task import Future
from sensor_msgs.msg import Range
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from micromouse import warm_up
from micromouse.contest.hand_start import HandStart
from micromouse.contest.manager import RaceManager, RaceRequest
from micromouse.contest.race import Race
from micromouse.control.supervisor import STOPPED
from micromouse.errors import InputError
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.maze.geometry import cell_at
from micromouse.maze.walls import UNKNOWN, Maze
from micromouse.ros.conversions import convert, packed
from micromouse.ros.conversions.motion_state import MotionState, read_state
from micromouse.ros.conversions.race_status import status_message, summary
from micromouse.ros.displays.race_display import RaceDisplay
from micromouse.ros.displays.refusals import Refusals
from micromouse.ros.goals import Goal, serve_goals
from micromouse.ros.node import ERROR, LATCHED, OK, SENSOR, WARN, RobotNode
from micromouse.ros.orders import Orders

_SILENCE = 3.0  # s after which motion, or a simulator's clock, is taken to be gone
_STATUS_PERIOD = 0.5  # s
_ANOTHER_CLOCK = 1e6  # s; the time of day is this far ahead of any simulation
_NEVER_HEARD = Cause.ODOMETRY_SILENT  # as the mapper's hazard, it means that none has ever come


class RaceNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("race", **options)
        declare = self.parameter
        self._settings = (
            declare("rules", "", "A name or a YAML file; by default uk, or practice if slow"),
            declare("runs", 1, "Number of speed runs"),
            declare("explorer", "", "How to search; by default, as the planner node's parameter"),
        )
        autostart = declare("autostart", False, "Start a race as soon as all nodes are ready")
        about = "Real seconds that a simulator in lock-step is held for another node's answer"
        self._hold_clock = declare("hold_clock", 600.0, about)
        self._orders = Orders(self, self._now, self._report_step)
        self._manager = RaceManager(self.robot, self._orders.obey, self._report_end)
        # Bad settings are refused now, and not when a race is asked for.
        self._manager.new_race(RaceRequest(*self._settings), Maze.filled(1, 1, UNKNOWN))
        warm_up.racing(self.robot)

        self._autostart = RaceRequest(*self._settings, not_before=math.inf)  # until all are ready
        if autostart:
            self._manager.enter(0.0, self._autostart)
        self._maze: Maze | None = None
        self._state = MotionState()
        self._real_time = self._status_time = -math.inf
        self._stepped: MotionState | None = None  # the last tick that has been dealt with in full
        self._said = ("", "")

        self._restart_mapper = self.create_client(Trigger, "mapper/restart")
        self._status_topic = self.create_publisher(msg.RaceStatus, "race/status", LATCHED)
        self._step_topic = self.create_publisher(Header, "race/step", LATCHED)
        self._shown, self._refusals = RaceDisplay(self), Refusals(self)
        self.listen(msg.Maze, "maze", self._take_maze, LATCHED)
        self.listen(msg.MotionState, "motion/state", self._tick, 100, read_state, raw=False)
        if declare("hand_start", False, "Race from the start when a hand is shown to the robot"):
            self._hand = HandStart(self.robot)
            ahead = min(self.robot.sensors, key=lambda sensor: abs(sensor.yaw))
            self.listen(Range, f"ir/{ahead.name}", self._watch_for_hand, SENSOR, packed.read_range)
        self.create_subscription(PoseStamped, "goal_pose", self._go_to, 1)
        self.serve(Trigger, "race/restart", self._restart)
        serve_goals(self, action.Race, "race", self._enter, self._cancel)
        self.every(0.25, self._look_round)

    def figures(self) -> dict[str, object]:
        return {"phase": self._said[0] or "idle"}

    def begin_closing(self) -> None:
        self._manager.cut_short(self._now(), Fault(Cause.SHUTTING_DOWN, "shutting down"))

    def settled(self) -> bool:
        return self._manager.running is None

    def _now(self) -> float:
        return max(self._state.time, self.now())

    # Being asked

    def _enter(self, goal: Goal) -> None:
        wanted, (rules, runs, explorer) = goal.request, self._settings
        runs = runs if wanted.runs < 0 else wanted.runs
        entry = RaceRequest(wanted.rules or rules, runs, wanted.explorer or explorer, client=goal)
        try:
            self._manager.enter(self._now(), entry)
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
            self._manager.enter(self._now(), RaceRequest(*self._settings, target=target))
            self.report("goal_pose", "")
        except InputError as error:
            self.report("goal_pose", str(error), WARN)
            self._refusals.show(goal.header, x, y, str(error), self._maze)

    def _watch_for_hand(self, reading: tuple[float, float, float, float]) -> None:
        time, least, most, distance = reading
        if self._state.status.busy:
            self._hand.reset()
        elif self._hand.observe(time, convert.rep_117(distance, least, most)):
            answer = self._restart(Trigger.Request(), Trigger.Response())
            self.get_logger().info(f"a hand gave the signal: {answer.message}")

    def _restart(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        try:
            entry = RaceRequest(*self._settings)
            self._manager.restart(self._now(), entry, self._state.status.busy)
            what = "the contest goes on" if entry.continues else "a new contest begins"
            response.success = True
            response.message = f"{what} with the map kept, if the robot sees the start round it"
        except InputError as error:
            response.message = str(error)
        return response

    def _cancel(self, request: action.Race.Goal) -> None:
        if any(each.client and each.client.request is request for each in self._manager.entries()):
            self._manager.cut_short(self._now(), Fault(Cause.CANCELLED, "cancelled"))

    def _turn_away(self, entry: RaceRequest, reason: str) -> None:
        self.get_logger().warning(f"no race begun: {reason}")
        if entry.client:
            status = status_message(self._header(), None, reason)
            entry.client.end(False, action.Race.Result(status=status))

    # Racing

    def _take_maze(self, message: msg.Maze) -> None:
        try:
            self._maze = convert.read_maze(message, verified=True)
        except InputError as error:
            self.report("maze", str(error))

    def _tick(self, state: MotionState) -> None:
        if self.simulated and state.time > self.now() + _ANOTHER_CLOCK:
            return  # a real robot's `motion`, which a simulated race must not set going
        manager, pose, motion = self._manager, state.pose, state.status
        self._state, self._real_time = state, time.monotonic()
        now = self._now()
        if state.stopped:
            manager.cut_short(now, STOPPED)
        if self._maze and math.isfinite(sum(pose)):
            if manager.waiting and manager.waiting.carried_back and not manager.running:
                self._put_at_start(manager.waiting)
            # Until motion has answered a goal, what it reports is about the one before.
            if "motion" in self._orders.awaited(_SILENCE):
                motion = motion._replace(busy=True, fault=NO_FAULT)
            manager.update(now, pose, self._maze, motion)
        elif manager.waiting is not self._autostart and motion.hazard.cause is _NEVER_HEARD:
            manager.cut_short(now, motion.hazard)  # rather than keep a caller waiting for ever
        if manager.running:
            self._report_progress(now, *manager.running)
        self._report_step()

    def _put_at_start(self, entry: RaceRequest) -> None:
        def restarted(future: Future) -> None:
            entry.not_before = self._now() + 0.1  # for the new pose to come round
            if self._manager.waiting is entry and not future.result().success:
                refusal = Fault(Cause.CANCELLED, future.result().message)
                self._manager.cut_short(self._now(), refusal)
                self.report("race", refusal.text, WARN)

        if self._restart_mapper.service_is_ready():
            entry.carried_back, entry.not_before = False, math.inf
            self._restart_mapper.call_async(Trigger.Request()).add_done_callback(restarted)

    def _report_progress(self, now: float, entry: RaceRequest, race: Race) -> None:
        if race.phase.value != self._said[0] or abs(now - self._status_time) >= _STATUS_PERIOD:
            self._status_time = now
            self.report("race", "")
            status = self._publish_status(entry, race)
            if entry.client:
                entry.client.publish_feedback(action.Race.Feedback(status=status))

    def _report_end(self, entry: RaceRequest, race: Race | None) -> None:
        if race is None:
            self._turn_away(entry, entry.ending.text)
            return
        status = self._publish_status(entry, race)
        self.get_logger().info(summary(status))
        if not status.finished:
            self.report("race", status.message, WARN if entry.ending else ERROR)
        if entry.client:
            entry.client.end(status.finished, action.Race.Result(status=status))

    def _publish_status(self, entry: RaceRequest, race: Race) -> msg.RaceStatus:
        status = status_message(self._header(), race)
        self._status_topic.publish(status)
        if status.running and (status.phase, status.message) != self._said:
            self.get_logger().info(f"{status.elapsed:.1f} s, {status.phase}: {status.message}")
        self._said = status.phase, status.message
        if self._maze:
            self._shown.status(status, self._maze, is_contest=entry.target is None)
        return status

    def _header(self) -> Header:
        return convert.header(self._now(), self._orders.frame)

    # The other nodes

    def _report_step(self) -> None:
        """Let a simulator go on, unless this tick's orders are still being carried out."""
        if self._stepped is None or self._stepped is self._state:
            return
        if self.closing or not self._orders.awaited(self._hold_clock):
            self._stepped = self._state
            if self._step_topic.get_subscription_count():
                self._publish_step(self._stepped)

    def _publish_step(self, state: MotionState) -> None:
        self._step_topic.publish(convert.header(max(state.time, 0.0), self._orders.frame))

    def _look_round(self) -> None:
        if self._stepped is None:
            absent = self._orders.absent() or ([] if self._maze else ["the map"])
            self.report("start-up", f"waiting for {', '.join(absent)}" if absent else "", OK)
            if not absent:
                self._autostart.not_before = -math.inf
                self._stepped = self._state
                self._publish_step(self._stepped)
            return
        self._report_step()
        if self._stepped is not self._state:  # still here, and holding the clock
            self._publish_step(self._stepped)
            self._real_time = time.monotonic()
        lost = self._manager.waiting and not (self._maze and math.isfinite(self._state.pose[0]))
        lost = lost and self.now() > 1.0  # a simulation's first tick is not yet late
        self.report("next race", "waits for a map and a pose" if lost else "", WARN)
        silent = 1.0 < self.now() - self._state.time < math.inf
        self.report("motion", "is silent" if silent else "")
        running = self._manager.running
        if running and running[0].ending and time.monotonic() > self._real_time + _SILENCE:
            self._manager.finish()
