"""Action goals that are begun and ended by ordinary callbacks, none of which waits."""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle
from rclpy.task import Future

from micromouse.ros.node import RobotNode


class Goal:
    def __init__(self, handle: ServerGoalHandle):
        self.request = handle.request
        self._handle, self._ended = handle, Future()
        handle.execute(self._execute)

    def publish_feedback(self, feedback: Any) -> None:
        if not self._handle.is_cancel_requested:  # Lyrical would drop it, and warn each time
            self._handle.publish_feedback(feedback)

    def end(self, succeeded: bool, result: Any) -> None:
        self._ended.set_result((succeeded, result))

    async def _execute(self, handle: ServerGoalHandle) -> Any:
        succeeded, result = await self._ended
        if handle.is_cancel_requested:
            handle.canceled()
        elif succeeded:
            handle.succeed()
        else:
            handle.abort()
        return result


class LocalGoal:
    """A goal that a node hands to another in its process, which spares some ten messages."""

    def __init__(self, request: Any):
        self.request, self.result = request, None

    def publish_feedback(self, feedback: Any) -> None:
        pass

    def end(self, succeeded: bool, result: Any) -> None:
        self.result = result


def serve_goals(
    node: RobotNode,
    kind: Any,
    name: str,
    begin: Callable[[Goal], None],
    cancel: Callable[[Any], None] = lambda request: None,
) -> None:
    """Accept every goal: a rejection could not say why, so `begin` ends a bad goal at once."""

    def cancelled(handle: ServerGoalHandle) -> CancelResponse:
        cancel(handle.request)
        return CancelResponse.ACCEPT

    node.topics.calls[node.resolve_topic_name(name)] = begin
    ActionServer(
        node,
        kind,
        name,
        execute_callback=lambda _: kind.Result(),  # required, though each goal brings its own
        handle_accepted_callback=lambda handle: begin(Goal(handle)),
        cancel_callback=cancelled,
        result_timeout=10,  # every change of state republishes all the goals that are kept
    )
