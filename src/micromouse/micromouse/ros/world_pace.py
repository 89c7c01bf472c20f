"""Making Gazebo wait for a stack that cannot keep up with it.

Left alone Gazebo runs on, and a robot that is steered by old readings weaves into a wall. So once
the stack has fallen behind, the world is stepped a tick at a time whenever the robot drives.
"""

import math
import time

from geometry_msgs.msg import PoseStamped
from ros_gz_interfaces.msg import WorldControl
from ros_gz_interfaces.srv import ControlWorld

from micromouse import jit
from micromouse.ros.conversions import packed
from micromouse.ros.lock_step import LockStep
from micromouse.ros.node import NEWEST, WARN, RobotNode
from micromouse.sim.gazebo.model import physics_step
from micromouse.sim.gazebo.world import CONTROL_SERVICE

_MOST_LAG = 3.5  # ticks from Gazebo's clock back to the newest pose; two are usual
_REST = 1.0  # s at rest, after which the world runs freely and its pause button works again
_PATIENCE = 5.0  # real seconds to wait for a silent node, or for a step that was asked for


class WorldPace:
    def __init__(self, node: RobotNode, lock_step: bool):
        """With `lock_step`, the stack is taken to be too slow from the outset."""
        self._node, self._tick = node, 1 / node.robot.control_rate
        self._steps = round(self._tick / physics_step(node.robot))
        self._too_slow = lock_step or not jit.numba
        self._stepping = False
        self._asked_at: float | None = None  # in real time, for the step that is under way
        self._ticks_owed = 0  # until the world is known to run freely again
        self._posed_at = self._driven_at = -math.inf
        self._control = node.create_client(ControlWorld, CONTROL_SERVICE)
        self._stack = LockStep(node, self._advance, _PATIENCE)
        node.listen(PoseStamped, "pose", self._take_pose, NEWEST, packed.read_stamp)
        node.add_periodic(self._advance)

    def ticked(self, now: float, driving: bool) -> None:
        """Call this before publishing the odometry of each tick."""
        if driving:
            self._driven_at = now
        if not self._stepping:
            self._ticks_owed = max(self._ticks_owed - 1, 0)
            if driving and self._control.service_is_ready() and self._is_behind(now):
                self._stepping = True
                self._step()
        elif not 0 <= now - self._driven_at < _REST:
            self._stepping, self._ticks_owed = False, 3
            self._advance()
        elif self._asked_at is not None:
            self._asked_at = None
            self._stack.stepped(now)

    def _take_pose(self, stamp: float) -> None:
        self._posed_at = stamp

    def _is_behind(self, now: float) -> bool:
        lag = max(now, self._node.now()) - self._posed_at
        self._too_slow |= _MOST_LAG * self._tick < lag < math.inf
        if self._too_slow:
            self._node.report("pace", "Gazebo waits for the nodes while the robot drives", WARN)
        return self._too_slow

    def _advance(self) -> None:
        if not self._stepping:
            if self._ticks_owed:  # a step that was still under way ends by pausing again
                self._ask(WorldControl(pause=False))
        elif self._asked_at is None:
            if self._stack.may_step():
                self._step()
        elif time.monotonic() > self._asked_at + _PATIENCE:
            self._step()

    def _step(self) -> None:
        self._asked_at = time.monotonic()
        self._ask(WorldControl(pause=True, multi_step=self._steps))

    def _ask(self, control: WorldControl) -> None:
        # The tick's odometry is the answer that counts.
        self._control.remove_pending_request(
            self._control.call_async(ControlWorld.Request(world_control=control))
        )
