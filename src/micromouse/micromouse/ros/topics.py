"""Topics that carry a message every control tick, where each message saved counts.

Nodes on one executor share a `Topics`. A message from outside is then taken once for all of them,
and one from among them is handed over by a call, as in rclcpp's intra-process communication.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

Callback = Callable[[Any], None]


class Outlet:
    """A publisher that makes a message only if some other process may want it."""

    def __init__(
        self, node: Node, kind: type, topic: str, qos: QoSProfile | int, write: Callable | None
    ):
        self.publisher = node.create_publisher(kind, topic, qos)
        self.listeners: list[Callback] = []
        self.latched: Any = None  #: the last value, if the topic keeps it for latecomers
        self._latches = getattr(qos, "durability", None) == DurabilityPolicy.TRANSIENT_LOCAL
        self._write = write

    def send(self, value: Any) -> None:
        if self._latches:
            self.latched = value
        if self._latches or self.publisher.get_subscription_count():
            self.publisher.publish(self._write(value) if self._write else value)
        for listener in self.listeners:
            listener(value)


class Topics:
    def __init__(self, deferred: bool = False) -> None:
        """If `deferred`, nothing from outside is listened to until `subscribe`."""
        self._outlets: dict[str, Outlet] = {}
        self._listeners: dict[str, list[Callback]] = {}
        self._deferred: list[Callable[[], object]] | None = [] if deferred else None
        self.calls: dict[str, Callback] = {}  #: services and actions that a call can reach

    def outlet(
        self,
        node: Node,
        kind: type,
        topic: str,
        qos: QoSProfile | int,
        write: Callable[[Any], Any] | None = None,
    ) -> Outlet:
        """Its values are messages, or what `write` makes messages of and `read` gives back.

        Round them as a message would, so that a race is the same in one process as in several.
        Make the outlet before its listeners.
        """
        outlet = Outlet(node, kind, topic, qos, write)
        self._outlets[outlet.publisher.topic_name] = outlet
        return outlet

    def listen(
        self,
        node: Node,
        kind: type,
        topic: str,
        callback: Callback,
        qos: QoSProfile | int,
        read: Callable[[Any], Any] | None = None,
        raw: bool = True,
    ) -> None:
        """`callback` gets each message, or what `read` makes of it or, if `raw`, of its bytes.

        The last to listen hears first. Nodes are made in the order in which a tick passes through
        them, so each has heard of the clock or the wheels by the time that the tick reaches it.
        """
        name = node.resolve_topic_name(topic)
        if outlet := self._outlets.get(name):
            outlet.listeners.insert(0, callback)
            if outlet.latched is not None:
                callback(outlet.latched)
        elif name in self._listeners:
            self._listeners[name].insert(0, callback)
        else:
            listeners = self._listeners[name] = [callback]

            def take(message: Any) -> None:
                value = read(message) if read else message
                for listener in listeners:
                    listener(value)

            raw = raw and read is not None
            subscribe = partial(node.create_subscription, kind, topic, take, qos, raw=raw)
            if self._deferred is None:
                subscribe()
            else:
                self._deferred.append(subscribe)

    def subscribe(self) -> None:
        """Call it just before spinning, so that no readings pile up while the nodes are made.

        The executor would hand them over one whole topic after another, so that the sensors
        seemed to be on a clock ahead of the odometry's.
        """
        waiting, self._deferred = self._deferred or [], None
        for subscribe in waiting:
            subscribe()


class Throttle:
    """Picks out the ticks, about `rate` a second, for what need not be sent on every one."""

    def __init__(self, rate: float) -> None:
        self._period, self._last = 0.999 / rate, float("inf")

    def is_due(self, time: float) -> bool:
        if 0 <= time - self._last < self._period:
            return False
        self._last = time
        return True
