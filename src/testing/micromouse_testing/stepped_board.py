"""The firmware emulator on a pseudo-terminal, giving /clock and holding it for the nodes.

A slow machine then gives the result of a fast one, and times are the robot's own.
"""

import os
import select
import threading
import time

from nav_msgs.msg import Odometry
from rcl_interfaces.srv import GetParameters
from rosgraph_msgs.msg import Clock
from std_msgs.msg import Header

from micromouse.hardware.emulator import Emulator, model_of
from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED

_PATIENCE = 30.0  # real seconds before a tick that nobody finished is given up


class SteppedBoard:
    def __init__(self, ros, maze, robot, conditions="standard", seed=0):
        self.firmware = model_of(maze, robot, conditions, seed)
        self.simulator = self.firmware.simulator
        self.emulator = Emulator(self.firmware, ros.folder / "port")
        self.port = str(self.emulator.port)
        self.lock = threading.RLock()
        self.now = 0.0
        self._streams = robot.board.runs_sketch
        self._period = 1 / robot.control_rate if self._streams else robot.board.frame
        self.awaited = set()  #: "odom" and "race/step", to hold each tick until they have come
        self.reached = {"odom": -1.0, "race/step": -1.0}
        self.each_tick = lambda: None
        self.targets = []  #: the board's wheel speeds or powers at each tick, with its time
        self._stepped_at = 0.0
        self._clock = ros.node.create_publisher(Clock, "/clock", 10)
        ros.node.create_subscription(Odometry, "odom", lambda m: self._heard("odom", m.header), 100)
        ros.node.create_subscription(
            Header, "race/step", lambda m: self._heard("race/step", m), LATCHED
        )
        self._ping = ros.node.create_client(GetParameters, "base/get_parameters")
        self._pong = None
        ros.node.create_timer(0.03, self._nudge)
        self._closing = threading.Event()
        self._server = threading.Thread(target=self._serve, daemon=True)
        self._server.start()

    def close(self):
        self._closing.set()
        self._server.join()
        self.emulator.unplug()

    def _serve(self):
        while not self._closing.is_set():
            with self.lock:
                self._advance(self.firmware.time)
                while due := self.firmware.busy_until:
                    self._advance(due)
            try:
                self.emulator.wait(0.02)
            except OSError:  # unplugged just then
                continue

    def _advance(self, now):
        self.emulator.serve(now)
        self.firmware.awake_at = 0.0  # a bootloader would only hold the test up

    def _heard(self, topic, header):
        self.reached[topic] = convert.seconds(header.stamp)
        this_tick = self.now - self._period / 2  # the base only estimates the sketch's clock
        if self.awaited and all(self.reached[name] > this_tick for name in self.awaited):
            self._step()

    def _nudge(self):
        """With no topic to wait for, the clock still keeps to the pace of the base node."""
        free = not self.awaited and self._ping.service_is_ready()
        if free and (self._pong is None or self._pong.done()):
            self._step()
            self._pong = self._ping.call_async(GetParameters.Request())
        elif time.monotonic() > self._stepped_at + _PATIENCE:
            self._step()

    def _step(self):
        self.now = round(self.now + self._period, 6)
        self._stepped_at = time.monotonic()
        with self.lock:
            self._advance(self.now + self._streams * self._period / 2)  # with its sample sent
            self._deliver()
            asked = self.firmware.powers if self._streams else self.firmware.targets
            self.targets.append((self.now, tuple(asked)))
            self.each_tick()
        self._clock.publish(Clock(clock=convert.stamp(self.now)))

    def _deliver(self):
        """Linux passes a terminal's bytes on in its own time, unless the far end is polled.

        /clock could overtake them, and the base looks only once in a tick.
        """
        if self._streams and os.path.exists(self.port):
            far_end = os.open(self.port, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
            select.select([far_end], [], [], 0)
            os.close(far_end)

    def hold_for(self, *topics):
        self.awaited = set(topics)
        self._step()
