"""The real stack around a simulator whose readings a test can spoil, and whose truth it can see."""

from dataclasses import dataclass

import numpy as np
import yaml
from micromouse_msgs.action import Race
from micromouse_msgs.msg import Maze
from rclpy.qos import QoSProfile

from micromouse.control.pace import Governor
from micromouse.maze.formats import load_maze
from micromouse.maze.walls import OPEN, UNKNOWN
from micromouse.resources import ROBOTS, find
from micromouse.robot.reader import load_robot
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import course_parameters
from micromouse.ros.node import LATCHED
from micromouse.ros.nodes.mapper import MapperNode
from micromouse.ros.nodes.motion import MotionNode
from micromouse.ros.nodes.planner import PlannerNode
from micromouse.ros.nodes.race import RaceNode
from micromouse.ros.nodes.sim import SimNode
from micromouse.ros.topics import Topics

_IN_FLIGHT = 20.0  # real seconds for a report that was due, but is on a node's real-time timer
NODES = {"mapper": MapperNode, "planner": PlannerNode, "motion": MotionNode, "race": RaceNode}

#: Long enough to reach top speed and brake again, with openings on the left as the robot goes east.
STRAIGHT = """
o---o---o---o---o---o---o---o---o
|                               |
o---o---o   o---o   o   o---o---o
| S                           G |
o---o---o---o---o---o---o---o---o
"""
SHORT = """
o---o---o---o---o
|               |
o---o   o   o---o
| S           G |
o---o---o---o---o
"""


def quick_robot(folder, rate=50.0, speed=0.8):
    """`club`, by default at half its control rate and cost, and slow enough to reach top speed
    through walls that it has yet to see."""
    changes = {"control_rate": rate, "speed": speed}
    description = yaml.safe_load(find("club", ROBOTS).read_text()) | changes
    file = folder / f"{rate}-{speed}" / "club.yaml"
    file.parent.mkdir(exist_ok=True)
    file.write_text(yaml.safe_dump(description, sort_keys=False))
    return str(file)


@dataclass
class Readings:
    time: float
    stamps: list
    ranges: list
    odometry: tuple | None
    yaw_rate: float


class SpoiltSim(SimNode):
    def __init__(self, **options):
        super().__init__(**options)
        self.spoil = lambda readings: [readings]  # to the readings that are sent instead
        self.may_step = lambda: True
        self.ticks_a_step = 1  # more for a base that is faster than the stack, which skips ticks
        self.clock_offset = 0.0
        self.path = []  # t, x, y, yaw, v, w
        self.commands = []  # t, v, w

    def now(self):
        return self.simulator.time + self.clock_offset

    def publish_readings(self):
        sim = self.simulator
        for _ in range(self.ticks_a_step - 1):
            self._publish_tick()
            sim.step(*self._command)
        self._publish_tick()

    def _publish_tick(self):
        sim = self.simulator
        self.path.append((sim.time, *sim.truth))
        time, stamps = self.now(), sim.stamps + self.clock_offset
        self.clock.send(time)
        true = Readings(time, list(stamps), list(sim.ranges), sim.odometry, sim.yaw_rate)
        for readings in self.spoil(true):
            self.ranges.publish(readings.stamps, readings.ranges)
            if readings.odometry:
                self.odometry.publish(readings.time, readings.odometry, readings.yaw_rate)

    def _advance(self):
        if self.may_step():
            super()._advance()

    def _obey(self, v, w):
        self.commands.append((self.simulator.time, v, w))
        super()._obey(v, w)


def _leave_out_the_spin(manager):
    begin = manager.begin

    def without_it(*arguments):
        begin(*arguments)._has_spun = True

    manager.begin = without_it


class Rig:
    """With `known`, the robot has the map already.

    Nodes named in `apart` run as processes, and those in `absent` wait for `start`. The others
    hand their messages over as in the launch files' one process, unless `composed` is false.
    `base` is the description that is simulated, if not the one that the stack is given.
    If `proven`, a `motion` in this process has earned its pace, so faults meet it at top speed.
    Without `spin`, a `race` in this process sets off at once, which saves CI most of a short test.
    """

    def __init__(
        self,
        ros,
        drawing=STRAIGHT,
        known=False,
        apart=(),
        absent=(),
        namespace="",
        composed=True,
        base=None,
        proven=True,
        spin=True,
        **parameters,
    ):
        self.ros, self.namespace, self._proven, self._spin = ros, namespace, proven, spin
        self.prefix = f"{namespace}/" if namespace else ""
        file = ros.folder / f"{namespace}maze.txt"
        file.write_text(drawing)
        self.maze = load_maze(file)
        parameters.setdefault("robot", quick_robot(ros.folder))
        self.remap = {"/clock": "clock"}
        self.parameters = {"rules": "practice", **course_parameters(self.maze), **parameters}
        self.parameters |= {"map": str(file)} if known else {}
        self.nodes, self._topics = {}, Topics() if composed else None
        for name in NODES:
            if name not in absent:
                self.start(name, name in apart)
        own = {"maze": str(file), "real_time_factor": 0, **parameters}
        own["robot"] = base or own["robot"]
        self._stack_rate = load_robot(parameters["robot"]).control_rate
        self.sim = ros.host(SpoiltSim, namespace, self.remap, **own)
        self.sim.may_step = ros.may_step
        self.sim.ticks_a_step = max(round(self.sim.robot.control_rate / self._stack_rate), 1)
        self.simulator, self.robot = self.sim.simulator, self.sim.robot
        self._maps = ros.listen(
            Maze, f"{self.prefix}maze", QoSProfile(depth=100, durability=LATCHED.durability)
        )

    def start(self, name, apart=False):
        parameters = {"use_sim_time": True, **self.parameters}
        if apart:
            self.nodes[name] = self.ros.start(name, self.namespace, self.remap, **parameters)
        else:
            topics = None if NODES[name].thinks else self._topics
            self.nodes[name] = self.ros.host(
                NODES[name], self.namespace, self.remap, topics, **parameters
            )
        if name == "race" and not (apart or self._spin):
            _leave_out_the_spin(self.nodes[name]._manager)
        if name == "motion":
            governor = self.nodes[name]._supervisor.governor if not apart else None
            if governor and self._proven:
                governor.earned = 1.0
            self._pace = (governor or Governor(load_robot(parameters["robot"]))).earned

    @property
    def time(self):
        return self.simulator.time

    @property
    def speed(self):
        return self.simulator.truth[3]

    @property
    def cell(self):
        return tuple(int(place // self.robot.cell) for place in self.simulator.pose[:2])

    @property
    def maps(self):
        return [convert.read_maze(message) for message in self._maps]

    @property
    def map(self):
        return convert.read_maze(self._maps[-1])

    def race(self, **fields):
        """Begin a race, and return a future of its end."""
        self.goal = self.ros.send_goal(Race, f"{self.prefix}race", **fields)
        return self.goal.get_result_async()

    def status(self, ending):
        self.until(ending.done, "the race to end", 60)
        return ending.result().result.status

    def until(self, condition, what, within=10.0):
        """Wait for at most `within` simulated seconds."""
        deadline = self.time + within
        self.ros.wait_until(lambda: condition() or self.time > deadline, what)
        self.ros.wait_until(condition, f"{what}, by its time", _IN_FLIGHT, clock_runs=False)

    def wait(self, seconds):
        end = self.time + seconds
        self.ros.wait_until(lambda: self.time >= end, "the clock")

    def until_fast(self, share=0.95):
        self.until(lambda: self.speed > share * self._pace * self.robot.speed, "top speed")

    def until_at_rest(self, within=3.0):
        self.until(
            lambda: self.sim.settled() and np.abs(self.simulator.truth[3:]).max() < 1e-3,
            "rest",
            within,
        )

    def until_reported(self, name, text, within=5.0):
        def said():
            return any(
                s.name == self.prefix + name and text in s.message for s in self.ros.diagnostics
            )

        self.until(said, f"{name} to report {text!r}", within)

    def braking_began(self, since):
        """Seconds after `since` at which a command was first clearly slower than any before."""
        t, v, _ = np.transpose([command for command in self.sim.commands if command[0] >= since])
        return t[np.argmax(v < np.maximum.accumulate(v) - 0.05 * self.robot.speed)] - since

    def assert_unharmed(self):
        """No contact, the motors off, and no wrong wall on the map."""
        assert self.simulator.contacts == 0
        assert self.sim.commands[-1][1:] == (0.0, 0.0)
        believed = self.map.lattice
        wrong = (believed != UNKNOWN) & ((believed == OPEN) != (self.maze.lattice == OPEN))
        assert not wrong[1::2, ::2].any() and not wrong[::2, 1::2].any()
