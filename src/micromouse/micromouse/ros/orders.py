"""Carrying out a race's orders with the other three nodes, without ever waiting for them."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from micromouse_msgs import srv
from micromouse_msgs.action import FollowTrajectory
from rclpy.action import ActionClient
from rclpy.action.client import ClientGoalHandle
from rclpy.task import Future

from micromouse.contest.pilot import PendingRequest
from micromouse.contest.race import Race
from micromouse.faults import NO_FAULT, Cause, Fault
from micromouse.pipeline.dispatcher import Dispatcher
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.legs import read_leg, request_message
from micromouse.ros.goals import LocalGoal
from micromouse.ros.node import WARN, RobotNode
from micromouse.trajectory.trajectory import Trajectory

_LATE = 0.25  # s, after which the planner is reported
_ANSWERS_KEPT = 4  # a planner that has died leaves its requests unanswered for good


class Orders(Dispatcher):
    def __init__(self, node: RobotNode, now: Callable[[], float], replied: Callable[[], None]):
        """`replied` is called after each answer from another node has been dealt with."""
        self._node, self._now, self._replied = node, now, replied
        self.frame = node.frame("map", "map")
        self._planner = node.create_client(srv.PlanLeg, "planner/leg")
        self._mapper = node.create_client(srv.Doubt, "mapper/doubt")
        self._motion = ActionClient(node, FollowTrajectory, "motion/follow")
        self._brake = node.create_client(srv.Halt, "motion/halt")
        # Both are None unless motion is in this process.
        self._follow_here, self._halt_here = (
            node.topics.calls.get(node.resolve_topic_name(f"motion/{name}"))
            for name in ("follow", "halt")
        )
        self._requests: deque[Future] = deque()
        self._awaited: dict[Future, tuple[str, float]] = {}  # from whom, and since when
        self._goals: dict[bytes, ClientGoalHandle] = {}
        self._halts, self._halted_for = 0, NO_FAULT

    def absent(self) -> list[str]:
        present = {
            "mapper": self._mapper.service_is_ready(),
            "planner": self._planner.service_is_ready(),
            "motion": self._motion.server_is_ready(),
        }
        return [name for name, there in present.items() if not there]

    def awaited(self, timeout: float) -> list[str]:
        """The nodes that owe an answer, leaving out those that have for `timeout` real seconds."""
        if not self._awaited:
            return []
        oldest, absent = time.monotonic() - timeout, self.absent()
        return [
            name for name, since in self._awaited.values() if since > oldest and name not in absent
        ]

    def now(self) -> float:
        return self._now()

    def plan(self, race: Race, pending: PendingRequest) -> None:
        def take(response: srv.PlanLeg.Response) -> None:
            is_late = self._now() - pending.sent_at > _LATE
            self._node.report("planner", "answers late" if is_late else "", WARN)
            self.answered(race, pending, read_leg(response))

        if not self._planner.service_is_ready():
            self._node.report("planner", "is absent: the robot waits for it", WARN)
            return
        if self._requests and not self._requests[-1].done() and pending.joins is None:
            self._node.report("planner", "does not answer: the robot waits for it", WARN)
        if len(self._requests) == _ANSWERS_KEPT:
            self._planner.remove_pending_request(self._requests.popleft())
        self._requests.append(self._planner.call_async(request_message(pending.request)))
        self._expect("planner", self._requests[-1], take)

    def drive(self, race: Race, trajectory: Trajectory) -> None:
        halts = self._halts

        def accepted(handle: ClientGoalHandle) -> None:
            if halts != self._halts:  # a halt was ordered while the goal was on its way
                self._stop([handle])
            elif handle.accepted:
                key = bytes(handle.goal_id.uuid)
                self._goals[key] = handle
                handle.get_result_async().add_done_callback(
                    lambda end: ended(key, end.result().result)
                )

        def ended(key: bytes, result: FollowTrajectory.Result) -> None:
            if self._goals.pop(key, None) is not None:
                self._heed(race, result)

        # A stamp of zero would mean "when it arrives", and these times are meant as they are.
        header = convert.header(max(self._now(), 1e-9), self.frame)
        goal = FollowTrajectory.Goal(trajectory=convert.trajectory_message(header, trajectory))
        if not self._follow_here:
            self._expect("motion", self._motion.send_goal_async(goal), accepted)
            return
        self._follow_here(local := LocalGoal(goal))
        if local.result is not None:
            self._heed(race, local.result)

    def halt(self, reason: Fault) -> None:
        self._halts, self._halted_for = self._halts + 1, reason
        goals, self._goals = self._goals, {}
        if self._halt_here:
            self._halt_here(reason)
        elif goals:
            self._stop(goals.values())

    def doubt(self, level: int) -> None:
        self._expect("mapper", self._mapper.call_async(srv.Doubt.Request(level=level)))

    def _expect(self, name: str, future: Future, take: Callable[[Any], None] | None = None) -> None:
        def done(_: Future) -> None:
            self._awaited.pop(future, None)
            if take:
                take(future.result())
            self._replied()

        # Only the newest is waited for, or one that is lost would be remembered for ever.
        self._awaited = {old: owed for old, owed in self._awaited.items() if owed[0] != name}
        self._awaited[future] = name, time.monotonic()
        future.add_done_callback(done)

    def _heed(self, race: Race, result: FollowTrajectory.Result) -> None:
        if result.outcome == result.REFUSED:
            self.refused(race, Fault(Cause(result.cause), result.message))

    def _stop(self, goals: Iterable[ClientGoalHandle]) -> None:
        """A cancellation cannot carry the reason, but it is all that a user's own motion has."""
        if self._brake.service_is_ready():
            request = srv.Halt.Request(reason=convert.fault_message(self._halted_for))
            self._expect("motion", self._brake.call_async(request))
        else:
            for goal in goals:
                self._expect("motion", goal.cancel_goal_async())
