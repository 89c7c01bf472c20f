"""The life of a node's process, which ends with the robot at rest."""

import math
import signal
import sys
import time
from collections.abc import Callable
from typing import NoReturn

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from micromouse.errors import InputError
from micromouse.ros.node import RobotNode
from micromouse.ros.signals import on_signals, orphaned

try:  # a quarter of the work for each message, but not in early releases of Jazzy
    from rclpy.experimental import EventsExecutor as Executor
except ImportError:
    Executor = SingleThreadedExecutor

# After Ctrl-C a node stays on to see the robot come to rest, but not for ever.
_LONGEST_BRAKING = 5.0  # s on its own clock
_LONGEST_PAUSE = 10.0  # real seconds for which a simulated clock may stand still


def run(make_node: Callable[[], RobotNode]) -> None:
    """Be a node's process. Bad parameters or files end it with a message."""
    try:
        # rclpy's own handlers shut the context down, and then no last command could be sent.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # such as a parameters file that is not YAML
        _refuse(error)
    try:
        node = make_node()
    except (InputError, OSError, ParameterException) as error:
        _refuse(error)
    executor = Executor()
    try:
        executor.add_node(node)
        closed = _closed(node)
        node.get_logger().info("ready")
        while not closed.done():  # with no time limit, EventsExecutor stops serving its timers
            executor.spin_until_future_complete(closed, 3600.0)
    finally:
        on_signals(signal.SIG_IGN)
        node.close()
        executor.remove_node(node)
        executor.shutdown()
        node.destroy_node()
        rclpy.try_shutdown()


def _refuse(error: Exception) -> NoReturn:
    on_signals(signal.SIG_IGN)
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)  # on which the launch ends too


def _closed(node: RobotNode) -> Future:
    """Done when the process has been told to end, and the node has settled."""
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

    def watch_parent() -> None:
        if orphaned() and timer.is_canceled():
            node.get_logger().warning("the program that started this node has gone")
            timer.reset()

    # A handler may interrupt any callback, so it only starts a timer. Python runs it at the next
    # callback: within a tick, or within 0.2 s if the node is idle.
    timer = node.every(0.05, check)
    timer.cancel()
    on_signals(lambda *_: timer.reset())
    node.add_chore(watch_parent)
    return closed
