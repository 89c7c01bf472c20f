"""Holding a simulator's clock until the stack has dealt with each tick.

A tick passes from node to node: readings to the mapper, its `pose` to motion, `motion/state` to
the race, which may consult the planner, and `race/step` back to the simulator. A slow machine then
gives the result of a fast one. A node that dies is given up on, so faults still play out.
"""

import math
import time
from collections.abc import Callable
from functools import partial

from micromouse_msgs.msg import MotionState
from rclpy.qos import QoSProfile
from std_msgs.msg import Header

from micromouse.ros.conversions import packed
from micromouse.ros.node import LATCHED, WARN, RobotNode

# Motion notices that the pose is missing only on the second tick without it, so one miss is no
# sign that it has died.
_MISSES = 2
_LOOKS = 5  # the fewest that must find no news, before a node has missed its tick
# A reading is lost if it is sent before its subscriber has learnt of its publisher, which no
# publisher can tell, and the race would then differ from that of the same seed.
_DISCOVERY = 0.3  # real seconds
# Deep, so that a step cannot take the place of a repeated one, and so overtake its tick's command.
_STEPS = QoSProfile(depth=100, durability=LATCHED.durability)


class LockStep:
    def __init__(self, node: RobotNode, wake: Callable[[], None], timeout: float):
        """`wake` is called whenever a node reports. `timeout` is in real seconds."""
        self._node, self._wake, self._timeout = node, wake, timeout
        self._tick, self._ready_at = 0.0, math.inf
        self._waited = self._looked_at = 0.0  # real seconds without news, until the last look
        self._topics: dict[str, str] = {}
        self._reached: dict[str, float] = {}
        self._misses: dict[str, int] = {}
        self._await("race", Header, "race/step", _STEPS, -1.0)  # it reports 0 when all are ready

    def awaited(self) -> list[str]:
        return [
            name
            for name, reached in self._reached.items()
            if reached < self._tick - 1e-6 and self._misses[name] < _MISSES
        ]

    def may_step(self) -> bool:
        if not self._tick:
            return self._all_ready()
        awaited, now = self.awaited(), time.monotonic()
        # If this thread was itself held up, news may be waiting in its queue.
        self._waited += min(now - self._looked_at, self._timeout / _LOOKS)
        self._looked_at = now
        if self._waited > 0.1:  # long enough to look whether they have exited
            topics = [self._topics[name] for name in awaited]
            return self._waited > self._timeout or not any(map(self._node.count_publishers, topics))
        return not awaited

    def stepped(self, tick: float) -> None:
        """Call this before publishing the readings of a new tick."""
        for name in self.awaited():
            self._misses[name] += 1
            if self._misses[name] == _MISSES:
                self._node.report(name, "is silent, so the clock runs on without it", WARN)
            if "motion" not in self._reached:  # until now, the race has answered for it
                self._await("motion", MotionState, "motion/state", 10, tick)
        if tick < self._tick:  # the clock was set back
            self._reached = dict.fromkeys(self._reached, -1.0)
        self._tick, self._waited, self._looked_at = tick, 0.0, time.monotonic()

    def _all_ready(self) -> bool:
        """Warming up takes as long as it takes."""
        node = self._node
        found = (node.count_publishers(node.resolve_topic_name(t)) for t in ("pose", "cmd_vel"))
        if self.awaited() or not all(found):
            return False
        self._ready_at = min(self._ready_at, time.monotonic() + _DISCOVERY)
        return time.monotonic() >= self._ready_at

    def _await(self, name: str, kind: type, topic: str, qos: QoSProfile | int, at: float) -> None:
        heard = partial(self._heard, name)
        self._topics[name] = self._node.create_subscription(
            kind, topic, heard, qos, raw=True
        ).topic_name
        self._reached[name], self._misses[name] = at, 0

    def _heard(self, name: str, data: bytes) -> None:
        self._reached[name], self._misses[name] = packed.read_stamp(data), 0
        # The race repeats itself while the planner thinks.
        self._waited, self._looked_at = 0.0, time.monotonic()
        self._node.report(name, "")
        self._wake()
