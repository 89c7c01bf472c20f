"""What every node shares: parameters, the robot, diagnostics, and a life that ends at rest."""

import math
import signal
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

import rclpy
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.publisher import Publisher
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from micromouse.errors import InputError
from micromouse.robot import load_robot

try:  # a quarter of the work for each message, but not in early releases of Jazzy
    from rclpy.experimental import EventsExecutor as Executor
except ImportError:
    Executor = SingleThreadedExecutor

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
#: Matches any publisher, and is deep enough that a short stall loses no reading.
SENSOR = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
# After Ctrl-C a node stays on to see the robot come to rest, but not for ever.
_LONGEST_BRAKING = 5.0  # s on its own clock
_LONGEST_PAUSE = 10.0  # real seconds for which a simulated clock may stand still

Value = TypeVar("Value", bool, int, float, str)
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class RobotNode(Node):
    """A node of one robot. Its callbacks run one at a time, and none of them waits."""

    def __init__(self, name: str, **options: Any):
        super().__init__(name, **options)
        self.robot = load_robot(
            self.parameter("robot", "club", "club, racer, halfsize, lab or a YAML file")
        )
        self.closing = False  #: asked to shut down, and staying on until `settled`
        self.displays: list[Display] = []
        self._problems: dict[str, tuple[bytes, str]] = {}
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.every(1.0, self._publish_diagnostics)

    def parameter(self, name: str, default: Value, description: str) -> Value:
        """Declare and read a parameter that is fixed at start-up. `1` is as good as `1.0`."""
        kind = type(default)
        about = ParameterDescriptor(description=description, read_only=True, dynamic_typing=True)
        value = self.declare_parameter(name, default, about).value
        if type(value) is int and kind in (float, str):
            value = kind(value)
        if type(value) is not kind or value != value:
            raise InputError(f"parameter {name} must be {_KINDS[kind]}, not {value!r}")
        return value

    def frame(self, role: str, default: str) -> str:
        return self.parameter(f"{role}_frame", default, f"Name of the {role} frame")

    def now(self) -> float:
        """Seconds on the ROS clock, which may be simulated."""
        return self.get_clock().now().nanoseconds / 1e9

    def every(self, period: float, callback: Callable[[], None]) -> Any:
        """A timer on the machine's own clock, which runs while a simulation is paused."""
        return self.create_timer(period, callback, clock=self._steady)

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

    def flush(self, publisher: Publisher) -> None:
        """In `close`, see that a last message has arrived before the process ends."""
        publisher.wait_for_all_acked(Duration(seconds=1))

    def figures(self) -> dict[str, object]:
        """Values to show on /diagnostics. It is called once a second."""
        return {}

    def begin_closing(self) -> None:
        """Ctrl-C or SIGTERM has come. Callbacks go on until `settled`."""

    def settled(self) -> bool:
        """Whether the robot can do without this node."""
        return True

    def close(self) -> None:
        """The last chance to publish. It is called after a crash too."""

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
        message.header.stamp = self.get_clock().now().to_msg()
        self._diagnostics.publish(message)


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
        if not node.displays:  # one timer serves them all
            node.every(0.2, lambda: Display._flush_all(node.displays))
        node.displays.append(self)

    def show(self, make: Callable[[], Any]) -> None:
        self._make = make

    def flush(self) -> None:
        if self._make and (self._essential or self._publisher.get_subscription_count()):
            make, self._make = self._make, None
            self._publisher.publish(make())
            self._due = time.monotonic() + self._period

    @staticmethod
    def _flush_all(displays: list["Display"]) -> None:
        for display in displays:
            if time.monotonic() >= display._due:
                display.flush()


def run(make_node: Callable[[], RobotNode]) -> None:
    """Be a node's process. Bad parameters or files end it with a message and status 2."""
    # rclpy's own handlers shut the context down, and then no last command could be sent.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    _on_signals(lambda *_: sys.exit(0))  # nothing moves yet, and warming up may take long
    try:
        node = make_node()
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    executor = Executor()
    try:
        executor.add_node(node)
        closed = _closed(node)
        while not closed.done():  # with no time limit, EventsExecutor stops serving its timers
            executor.spin_until_future_complete(closed, 3600.0)
    finally:
        _on_signals(signal.SIG_IGN)
        node.close()
        executor.remove_node(node)
        executor.shutdown()
        node.destroy_node()
        rclpy.try_shutdown()


def _closed(node: RobotNode) -> Future:
    """Done when a signal has come and the node has settled."""
    closed = Future()
    began = before = moved_at = math.nan

    def check() -> None:
        nonlocal began, before, moved_at
        now, real = node.now(), time.monotonic()
        if not node.closing:
            node.closing, began = True, now
            node.begin_closing()
        if now != before:
            before, moved_at = now, real
        overdue = abs(now - began) > _LONGEST_BRAKING or real - moved_at > _LONGEST_PAUSE
        if not closed.done() and (overdue or node.settled()):
            closed.set_result(None)

    # A handler may interrupt any callback, so it only starts a timer. Python runs it at the next
    # callback: within a tick, or within a second if the node is idle.
    timer = node.every(0.05, check)
    timer.cancel()
    _on_signals(lambda *_: timer.reset())
    node.get_logger().info("ready")
    return closed


def _on_signals(handler: Any) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, handler)
