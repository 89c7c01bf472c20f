"""Starting real nodes as plain processes, and talking to them from a test.

Tests wait for events and judge by simulated time. The only limit on the machine's own clock is
`PATIENCE`, which a passing test never comes near.
"""

import itertools
import os
import signal
import subprocess
import time
from pathlib import Path

import psutil
import rclpy
import yaml
from ament_index_python.packages import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.action import ActionClient
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Future

from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.process import Executor
from micromouse.ros.start import STACK

PATIENCE = float(os.environ.get("MICROMOUSE_TEST_PATIENCE", "900"))
_domains = itertools.count(os.getpid())


def new_domain():
    """Never 0, where a real robot is most likely to be."""
    return 1 + next(_domains) % 100


def program(name):
    """The executable of one of the package's nodes."""
    return Path(get_package_prefix("micromouse"), "lib", "micromouse", name)


class Process:
    def __init__(self, command, log_file, environment):
        self.log_file = log_file
        self.may_exit = False
        with log_file.open("w") as log:
            self.popen = subprocess.Popen(
                command, stdout=log, stderr=subprocess.STDOUT, env=environment
            )

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    @property
    def status(self):
        """The exit status, or None while it runs."""
        return self.popen.poll()

    def signal(self, number=signal.SIGINT):
        self.may_exit = True
        self.popen.send_signal(number)


class Ros:
    """A domain on the local host, with the test's own node in it.

    Leaving it ends every process with Ctrl-C, and fails if one has logged a traceback.
    """

    def __init__(self, folder, domain=None):
        self.folder = Path(folder)
        self.processes = []
        self.diagnostics = []  # every DiagnosticStatus so far
        self._nodes = []
        self._clients = {}
        self._condition = None  # while a hosted simulator's clock may run
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        domain = domain or new_domain()
        self.environment = {**os.environ, "ROS_DOMAIN_ID": str(domain), "PYTHONUNBUFFERED": "1"}
        self.context = rclpy.Context()
        rclpy.init(
            args=[],
            context=self.context,
            domain_id=domain,
            signal_handler_options=SignalHandlerOptions.NO,
        )
        self.executor = Executor(context=self.context)
        self.node = self.add(rclpy.create_node("test", context=self.context))
        # A busy EventsExecutor ignores its time limit, so a timer has to interrupt it.
        self._pause = Future()
        self.node.create_timer(0.05, self._interrupt)
        self.node.create_subscription(
            DiagnosticArray, "/diagnostics", lambda m: self.diagnostics.extend(m.status), 100
        )

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        try:
            running = [process for process in self.processes if process.status is None]
            for process in running:
                process.signal()
            self.wait_until(lambda: all(p.status is not None for p in running), "exit", 120)
        finally:
            for process in self.processes:
                process.popen.kill()
                process.popen.wait()
                print(f"---- {process.log_file.name}\n{process.log[-5000:]}")
            self.executor.shutdown()
            for node in self._nodes:
                node.destroy_node()
            rclpy.try_shutdown(context=self.context)
        if not failure:
            for process in self.processes:
                assert "Traceback" not in process.log, process.log

    def add(self, node):
        """Spin a node of the test's own, made with `context=ros.context`."""
        self._nodes.append(node)
        self.executor.add_node(node)
        return node

    def host(self, kind, namespace="", remap=None, topics=None, **parameters):
        """Run one of the package's nodes in this process, which is much quicker to start."""
        rules = [part for rule in (remap or {}).items() for part in ("-r", ":=".join(rule))]
        node = kind(
            topics=topics,
            context=self.context,
            namespace=namespace,
            cli_args=["--ros-args", *rules],
            parameter_overrides=[Parameter(name, value=v) for name, v in parameters.items()],
        )
        return self.add(node)

    def remove(self, node):
        self._nodes.remove(node)
        self.executor.remove_node(node)
        self.result(
            self.executor.create_task(lambda: None), clock_runs=False
        )  # after its callbacks
        node.destroy_node()

    def run(self, name, command, **environment):
        """Start any program in this domain."""
        log_file = self.folder / f"{len(self.processes)}-{name}.log"
        self.processes.append(Process(command, log_file, self.environment | environment))
        return self.processes[-1]

    def start(self, name, namespace="", remap=None, **parameters):
        """Start one of the package's nodes."""
        file = self.folder / f"{len(self.processes)}-{name}.yaml"
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
        command = [program(name), "--ros-args", *(["--params-file", file] if parameters else [])]
        for old, new in {"__ns": f"/{namespace}", **(remap or {})}.items():
            command += ["-r", f"{old}:={new}"]
        return self.run(name, command)

    def start_stack(self, maze, namespace="", remap=None, composed=False, **parameters):
        """The nodes of stack.launch.py, by name. Each takes the parameters that it knows."""
        parameters = course_parameters(maze) | parameters
        programs = ["stack"] if composed else STACK
        return {name: self.start(name, namespace, remap, **parameters) for name in programs}

    def wait_until(self, condition, what="the condition", patience=PATIENCE, clock_runs=True):
        """Spin until `condition()` is true, and return its value. It is tried 20 times a second."""
        deadline = time.monotonic() + patience
        while not (value := condition()):
            for process in self.processes:
                assert process.may_exit or process.status is None, process.log
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            self._condition = condition if clock_runs else None
            self._spin_a_while()
        return value

    def may_step(self):
        """For a hosted simulator, before each tick: no time passes once the test has its event.

        So a test sees the same on a fast machine as on a slow one.
        """
        if self._condition and self._condition():
            self._condition = None
            self._interrupt()
        return self._condition is not None

    def _interrupt(self):
        if not self._pause.done():
            self._pause.set_result(None)

    def _spin_a_while(self):
        self._pause = Future()
        if isinstance(self.executor, SingleThreadedExecutor):
            # Given a new future it would start again with the timers, and starve all else.
            while not self._pause.done():
                self.executor.spin_once(10.0)
        else:
            self.executor.spin_until_future_complete(self._pause, 10.0)

    def result(self, future, what="an answer", clock_runs=True):
        self.wait_until(future.done, what, clock_runs=clock_runs)
        return future.result()

    def kill_and_see_its_children_end(self, process):
        children = psutil.Process(process.popen.pid).children(recursive=True)

        def alive():
            return [c for c in psutil.wait_procs(children, 0)[1] if c.status() != "zombie"]

        try:
            process.signal(signal.SIGKILL)
            self.wait_until(lambda: not alive(), "the orphans to end", 120)
        finally:
            for child in alive():
                child.kill()

    def listen(self, kind, topic, qos=1000):
        """A list that every message on the topic is added to."""
        messages = []
        self.node.create_subscription(kind, topic, messages.append, qos)
        return messages

    def call(self, kind, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(kind, name)
        self.wait_until(self._clients[name].service_is_ready, name, clock_runs=False)
        return self.result(self._clients[name].call_async(kind.Request(**fields)), name, False)

    def send_goal(self, kind, name, feedback=None, **fields):
        """The goal's handle. `ros.result(handle.get_result_async())` waits for its end."""
        if name not in self._clients:
            self._clients[name] = ActionClient(self.node, kind, name)
        self.wait_until(self._clients[name].server_is_ready, name, clock_runs=False)
        sent = self._clients[name].send_goal_async(kind.Goal(**fields), feedback)
        return self.result(sent, name, False)

    def wait_for_report(self, name, text, **options):
        """Wait until that node has said `text` on /diagnostics, and return the status."""
        return self.wait_until(
            lambda: [s for s in self.diagnostics if s.name == name and text in s.message],
            f"{name} to report {text!r}",
            **options,
        )[-1]
