"""A real Gazebo server for tests, and the means to listen to it and step it."""

import contextlib
import importlib
import importlib.util
import math
import os
import queue
import shutil
import signal
import subprocess
import time

from micromouse.sim.gazebo.model import physics_step
from micromouse.sim.gazebo.world import world_sdf

PATIENCE = 600  # s of wall time; only a failing test waits this long
#: The Python modules of Jetty, Ionic and Harmonic.
_RELEASES = (("gz.transport", "gz.msgs"), ("gz.transport14", "gz.msgs11"))
_RELEASES += (("gz.transport13", "gz.msgs10"),)
_FILES = {"LaserScan": "laserscan", "WorldControl": "world_control"}


def release():
    """The names of Gazebo's transport and message modules, or None where they are missing."""
    if shutil.which("gz") and importlib.util.find_spec("gz"):
        return next((pair for pair in _RELEASES if all(map(importlib.util.find_spec, pair))), None)
    return None


def transport_node():
    return importlib.import_module(release()[0]).Node()


def message_type(name):
    """The class of `gz.msgs.NAME`."""
    module = importlib.import_module(f"{release()[1]}.{_FILES.get(name, name.lower())}_pb2")
    return getattr(module, name)


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nsec * 1e-9


def planar(odometry):
    """t, x, y and yaw."""
    position, turn = odometry.pose.position, odometry.pose.orientation
    return seconds(odometry), position.x, position.y, 2 * math.atan2(turn.z, turn.w)


def ask_world(node, service, request):
    """Call a service of the world without waiting for the reply.

    The bindings hold Python's lock while they wait, which blocks the thread that would bring it.
    """
    node.request(f"/world/maze/{service}", request, type(request), message_type("Boolean"), 1)


@contextlib.contextmanager
def server(world, running=False):
    """`gz sim` on a world file, paused unless `running`."""
    command = ["gz", "sim", "-s", "--headless-rendering", *["-r"] * running, str(world)]
    process = subprocess.Popen(command, start_new_session=True)
    try:
        yield process
    finally:
        _end(process)


def _end(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextlib.contextmanager
def paused_world(folder, maze, robot, **options):
    file = folder / "maze.sdf"
    file.write_text(world_sdf(maze, robot, **options))
    with server(file) as process, contextlib.closing(World(process, physics_step(robot))) as world:
        yield world


class World:
    """Control of a paused server, from outside. `truth` gathers the robot's t, x, y and yaw."""

    def __init__(self, process, step):
        self.node, self.truth = transport_node(), []
        self._process, self._step = process, step
        self._commands = self.node.advertise("cmd_vel", message_type("Twist"))
        self._clock = queue.SimpleQueue()
        self.time = 0.0
        self._topics = []
        self.listen("ground_truth", "Odometry", lambda message: self.truth.append(planar(message)))
        self.listen("/clock", "Clock", lambda clock: self._clock.put(clock.sim))
        self._wait(lambda: True)
        deadline = time.monotonic() + PATIENCE
        while not self.truth:  # a short test could be over before the subscription has connected
            assert time.monotonic() < deadline, "Gazebo gives no true pose"
            self.run(step)
            time.sleep(0.2)

    def listen(self, topic, kind, callback):
        assert self.node.subscribe(message_type(kind), topic, callback)
        self._topics.append(topic)

    def run(self, duration):
        steps = round(duration / self._step)
        until = self.time + (steps - 0.5) * self._step
        ask_world(self.node, "control", message_type("WorldControl")(pause=True, multi_step=steps))
        self._wait(lambda: self.time > until)

    def drive(self, v, w):
        self._wait(self._commands.has_connections)
        self._commands.publish(message_type("Twist")(linear={"x": v}, angular={"z": w}))

    def place(self, x, y, yaw):
        turn = {"z": math.sin(yaw / 2), "w": math.cos(yaw / 2)}
        pose = message_type("Pose")(name="mouse", position={"x": x, "y": y}, orientation=turn)
        ask_world(self.node, "set_pose", pose)

    def close(self):
        _end(self._process)  # first, so that no callback is under way
        for topic in self._topics:
            self.node.unsubscribe(topic)

    def _wait(self, done):
        deadline = time.monotonic() + PATIENCE
        while True:
            with contextlib.suppress(queue.Empty):
                now = self._clock.get(timeout=1)
                self.time = now.sec + now.nsec * 1e-9
                if done():
                    return
            assert self._process.poll() is None, "Gazebo has ended"
            assert time.monotonic() < deadline, "Gazebo's clock stands still"
