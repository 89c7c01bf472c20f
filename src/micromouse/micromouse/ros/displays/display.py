"""Topics for RViz and other onlookers, which must not slow the robot down."""

import time
from collections.abc import Callable
from typing import Any

from micromouse.ros.node import LATCHED, RobotNode


class Display:
    """A latched topic whose message is costly: it is made at most once a `period`, when stale.

    Unless it is `essential`, it is made only while somebody subscribes.
    """

    def __init__(
        self, node: RobotNode, kind: type, topic: str, period: float, essential: bool = False
    ):
        self._publisher = node.create_publisher(kind, topic, LATCHED)
        self._period, self._essential = period, essential
        self._make: Callable[[], Any] | None = None
        self._due = 0.0
        node.add_periodic(self.flush_if_due)

    def show(self, make: Callable[[], Any]) -> None:
        self._make = make

    def flush(self) -> None:
        if self._make and (self._essential or self._publisher.get_subscription_count()):
            make, self._make = self._make, None
            self._publisher.publish(make())
            self._due = time.monotonic() + self._period

    def flush_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.flush()
