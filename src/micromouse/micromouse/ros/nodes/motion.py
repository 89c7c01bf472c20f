"""The `motion` node: follows trajectories, and brings the robot to rest whatever happens.

Takes `odom`, the action `motion/follow`, and the mapper's `pose/estimate`, or else its parts:
`pose`, `mapper/hazard` and `mapper/uncertainty`. Gives `cmd_vel`, `cmd_horizon` and `motion/state`
each tick, `motion/profile` (latched), and the services `motion/stop` and `motion/halt`.
"""

import math
from typing import Any

from geometry_msgs.msg import PoseStamped
from micromouse_msgs import msg
from micromouse_msgs.action import FollowTrajectory
from micromouse_msgs.srv import Halt
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Float64
from std_srvs.srv import Trigger

from micromouse import warm_up
from micromouse.control.differences import Repeats
from micromouse.control.follower import Refused
from micromouse.control.plugin import own_controller
from micromouse.control.supervisor import Supervisor, check_speed_scale
from micromouse.control.vetting import from_rest
from micromouse.errors import InputError
from micromouse.estimate import Estimate
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.mapping.odometer import CLOCK_JUMP
from micromouse.plugins.registry import CONTROLLER
from micromouse.ros.commands import CommandTopic
from micromouse.ros.conversions import convert, packed
from micromouse.ros.conversions.estimate import Stamped, estimate_topic, read_estimate
from micromouse.ros.conversions.motion_state import MotionState, state_message
from micromouse.ros.goals import Goal, serve_goals
from micromouse.ros.horizons import HorizonTopic
from micromouse.ros.node import ERROR, LATCHED, NEWEST, SENSOR, WARN, RobotNode
from micromouse.ros.real_bases import base_beside_simulator
from micromouse.trajectory.trajectory import Trajectory

Result = FollowTrajectory.Result
_ZEROS = 10  # commands sent on coming to rest; then cmd_vel is left free for a joystick
_FEEDBACK_PERIOD = 0.2  # s
_LEAST_WATCH = 0.01  # s between looks at whether the pose is late; each one wakes the process
_LONGEST_GAP = 0.05  # s; up to this, ticks keep to the base's rate if that is the slower
_DISCOVERY = 0.2  # s in which the rest of a new node's topics come to light
_REQUESTED = (Cause.CANCELLED, Cause.STOPPED, Cause.SHUTTING_DOWN)  # stops that are no error


class MotionNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("motion", **options)
        (warm_up.buffering if self.robot.board.runs_sketch else warm_up.following)(self.robot)
        choice = self.parameter("controller", CONTROLLER.default, "Your own: mine.py:Name")
        self._controller, self._racing = own_controller(choice), False
        if self._controller:
            self.create_subscription(msg.RaceStatus, "race/status", self._note_race, LATCHED)
        self._supervisor = Supervisor(self.robot, self._controller)
        self._follower = self._supervisor.follower
        about = "The share of every trajectory's speeds to drive at; it may be set under way"
        scale = self._supervisor.set_speed_scale
        self.live_parameter("speed_scale", 1.0, about, check_speed_scale, scale)
        self._period = 1 / self.robot.control_rate
        self._frame = self.frame("map", "map")
        self._estimate = Estimate(-math.inf, (math.nan, math.nan, math.nan))
        self._hazard, self._uncertainty = NO_FAULT, 0.0  # as their own topics have them
        self._whole_at = -math.inf  # when an estimate last came in one message
        self._has_other_poses = False  # than the mapper's
        self._ordered = NO_FAULT  # the last reason that `motion/halt` was given
        self._goal: Goal | None = None
        self._repeats, self._fresh_at = (
            Repeats(self.robot),
            -math.inf,
        )  # odometry that was no repeat
        self._fed_back_at = self._ticked_at = self._wheels_at = self._posed_at = -math.inf
        self._acted_on = -math.inf  # the stamp of the last pose that set off a tick
        self._gaps = self._period, self._period  # between the last three poses
        self._early: Stamped | None = None  # an estimate, until the odometry of then has come
        self._on_timer = self._stopped = False
        self._zeros_left, self._end = 0, -math.inf
        self._listeners, self._joined_at = 0, -math.inf  # of cmd_vel, and when that last changed

        self._commands, self._horizons = CommandTopic(self), HorizonTopic(self, self._follower)
        self._state_topic = self.outlet(msg.MotionState, "motion/state", 100, self._state_message)
        self._profile_topic = self.create_publisher(msg.Trajectory, "motion/profile", LATCHED)
        self.listen(Odometry, "odom", self._take_odometry, SENSOR, packed.read_odometry)
        self.listen(msg.Fault, "mapper/hazard", self._take_hazard, LATCHED)
        self.listen(Float64, "mapper/uncertainty", self._take_uncertainty, LATCHED)
        self.listen(
            msg.Estimate, estimate_topic(self), self._take_whole, SENSOR, read_estimate, raw=False
        )
        self.listen(PoseStamped, "pose", self._take_pose, SENSOR, packed.read_pose)
        self.create_service(Trigger, "motion/stop", self._stop)
        self.serve(Halt, "motion/halt", self._serve_halt, lambda _: Halt.Response())
        self.topics.calls[self.resolve_topic_name("motion/halt")] = self._brake
        serve_goals(self, FollowTrajectory, "motion/follow", self._begin, self._cancel)
        self.every(1.0, self._look_for_listener)
        self.add_periodic(self._count_localisers)
        self.add_periodic(self._report_pace)
        if self.simulated:
            self.listen(Clock, "/clock", self._take_clock, NEWEST, packed.read_stamp)
            self.add_periodic(self._look_for_real_base)
        else:
            self.every(max(self._period, _LEAST_WATCH), self._watch)

    def figures(self) -> dict[str, object]:
        error = f"{self._follower.worst_error:.4f}"
        scale = self._supervisor.speed_scale
        figures = {"driving": self._follower.busy, "worst error (m)": error, "speed scale": scale}
        return figures | {"earned pace": f"{self._supervisor.governor.earned:.2f}"}

    def begin_closing(self) -> None:
        self._stop_for(Fault(Cause.SHUTTING_DOWN, "shutting down"))

    def settled(self) -> bool:
        return not self._follower.busy or not self.count_publishers(self.resolve_topic_name("odom"))

    def close(self) -> None:
        self._commands.send(self._now(), 0.0, 0.0)
        self.flush(self._commands.publisher)

    def _now(self) -> float:
        """A simulator's /clock may arrive just after the readings of the same tick."""
        now = self.now()
        return self._ticked_at if 0 < self._ticked_at - now < 10 * self._period else now

    def _take_odometry(self, odometry: tuple[float, ...]) -> None:
        stamp = odometry[0]
        if not 0 <= self._wheels_at - stamp < CLOCK_JUMP:
            x, y, yaw = self._repeats.drop(stamp, odometry[1:4])
            self._wheels_at, self._fresh_at = stamp, self._fresh_at if math.isnan(x) else stamp
            self._follower.observe_odometry(stamp, x, y, yaw)
        if self._early:
            stamp, self._estimate = self._early
            self._act_on(stamp)

    def _note_race(self, status: msg.RaceStatus) -> None:
        """A race ends at rest, so that is when the next one's controller can be made."""
        if self._controller and self._racing and not status.running:
            self._controller.renew()
        self._racing = status.running

    def _take_hazard(self, message: msg.Fault) -> None:
        self._hazard = convert.read_fault(message)
        self._supervisor.observe_hazard(self._hazard)

    def _report_pace(self) -> None:
        found = self._supervisor.governor.findings()
        for part in ("pace", "timing"):
            self.report_finding(part, found.get(part, ""))

    def _look_for_listener(self) -> None:
        if self.has_met_the_others() and not self._follower.busy:
            self.report("base", self._commands.why_unheard())

    def _look_for_real_base(self) -> None:
        if not self.ended.done() and (name := base_beside_simulator(self)):
            reason = (
                f"the node {name} may be a real robot, and would obey this simulation:"
                " give one of them another namespace or ROS_DOMAIN_ID"
            )
            self._stop_for(Fault(Cause.SHUTTING_DOWN, reason))
            self.ended.set_result(reason)

    def _take_uncertainty(self, message: Float64) -> None:
        self._uncertainty = message.data

    def _take_whole(self, stamped: Stamped) -> None:
        self._whole_at = stamped[0]
        self._take_estimate(*stamped)

    def _take_pose(self, stamped: tuple[float, float, float, float]) -> None:
        """For a user's localiser. The mapper's own pose only repeats its estimate."""
        stamp, pose = stamped[0], stamped[1:]
        if abs(stamp - self._whole_at) > CLOCK_JUMP:
            self._take_estimate(stamp, Estimate(stamp, pose, self._uncertainty))
        elif self._has_other_poses:
            self._take_estimate(stamp, self._estimate._replace(time=stamp, pose=pose))

    def _count_localisers(self) -> None:
        self._has_other_poses = self.count_publishers(self.resolve_topic_name("pose")) > 1

    def _take_estimate(self, stamp: float, estimate: Estimate) -> None:
        """A fresh pose sets off the tick, so that no time passes between sensing and acting."""
        self._estimate = estimate
        gap, self._posed_at = stamp - self._posed_at, stamp
        self._gaps = self._gaps[1], min(gap, _LONGEST_GAP)
        if stamp > self._wheels_at + 1e-5:  # it has overtaken the odometry that it was made from
            self._early = stamp, estimate
        else:
            self._act_on(stamp)

    def _act_on(self, stamp: float) -> None:
        estimate = self._estimate
        if self._fresh_at < self._wheels_at:  # odometry that is a repeat gives no newer pose
            estimate = estimate._replace(time=min(estimate.time, self._fresh_at))
        if self._hazard and not estimate.hazard:  # some other node may publish hazards too
            estimate = estimate._replace(hazard=self._hazard)
        self._supervisor.observe(estimate)
        # A second localiser's pose may be ahead of the mapper's, and then waits for its own turn.
        if self._early and not 0 < self._early[0] - stamp < CLOCK_JUMP:
            self._early = None
        self._on_timer, now = False, self.now()
        if self.simulated and (0 < stamp - now < 0.14 or not now):  # /clock is behind
            now = stamp
        # A base may be faster than the control rate. But a late tick does not cancel the next.
        soon = 0.6 * self._period
        is_next = stamp > self._ticked_at and stamp >= self._acted_on + soon
        if is_next or not 0 <= now - self._ticked_at < soon:
            self._acted_on = stamp
            self._tick(now)

    def _take_clock(self, now: float) -> None:
        self.set_simulated_time(now)
        if self._ticked_at == -math.inf:  # the first pose is not late yet
            self._ticked_at = now - self._period
        self._watch()

    def _watch(self) -> None:
        """Keep ticking when the pose is late, very slow, or gone."""
        now = self._now()
        if self._horizons.covers(now):  # the base is braking along the path by itself
            return
        usual = max(min(self._gaps), self._period)
        if not 0 <= now - self._ticked_at < (0.6 * self._period if self._on_timer else 1.6 * usual):
            self._on_timer = True
            self._tick(now)

    def _tick(self, now: float) -> None:
        follower, self._ticked_at = self._follower, now
        self._horizons.resume(now)
        v, w = follower.command(now)
        busy, fault = follower.busy, follower.fault
        if busy:
            self._zeros_left = _ZEROS + 1
        if self._zeros_left:
            self._zeros_left -= 1
            self._command(now, v, w)
        stopped, self._stopped = self._stopped, False
        status = self._supervisor.status()
        self._state_topic.send(MotionState(now, self._estimate.pose, status, stopped))

        requested = fault.cause in _REQUESTED or fault is self._ordered
        self.report("braked", fault.text, WARN if requested else ERROR)
        if self._goal and not busy:
            failure = Result.STOPPED if requested else Result.FAULT
            self._end_goal(failure if fault else Result.ARRIVED, fault)
        elif self._goal and abs(now - self._fed_back_at) >= _FEEDBACK_PERIOD:
            self._fed_back_at = now
            remaining = max(self._end + follower.behind - now, 0.0) / self._supervisor.speed_scale
            feedback = FollowTrajectory.Feedback(remaining=remaining, speed=float(follower.speed))
            self._goal.publish_feedback(feedback)

    def _command(self, now: float, v: float, w: float) -> None:
        """A simulation looks at whoever has just subscribed, before it tells them to drive."""
        if self.simulated:
            listeners = self._commands.publisher.get_subscription_count()
            if listeners != self._listeners:
                self._listeners, self._joined_at = listeners, now
            if 0 <= now - self._joined_at < _DISCOVERY:
                self._look_for_real_base()
            if self.ended.done():
                v = w = 0.0
        self._horizons.send()
        self._commands.send(now, v, w)

    def _state_message(self, state: MotionState) -> msg.MotionState:
        return state_message(state, self._frame, self._follower.speed, self._follower.reference)

    def _begin(self, goal: Goal) -> None:
        now, message = self._now(), goal.request.trajectory
        if self.simulated and not self._follower.busy:
            self._look_for_real_base()
        try:
            trajectory = sent = self._read(message, now)
            if not self._follower.busy:
                trajectory = from_rest(sent, self.robot)
            if not self._follower.busy and (unheard := self._commands.why_unheard()):
                raise Refused(Fault(Cause.NOT_MOVING, unheard))
            self._supervisor.follow(trajectory, now)
        except (InputError, Refused) as error:
            self.report("refused", str(error), WARN)
            cause = error.fault.cause if isinstance(error, Refused) else Cause.BAD_TRAJECTORY
            goal.end(False, Result(outcome=Result.REFUSED, cause=int(cause), message=str(error)))
            return
        self.report("refused", "")
        if self._goal:
            self._end_goal(Result.REPLACED, NO_FAULT._replace(text="a newer trajectory took over"))
        self._goal, self._end, self._fed_back_at = goal, float(trajectory.t[-1]), now
        if trajectory is not sent:
            message = convert.trajectory_message(convert.header(now, self._frame), trajectory)
        self._profile_topic.publish(message)

    def _read(self, message: msg.Trajectory, now: float) -> Trajectory:
        if message.header.frame_id not in ("", self._frame):
            raise InputError(f"the trajectory is not in the frame {self._frame}")
        trajectory = convert.read_trajectory(message)
        if trajectory is None:
            raise InputError("the trajectory is empty")
        return trajectory if convert.seconds(message.header.stamp) else trajectory.starting_at(now)

    def _end_goal(self, outcome: int, fault: Fault) -> None:
        goal, self._goal = self._goal, None
        if goal:
            error = float(self._follower.worst_error)
            result = Result(
                outcome=outcome, cause=int(fault.cause), message=fault.text, worst_error=error
            )
            goal.end(outcome == Result.ARRIVED, result)

    def _cancel(self, request: FollowTrajectory.Goal) -> None:
        if self._goal and self._goal.request is request:
            self._follower.stop(Fault(Cause.CANCELLED, "the trajectory was cancelled"))

    def _serve_halt(self, request: Halt.Request, response: Halt.Response) -> Halt.Response:
        self._brake(convert.read_fault(request.reason))
        return response

    def _brake(self, reason: Fault) -> None:
        if not self._follower.fault:
            self._ordered = reason or Fault(Cause.CANCELLED, "halted")
            self._follower.stop(self._ordered)

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, response.message = True, "braking" if self._follower.busy else "at rest"
        self._stop_for(Fault(Cause.STOPPED, "the stop service was called"))
        return response

    def _stop_for(self, reason: Fault) -> None:
        self._supervisor.stop(self._now(), reason)
        self._stopped, self._zeros_left = True, _ZEROS
