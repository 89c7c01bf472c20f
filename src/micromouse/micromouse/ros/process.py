"""The life of a process of one node or several, which ends with the robot at rest."""

import gc
import math
import signal
import sys
import threading
import time
from typing import Any, NoReturn

import rclpy
from rclpy.exceptions import ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from micromouse.errors import InputError
from micromouse.ros.node import RobotNode
from micromouse.ros.signals import on_signals, orphaned
from micromouse.ros.topics import Topics

try:  # a quarter of the work for each message, but not in early releases of Jazzy
    from rclpy.experimental import EventsExecutor as Executor
except ImportError:
    Executor = SingleThreadedExecutor

# After Ctrl-C a node stays on to see the robot come to rest, but not for ever.
_LONGEST_BRAKING = 5.0  # s on its own clock
_LONGEST_PAUSE = 10.0  # real seconds for which a simulated clock may stand still
_TURN = 2e-4  # s for which a thinking node may keep Python from a control tick


def run(*kinds: Any) -> None:
    """Be the process of a node of each class. Bad parameters or files end it with a message."""
    try:
        # rclpy's own handlers shut the context down, and then no last command could be sent.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # such as a parameters file that is not YAML
        _refuse(error)
    shared = Topics(deferred=True)
    try:
        nodes: list[RobotNode] = [kind(topics=None if kind.thinks else shared) for kind in kinds]
    except (InputError, OSError, ParameterException) as error:
        _refuse(error)
    gc.freeze()  # or a full collection, through all that numba has loaded, would take many ticks
    prompt = [node for node in nodes if not node.thinks] or nodes
    executor, closed = Executor(), _closed(prompt)
    thinkers = [_Thinker(node, prompt[0]) for node in nodes if node not in prompt]
    try:
        shared.subscribe()
        for node in prompt:
            executor.add_node(node)
        for node in nodes:
            node.get_logger().info("ready")
        _spin(executor, closed)
    finally:
        on_signals(signal.SIG_IGN)
        for node in prompt:
            node.close()
            executor.remove_node(node)
        executor.shutdown()
        for thinker in thinkers:
            thinker.end()
        for node in nodes:
            node.destroy_node()
        rclpy.try_shutdown()
    if reason := closed.result():
        _refuse(reason)


class _Thinker:
    """A node on a thread of its own. If it crashes, so does the process, which stops the robot."""

    def __init__(self, node: RobotNode, host: RobotNode):
        self._node, self._ending, self._ended = node, False, Future()
        self._failure: BaseException | None = None
        sys.setswitchinterval(_TURN)
        node.add_periodic(self._end_if_asked)
        host.add_periodic(self._pass_failure_on)
        self._thread = threading.Thread(target=self._run, name=node.get_name(), daemon=True)
        self._thread.start()

    def end(self) -> None:
        self._ending = True
        self._thread.join()

    def _run(self) -> None:
        executor = Executor()
        try:
            executor.add_node(self._node)
            _spin(executor, self._ended)
        except BaseException as error:
            self._failure = error
        finally:
            self._node.close()
            executor.remove_node(self._node)
            executor.shutdown()

    def _end_if_asked(self) -> None:
        if self._ending and not self._ended.done():
            self._ended.set_result(None)

    def _pass_failure_on(self) -> None:
        if self._failure:
            raise self._failure


def _spin(executor: Executor, until: Future) -> None:
    while not until.done():  # with no time limit, EventsExecutor stops serving its timers
        executor.spin_until_future_complete(until, 3600.0)


def _refuse(error: Exception | str) -> NoReturn:
    on_signals(signal.SIG_IGN)
    print(f"error: {error}", file=sys.stderr)
    sys.exit(2)  # on which the launch ends too


def _closed(nodes: list[RobotNode]) -> Future:
    """Done when the process has been told to end, and its nodes have settled."""
    closed, first = Future(), nodes[0]
    for node in nodes:
        node.ended = closed
    began = before = moved_at = math.nan

    def check() -> None:
        nonlocal began, before, moved_at
        now, real = first.now(), time.monotonic()
        if not first.closing:
            began = now
            first.get_logger().info("ending, once the robot is at rest")
            for node in nodes:
                node.closing = True
                node.begin_closing()
        if now != before:
            before, moved_at = now, real
        overdue = abs(now - began) > _LONGEST_BRAKING or real - moved_at > _LONGEST_PAUSE
        if not closed.done() and (overdue or all(node.settled() for node in nodes)):
            closed.set_result(None)

    def watch_parent() -> None:
        if orphaned() and timer.is_canceled():
            first.get_logger().warning("the program that started this node has gone")
            timer.reset()

    # A handler may interrupt any callback, so it only starts a timer. Python runs it at the next
    # callback: within a tick, or within 0.2 s if the node is idle.
    timer = first.every(0.01, check)
    timer.cancel()
    on_signals(lambda *_: timer.reset())
    first.add_periodic(watch_parent)
    return closed
