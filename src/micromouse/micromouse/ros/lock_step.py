"""Holding a simulator's clock until the stack has dealt with each tick.

A tick passes from node to node: readings to the mapper, its `pose` to motion, `motion/state` to
the race, which may consult the planner, and `race/step` back to the simulator. A slow machine then
gives the result of a fast one. A node that dies is given up on, so faults still play out.
"""

import time
from collections.abc import Callable
from functools import partial

from micromouse_msgs.msg import MotionState
from std_msgs.msg import Header

from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED, WARN, RobotNode

# Motion notices that the pose is missing only on the second tick without it, so one miss is no
# sign that it has died.
_MISSES = 2


class LockStep:
    def __init__(self, node: RobotNode, wake: Callable[[], None], timeout: float):
        """`wake` is called whenever a node reports. `timeout` is in real seconds."""
        self._node, self._wake, self._timeout = node, wake, timeout
        self._tick, self._since = 0.0, 0.0
        self._reached = {"motion": 0.0, "race": -1.0}  # the race reports 0 when all are ready
        self._misses = dict.fromkeys(self._reached, 0)
        motion = partial(self._heard, "motion")
        subscribe = node.create_subscription
        self._reports = {
            "motion": subscribe(MotionState, "motion/state", lambda m: motion(m.header), 10),
            "race": subscribe(Header, "race/step", partial(self._heard, "race"), LATCHED),
        }

    @property
    def deserted(self) -> bool:
        """Every node has been given up on, so nothing will call `wake`."""
        return min(self._misses.values()) >= _MISSES

    def awaited(self) -> list[str]:
        return [
            name
            for name, reached in self._reached.items()
            if reached < self._tick - 1e-6 and self._misses[name] < _MISSES
        ]

    def may_step(self) -> bool:
        if not self._tick:  # warming up takes as long as it takes
            return not self.awaited() and self._node.count_subscribers("odom") >= 2
        awaited, waited = self.awaited(), time.monotonic() - self._since
        if waited > 0.1:  # long enough to look whether they have exited
            topics = [self._reports[name].topic_name for name in awaited]
            return waited > self._timeout or not any(map(self._node.count_publishers, topics))
        return not awaited

    def stepped(self, tick: float) -> None:
        """Call this before publishing the readings of a new tick."""
        for name in self.awaited():
            self._misses[name] += 1
            if self._misses[name] == _MISSES:
                self._node.report(name, "is silent, so the clock runs on without it", WARN)
        if tick < self._tick:  # the clock was set back
            self._reached = dict.fromkeys(self._reached, -1.0)
        self._tick, self._since = tick, time.monotonic()

    def _heard(self, name: str, header: Header) -> None:
        self._reached[name], self._misses[name] = convert.seconds(header.stamp), 0
        self._since = time.monotonic()  # the race repeats itself while the planner thinks
        self._node.report(name, "")
        self._wake()
