"""The `motion` node: follows trajectories, and brings the robot to rest whatever happens.

Takes `pose`, `odom`, `mapper/hazard` and the action `motion/follow`. Gives `cmd_vel`,
`motion/state` each control tick, `motion/profile` (latched) and the service `motion/stop`.
"""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from micromouse_msgs import msg
from micromouse_msgs.action import FollowTrajectory
from nav_msgs.msg import Odometry
from std_srvs.srv import Trigger

from micromouse.control.follower import Follower, Refused
from micromouse.control.supervisor import Supervisor
from micromouse.errors import InputError
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.ros.conversions import convert
from micromouse.ros.drive_topics import command_type, watch_command_type
from micromouse.ros.goals import Goal, GoalServer
from micromouse.ros.node import ERROR, LATCHED, SENSOR, WARN, RobotNode
from micromouse.trajectory.trajectory import Trajectory

Result = FollowTrajectory.Result
_ZEROS = 10  # commands sent on coming to rest; then cmd_vel is left free for a joystick
_FEEDBACK_PERIOD = 0.2  # s
_REQUESTED = (Cause.CANCELLED, Cause.STOPPED, Cause.SHUTTING_DOWN)  # stops that are no error


class MotionNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("motion", **options)
        self._warm_up()
        self._supervisor = Supervisor(self.robot)
        self._follower = self._supervisor.follower
        self._period = 1 / self.robot.control_rate
        self._state = msg.MotionState(x=math.nan, y=math.nan, yaw=math.nan)
        self._state.header.frame_id = self.frame("map", "map")
        self._goal: Goal | None = None
        self._end = self._fed_back_at = self._ticked_at = -math.inf
        self._on_timer = False
        self._zeros_left = 0

        kind = command_type(self)
        self._command = TwistStamped(header=convert.header(0.0, self.frame("base", "base_link")))
        self._outgoing = self._command if kind is TwistStamped else self._command.twist
        self._command_topic = self.create_publisher(kind, "cmd_vel", 10)
        watch_command_type(self, self._command_topic.topic_name, kind)
        self._state_topic = self.create_publisher(msg.MotionState, "motion/state", 100)
        self._profile_topic = self.create_publisher(msg.Trajectory, "motion/profile", LATCHED)
        self._odom = self.create_subscription(Odometry, "odom", self._odometry, SENSOR)
        self.create_subscription(msg.Fault, "mapper/hazard", self._hazard, LATCHED)
        self.create_subscription(PoseStamped, "pose", self._pose, SENSOR)
        self.create_service(Trigger, "motion/stop", self._stop)
        GoalServer(self, FollowTrajectory, "motion/follow", self._begin, self._cancel)
        self.create_timer(self._period, self._watchdog)

    def figures(self) -> dict[str, object]:
        error = f"{self._follower.worst_error:.4f}"
        return {"driving": self._follower.busy, "worst error (m)": error}

    def begin_closing(self) -> None:
        self._halt(Fault(Cause.SHUTTING_DOWN, "shutting down"))

    def settled(self) -> bool:
        return not self._follower.busy or not self.count_publishers(self._odom.topic_name)

    def close(self) -> None:
        self._send(self._now(), 0.0, 0.0)
        self.flush(self._command_topic)

    def _warm_up(self) -> None:
        spare = Follower(self.robot)
        spare.observe_pose(0.0, 0.0, 0.0, 0.0)
        spare.observe_odometry(0.0, 0.0, 0.0, 0.0)
        spare.follow(Trajectory(np.array([[0.0] * 6, [1.0] + [0.0] * 5])), 0.0)
        spare.command(0.0)

    def _now(self) -> float:
        """A simulator's /clock may arrive just after the readings of the same tick."""
        now = self.now()
        return self._ticked_at if 0 < self._ticked_at - now < 10 * self._period else now

    def _odometry(self, message: Odometry) -> None:
        stamp = convert.seconds(message.header.stamp)
        self._follower.observe_odometry(stamp, *convert.read_pose(message.pose.pose))
        self._state.speed = float(self._follower.speed)

    def _hazard(self, message: msg.Fault) -> None:
        self._state.hazard_cause, self._state.hazard = message.cause, message.text
        self._supervisor.observe_hazard(Fault(Cause(message.cause), message.text))

    def _pose(self, message: PoseStamped) -> None:
        """A fresh pose sets off the tick, so that no time passes between sensing and acting."""
        stamp, state = convert.seconds(message.header.stamp), self._state
        state.x, state.y, state.yaw = pose = convert.read_pose(message.pose)
        self._follower.observe_pose(stamp, *pose)
        self._on_timer = False
        now = self.now()
        if stamp > now and self.get_clock().ros_time_is_active:
            now = stamp
        if not 0 <= now - self._ticked_at < 0.6 * self._period:
            self._tick(now)

    def _watchdog(self) -> None:
        """Keep ticking when the pose is late, slower than the control rate, or gone."""
        now = self._now()
        if not 0 <= now - self._ticked_at < (0.6 if self._on_timer else 1.6) * self._period:
            self._on_timer = True
            self._tick(now)

    def _tick(self, now: float) -> None:
        follower, state = self._follower, self._state
        self._ticked_at = now
        v, w = follower.command(now)
        if follower.busy:
            self._zeros_left = _ZEROS + 1
        if self._zeros_left:
            self._zeros_left -= 1
            self._send(now, v, w)
        state.header.stamp, state.worst_error = convert.stamp(now), float(follower.worst_error)
        fault = follower.fault
        state.busy, state.fault_cause, state.fault = follower.busy, int(fault.cause), fault.text
        self._state_topic.publish(state)
        state.stopped = False

        requested = fault.cause in _REQUESTED
        self.report("braked", fault.text, WARN if requested else ERROR)
        if self._goal and not follower.busy:
            failure = Result.STOPPED if requested else Result.FAULT
            self._end_goal(failure if fault else Result.ARRIVED, fault)
        elif self._goal and abs(now - self._fed_back_at) >= _FEEDBACK_PERIOD:
            self._fed_back_at = now
            feedback = FollowTrajectory.Feedback(
                remaining=max(self._end - now, 0.0), speed=state.speed
            )
            self._goal.publish_feedback(feedback)

    def _send(self, now: float, v: float, w: float) -> None:
        command = self._command
        command.header.stamp = convert.stamp(now)
        command.twist.linear.x, command.twist.angular.z = float(v), float(w)
        self._command_topic.publish(self._outgoing)

    def _begin(self, goal: Goal) -> None:
        now, message = self._now(), goal.request.trajectory
        try:
            trajectory = self._read(message, now)
            self._supervisor.follow(trajectory, now)
        except (InputError, Refused) as error:
            self.report("refused", str(error), WARN)
            cause = error.fault.cause if isinstance(error, Refused) else Cause.BAD_TRAJECTORY
            goal.end(False, Result(outcome=Result.REFUSED, cause=int(cause), message=str(error)))
            return
        self.report("refused", "")
        if self._goal:
            self._end_goal(Result.REPLACED, NO_FAULT._replace(text="a newer trajectory took over"))
        self._goal, self._end = goal, float(trajectory.t[-1])
        self._fed_back_at = now
        self._profile_topic.publish(message)

    def _read(self, message: msg.Trajectory, now: float) -> Trajectory:
        if message.header.frame_id not in ("", self._state.header.frame_id):
            raise InputError(f"the trajectory is not in the frame {self._state.header.frame_id}")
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

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, response.message = True, "braking" if self._follower.busy else "at rest"
        self._halt(Fault(Cause.STOPPED, "the stop service was called"))
        return response

    def _halt(self, reason: Fault) -> None:
        self._supervisor.stop(self._now(), reason)
        self._state.stopped, self._zeros_left = True, _ZEROS
