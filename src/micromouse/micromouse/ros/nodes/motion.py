"""The `motion` node: follows trajectories, and brings the robot to rest whatever happens.

Takes `pose`, `odom`, `hazard` and the action `motion/follow`. Gives `cmd_vel`, `motion/state` each
control tick, `motion/profile` (latched) and the service `motion/stop`.
"""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, TwistStamped
from micromouse_msgs import msg
from micromouse_msgs.action import FollowTrajectory
from nav_msgs.msg import Odometry
from std_msgs.msg import String
from std_srvs.srv import Trigger

from micromouse.control.follower import Follower, Refused
from micromouse.errors import InputError
from micromouse.ros.conversions import convert
from micromouse.ros.drive_topics import command_type, watch_command_type
from micromouse.ros.goals import Goal, GoalServer
from micromouse.ros.node import ERROR, LATCHED, SENSOR, WARN, RobotNode
from micromouse.trajectory.trajectory import Trajectory

Result = FollowTrajectory.Result
_ZEROS = 10  # commands sent on coming to rest; then cmd_vel is left free for a joystick
_HOLD = 0.3  # s after a stop in which trajectories that were already on their way are refused
_FEEDBACK_PERIOD = 0.2  # s


class MotionNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("motion", **options)
        self._warm_up()
        self._follower = Follower(self.robot)
        self._period = 1 / self.robot.control_rate
        self._state = msg.MotionState(x=math.nan, y=math.nan, yaw=math.nan)
        self._state.header.frame_id = self.frame("map", "map")
        self._goal: Goal | None = None
        self._end = self._fed_back_at = self._ticked_at = self._stopped_at = -math.inf
        self._halted = False  # the goal is ending because somebody asked, and not by a fault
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
        self.create_subscription(String, "hazard", self._hazard, LATCHED)
        self.create_subscription(PoseStamped, "pose", self._pose, SENSOR)
        self.create_service(Trigger, "motion/stop", self._stop)
        GoalServer(self, FollowTrajectory, "motion/follow", self._begin, self._cancel)
        self.create_timer(self._period, self._watchdog)

    def figures(self) -> dict[str, object]:
        error = f"{self._follower.worst_error:.4f}"
        return {"driving": self._follower.busy, "worst error (m)": error}

    def begin_closing(self) -> None:
        self._halt("shutting down")

    def settled(self) -> bool:
        return not self._follower.busy or not self.count_publishers(self._odom.topic_name)

    def close(self) -> None:
        self._send(self._now(), 0.0, 0.0)
        self.flush(self._command_topic)

    def _warm_up(self) -> None:
        spare = Follower(self.robot)
        spare.observe_pose(0.0, 0.0, 0.0, 0.0)
        spare.observe_odometry(0.0, 0.0, 0.0)
        spare.follow(Trajectory(np.array([[0.0] * 6, [1.0] + [0.0] * 5])), 0.0)
        spare.command(0.0)

    def _now(self) -> float:
        """A simulator's /clock may arrive just after the readings of the same tick."""
        now = self.now()
        return self._ticked_at if 0 < self._ticked_at - now < 10 * self._period else now

    def _odometry(self, message: Odometry) -> None:
        v, w = message.twist.twist.linear.x, message.twist.twist.angular.z
        self._follower.observe_odometry(convert.seconds(message.header.stamp), v, w)
        self._state.speed = v

    def _hazard(self, message: String) -> None:
        self._state.hazard = message.data
        if message.data:
            self._follower.stop(message.data)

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
        state.busy, state.fault = follower.busy, follower.fault
        self._state_topic.publish(state)
        state.stopped = False

        self.report("braked", follower.fault, WARN if self._halted else ERROR)
        if self._goal and not follower.busy:
            failure = Result.STOPPED if self._halted else Result.FAULT
            self._end_goal(failure if follower.fault else Result.ARRIVED, follower.fault)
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
            trajectory = self._admit(message, now)
            self._follower.follow(trajectory, now)
        except (InputError, Refused) as error:
            self.report("refused", str(error), WARN)
            goal.end(False, Result(outcome=Result.REFUSED, message=str(error)))
            return
        self.report("refused", "")
        if self._goal:
            self._end_goal(Result.REPLACED, "a newer trajectory took over")
        self._goal, self._end, self._halted = goal, float(trajectory.t[-1]), False
        self._fed_back_at = now
        self._profile_topic.publish(message)

    def _admit(self, message: msg.Trajectory, now: float) -> Trajectory:
        if self.closing or 0 <= now - self._stopped_at < _HOLD:
            raise Refused("the robot has just been told to stop")
        if self._state.hazard:
            raise Refused(self._state.hazard)
        if message.header.frame_id not in ("", self._state.header.frame_id):
            raise Refused(f"the trajectory is not in the frame {self._state.header.frame_id}")
        trajectory = convert.read_trajectory(message)
        if trajectory is None:
            raise Refused("the trajectory is empty")
        return trajectory if convert.seconds(message.header.stamp) else trajectory.starting_at(now)

    def _end_goal(self, outcome: int, message: str) -> None:
        goal, self._goal = self._goal, None
        if goal:
            error = float(self._follower.worst_error)
            result = Result(outcome=outcome, message=message, worst_error=error)
            goal.end(outcome == Result.ARRIVED, result)

    def _cancel(self, request: FollowTrajectory.Goal) -> None:
        if self._goal and self._goal.request is request:
            self._brake("the trajectory was cancelled")

    def _stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        response.success, response.message = True, "braking" if self._follower.busy else "at rest"
        self._halt("the stop service was called")
        return response

    def _halt(self, reason: str) -> None:
        self._brake(reason)
        self._state.stopped, self._stopped_at, self._zeros_left = True, self._now(), _ZEROS

    def _brake(self, reason: str) -> None:
        self._halted = self._halted or not self._follower.fault
        self._follower.stop(reason)
