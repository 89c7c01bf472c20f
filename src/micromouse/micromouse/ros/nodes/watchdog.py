"""The `watchdog` node, for a base that would obey its last command for too long.

It listens to `cmd_vel`, and sends zeros there if commands cease while the robot moves. It is a
process of its own, so that it outlives `motion`. It also switches on motors that wait for that.
"""

import math
import time
from typing import Any

from micromouse_msgs.msg import RaceStatus
from rclpy.task import Future
from std_srvs.srv import SetBool

from micromouse.errors import InputError
from micromouse.hardware.driver import COMMAND_TIMEOUT
from micromouse.ros.commands import CommandTopic, subscribe_commands
from micromouse.ros.node import LATCHED, WARN, RobotNode

_ZEROS = 5  # in case the base's subscription drops some


class WatchdogNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("watchdog", **options)
        about = "Seconds without a command before the motors are stopped"
        self._timeout = self.parameter("command_timeout", COMMAND_TIMEOUT, about)
        if not 0 < self._timeout <= 2:
            raise InputError("command_timeout must be from 0 to 2 s")
        about = "A SetBool service that switches the motors on for each race, and off at the end"
        service = self.parameter("motor_power", "", about)
        self._power = self.create_client(SetBool, service) if service else None
        self._powered, self._switching = False, None
        self._racing = self._race_began = False
        self._commanded_at, self._zeros_left = math.inf, 0  # infinite while told to stand still

        self._commands = CommandTopic(self)
        subscribe_commands(self, self._take)
        self.every(0.02, self._watch)
        if self._power:
            self.add_periodic(self._switch_motors)
            self.create_subscription(RaceStatus, "race/status", self._note_race, LATCHED)

    def settled(self) -> bool:
        return self._commanded_at == math.inf and not self._zeros_left and not self._powered

    def close(self) -> None:
        self._commands.send(self.now(), 0.0, 0.0)
        self.flush(self._commands.publisher)

    def _time(self) -> float:
        """Not the time of day: setting that back must not hold the watchdog up."""
        return self.now() if self.simulated else time.monotonic()

    def _take(self, v: float, w: float) -> None:
        self._commanded_at = self._time() if v or w else math.inf
        if v or w:
            self._zeros_left = 0
            self.report("commands", "")

    def _watch(self) -> None:
        if self._timeout <= abs(self._time() - self._commanded_at) < math.inf:
            self._commanded_at, self._zeros_left = math.inf, _ZEROS
            self.report("commands", f"none for {self._timeout:g} s, so the motors are stopped")
        if self._zeros_left:
            self._zeros_left -= 1
            self._commands.send(self.now(), 0.0, 0.0)

    def _note_race(self, status: RaceStatus) -> None:
        """A driver may have switched them off since, as raspimouse2 does when it is activated.

        It is not done again during a race, where it would overrule whoever stopped the robot so.
        """
        began, self._racing = status.running and not self._racing, status.running
        if began:
            self._race_began = True
            self._switch_motors()

    def _switch_motors(self) -> None:
        power, wanted = self._power, not self.closing or self._commanded_at < math.inf
        assert power is not None
        if not power.service_is_ready():  # a base that restarts has its motors off again
            self._powered, self._switching = False, None
            self.report("motor_power", f"waiting for {power.srv_name}", WARN)
        elif (wanted != self._powered or self._race_began) and self._switching is None:
            self._race_began = False
            self._switching = power.call_async(SetBool.Request(data=wanted))
            self._switching.add_done_callback(lambda answer: self._switched(wanted, answer))

    def _switched(self, wanted: bool, answer: Future) -> None:
        response, self._switching = answer.result(), None
        if response.success:
            self._powered = wanted
        self.report("motor_power", "" if response.success else f"refused: {response.message}")
