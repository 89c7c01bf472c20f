"""What every node shares: parameters, the robot, timers and diagnostics."""

import math
import re
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.task import Future
from rclpy.time import Time
from rosgraph_msgs.msg import Clock as ClockMessage

from micromouse.errors import InputError
from micromouse.robot.reader import load_robot
from micromouse.ros.conversions import packed
from micromouse.ros.libraries import outdated
from micromouse.ros.topics import Topics

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
#: Matches any publisher, and is deep enough that a short stall loses no reading.
SENSOR = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
NEWEST = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)

Value = TypeVar("Value", bool, int, float, str)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_FIGURE = re.compile(r"\d+")
_DISCOVERY = 5.0  # s; time for the drivers that start with the stack, too


class RobotNode(Node):
    """A node of one robot. Its callbacks run one at a time, and none of them waits."""

    thinks = False  #: its callbacks take long, and it has no part in a control tick

    def __init__(self, name: str, topics: Topics | None = None, **options: Any):
        """Nodes that share `topics` must share a thread."""
        super().__init__(name, **options)
        robot = self.parameter("robot", "club", "A bundled name or a YAML file")
        self.robot = load_robot(robot, complete=name != "planner")
        topics = self.topics = topics or Topics()
        self.listen, self.outlet = partial(topics.listen, self), partial(topics.outlet, self)
        self.closing = False  #: asked to shut down, and staying on until `settled`
        self.ended = Future()  #: set it to a reason, to end the process at once with that error
        self._periodic: list[Callable[[], None]] = []
        self._problems: dict[str, tuple[bytes, str]] = {}
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(1.0, self._publish_diagnostics)
        self.every(0.2, self._run_periodic)
        self.simulated: bool = self.get_parameter("use_sim_time").value
        self._clock_time, self._running_since = 0.0, math.inf
        if self.simulated:
            self._share_clock()

    def parameter(self, name: str, default: Value, description: str) -> Value:
        """Declare and read a parameter that is fixed at start-up. `1` is as good as `1.0`."""
        if self.has_parameter(name):
            return self.get_parameter(name).value
        about = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
        return _like(default, name, self.declare_parameter(name, default, about).value)

    def live_parameter(
        self,
        name: str,
        default: Value,
        description: str,
        check: Callable[[Value], None],
        apply: Callable[[Value], None],
    ) -> None:
        """One that `ros2 param set` may change. `check` refuses a value with `InputError`."""

        def values(changes: list[Parameter]) -> list[Value]:
            return [_like(default, name, each.value) for each in changes if each.name == name]

        def vet(changes: list[Parameter]) -> SetParametersResult:
            try:
                for value in values(changes):
                    check(value)
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
            return SetParametersResult(successful=True)

        def take(changes: list[Parameter]) -> None:
            for value in values(changes):
                check(value)
                apply(value)

        about = ParameterDescriptor(description=description, dynamic_typing=True)
        take([self.declare_parameter(name, default, about)])
        self.add_on_set_parameters_callback(vet)
        self.add_post_set_parameters_callback(take)

    def serve(
        self,
        kind: Any,
        name: str,
        callback: Callable[[Any, Any], Any],
        failure: Callable[[str], Any] | None = None,
    ) -> None:
        """A service whose exceptions go to the caller, and do not end the process.

        `failure` makes a response of the text, if the response has no `success` and `message`.
        """

        def guarded(request: Any, response: Any) -> Any:
            try:
                return callback(request, response)
            except Exception as error:
                text = self.blame(error)
                return failure(text) if failure else kind.Response(success=False, message=text)

        self.create_service(kind, name, guarded)

    def blame(self, error: Exception) -> str:
        """What to tell a caller of an exception. One that is not the caller's fault is logged."""
        if isinstance(error, InputError | OSError):
            return str(error)
        self.get_logger().error("".join(traceback.format_exception(error)))
        return "; ".join(filter(None, (f"{type(error).__name__}: {error}", outdated())))

    def has_met_the_others(self) -> bool:
        """Whether it has run for so long that what it has not discovered is not there."""
        return self.now() - self._running_since > _DISCOVERY

    def frame(self, role: str, default: str) -> str:
        return self.parameter(f"{role}_frame", default, f"Name of the {role} frame")

    def now(self) -> float:
        """Seconds on the ROS clock, which may be simulated."""
        return self._clock_time if self.simulated else self.get_clock().now().nanoseconds / 1e9

    def set_simulated_time(self, time: float) -> None:
        self._clock_time = time

    def every(self, period: float, callback: Callable[[], None]) -> Any:
        """A timer on the machine's own clock, which runs while a simulation is paused."""
        return self.create_timer(period, callback, clock=self._steady)

    def add_periodic(self, callback: Callable[[], None]) -> None:
        """Call `callback` five times a second. All share one timer, since each has its cost."""
        self._periodic.append(callback)

    def report(self, subject: str, problem: str, level: bytes = ERROR) -> None:
        """Set a standing problem, or clear it with "". Only a change costs anything.

        A change goes to the log and to /diagnostics at once.
        """
        before = self._problems.get(subject)
        if before == ((level, problem) if problem else None):
            return
        if not problem:
            del self._problems[subject]
            self.get_logger().info(f"{subject}: all right now")
        else:
            self._problems[subject] = level, problem
            if level == ERROR:  # rclpy ties a severity to each line of code
                self.get_logger().error(f"{subject}: {problem}")
            elif level == WARN:
                self.get_logger().warning(f"{subject}: {problem}")
            else:
                self.get_logger().info(f"{subject}: {problem}")
        self._publish_diagnostics()

    def report_finding(self, subject: str, finding: str) -> None:
        """A warning whose figures drift. If they alone change, the log is spared another line."""
        _, before = self._problems.get(subject, (WARN, ""))
        if finding and _FIGURE.sub("", finding) == _FIGURE.sub("", before):
            self._problems[subject] = WARN, finding
        else:
            self.report(subject, finding, WARN)

    def flush(self, publisher: Publisher) -> None:
        """In `close`, see that a last message has arrived before the process ends."""
        publisher.wait_for_all_acked(Duration(seconds=1))

    def figures(self) -> dict[str, object]:
        """Values to show on /diagnostics. It is called once a second."""
        return {}

    def begin_closing(self) -> None:
        """The process has been told to end. Callbacks go on until `settled`."""

    def settled(self) -> bool:
        """Whether the robot can do without this node."""
        return True

    def close(self) -> None:
        """The last chance to publish. It is called after a crash too."""

    def _share_clock(self) -> None:
        """rclpy takes /clock once for each node, which is a large part of a simulated tick.

        Here a process takes it once, and a thinking node keeps time by the stamps of its inputs.
        rclpy's clock, which expires old goals, is set from time to time.
        """
        for subscription in list(self.subscriptions):
            if subscription.msg_type is ClockMessage:
                self.destroy_subscription(subscription)
        if not self.thinks:
            self.listen(ClockMessage, "/clock", self.set_simulated_time, NEWEST, packed.read_stamp)
        self.add_periodic(lambda: self.get_clock().set_ros_time_override(Time(seconds=self.now())))

    def _run_periodic(self) -> None:
        if now := self.now():  # a simulation's clock reads zero until it is heard from
            self._running_since = min(self._running_since, now)
        for callback in self._periodic:
            callback()

    def _publish_diagnostics(self) -> None:
        problems = self._problems
        status = DiagnosticStatus(
            name=self.get_fully_qualified_name().lstrip("/"),
            hardware_id=self.robot.name,
            level=max((level for level, _ in problems.values()), default=OK),
            message="; ".join(f"{name}: {text}" for name, (_, text) in problems.items()) or "OK",
            values=[KeyValue(key=key, value=str(value)) for key, value in self.figures().items()],
        )
        message = DiagnosticArray(status=[status])
        message.header.stamp = Time(seconds=self.now()).to_msg()
        self._diagnostics.publish(message)


def _like(default: Value, name: str, value: Any) -> Value:
    kind = type(default)
    if type(value) is int and kind in (float, str):
        value = kind(value)
    if type(value) is not kind or value != value:
        raise InputError(f"parameter {name} must be {_KINDS[kind]}, not {value!r}")
    return value
