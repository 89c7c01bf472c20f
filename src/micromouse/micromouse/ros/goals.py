"""An action server whose goals are begun and ended by ordinary callbacks.

rclpy expects a goal to last as long as one call. A coroutine that awaits the goal's end would do,
but the executor then polls it after every message, which doubles the cost of a control tick.
"""

from collections.abc import Callable
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.action.server import ServerGoalHandle

from micromouse.ros.node import RobotNode


class Goal:
    def __init__(self, server: ActionServer, handle: ServerGoalHandle):
        self.request = handle.request
        self._server, self._handle = server, handle
        handle.execute()

    def publish_feedback(self, feedback: Any) -> None:
        if not self._handle.is_cancel_requested:  # Lyrical would drop it, and warn each time
            self._handle.publish_feedback(feedback)

    def end(self, succeeded: bool, result: Any) -> None:
        def conclude(handle: ServerGoalHandle) -> Any:
            if handle.is_cancel_requested:
                handle.canceled()
            elif succeeded:
                handle.succeed()
            else:
                handle.abort()
            return result

        self._server.notify_execute(self._handle, conclude)


class GoalServer(ActionServer):
    """Accepts every goal: a rejection could not say why, so `begin` ends a bad goal at once."""

    def __init__(
        self,
        node: RobotNode,
        kind: Any,
        name: str,
        begin: Callable[[Goal], None],
        cancel: Callable[[Any], None],
    ):
        """`cancel` is given the goal's request."""

        def cancelled(handle: ServerGoalHandle) -> CancelResponse:
            cancel(handle.request)
            return CancelResponse.ACCEPT

        super().__init__(
            node,
            kind,
            name,
            execute_callback=lambda _: kind.Result(),  # required, and never called
            handle_accepted_callback=lambda handle: begin(Goal(self, handle)),
            cancel_callback=cancelled,
            result_timeout=10,  # every change of state republishes all the goals that are kept
        )

    def notify_execute(self, handle: ServerGoalHandle, conclude: Callable | None) -> None:
        if conclude:
            super().notify_execute(handle, conclude)
