"""The `sim` node: the embedded simulator in place of a robot's base.

Takes `cmd_vel`. Gives `ir/NAME`, `odom`, `imu`, `tf`, `/clock`, and `sim/truth` for judges.
The service `sim/carry_back` sets the robot down at the start.
"""

import math
from time import monotonic
from typing import Any

from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from micromouse import warm_up
from micromouse.errors import InputError
from micromouse.hardware.driver import COMMAND_TIMEOUT
from micromouse.maze.formats import load_maze
from micromouse.maze.geometry import cell_pose
from micromouse.ros.commands import subscribe_commands
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import with_ends
from micromouse.ros.drive_topics import OdometryTopics, RangeTopics
from micromouse.ros.lock_step import LockStep
from micromouse.ros.node import RobotNode
from micromouse.ros.trace import TraceFile
from micromouse.sim.simulator import Simulator


class SimNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("sim", **options)
        declare = self.parameter
        maze = load_maze(declare("maze", "classic-1", "A maze file or a bundled name"), self.robot)
        start = declare("start", "", "The start cell as X,Y, if not the maze's own")
        goal = declare("goal", "", "The goal cells as 'X,Y X,Y', if not the maze's own")
        conditions = declare("conditions", "standard", "Errors: ideal, standard, harsh or a file")
        seed = declare("seed", 0, "Seed of the simulated errors")
        factor = declare(
            "real_time_factor", 1.0, "Most simulated seconds in a real one; 0 for no limit"
        )
        lock_step = declare(
            "lock_step", True, "Hold the clock until the stack has dealt with each tick"
        )
        patience = declare("patience", 5.0, "Real seconds that the clock waits for a silent node")
        trace = declare("trace", "", "A CSV file to write the true path to")
        if seed < 0 or factor < 0 or patience <= 0 or not (lock_step or factor):
            raise InputError(
                "seed and real_time_factor cannot be negative, patience must be above 0,"
                " and real_time_factor can be 0 only with lock_step"
            )
        self.maze = with_ends(maze, start, goal)
        self.simulator = Simulator(self.maze, self.robot, conditions, seed)
        warm_up.simulating(self.robot)

        self._command, self._commanded_at = (0.0, 0.0), -math.inf
        self._period = 1 / self.robot.control_rate / factor if factor else 0.0
        self._due = 0.0
        self._trace = TraceFile(trace) if trace else None
        self._truth = Odometry(header=convert.header(0.0, self.frame("map", "map")))

        self.ranges, self.odometry = RangeTopics(self), OdometryTopics(self)
        self.clock = self.outlet(Clock, "/clock", 10, lambda now: Clock(clock=convert.stamp(now)))
        self._truth_topic = self.create_publisher(Odometry, "sim/truth", 100)
        subscribe_commands(self, self._obey)
        self.create_service(Trigger, "sim/carry_back", self._carry_back)
        self._stack = LockStep(self, self._advance, patience) if lock_step else None
        # In lock-step the stack's reports drive the clock, unless they come sooner than real time.
        # Do not pause this timer: after each reset, EventsExecutor queues an overdue timer once
        # more, and slow steps would multiply until the node answered nothing else.
        self.every(max(self._period, 1e-3) if factor else 0.01, self._advance)

    def now(self) -> float:
        return self.simulator.time

    def figures(self) -> dict[str, object]:
        figures = {"time": self.simulator.time, "contacts": self.simulator.contacts}
        return figures | ({"waiting for": self._stack.awaited()} if self._stack else {})

    def settled(self) -> bool:
        return self._command == (0.0, 0.0) and abs(self.simulator.truth[3]) < 0.01

    def close(self) -> None:
        if self._trace:
            self._trace.close()
        (v, w), contacts = self._command, self.simulator.contacts
        self.get_logger().info(f"{contacts} contacts; last command {v:g} m/s, {w:g} rad/s")

    def publish_readings(self) -> None:
        simulator = self.simulator
        self.clock.send(convert.stamped(self.now()))
        self.ranges.publish(simulator.stamps.tolist(), simulator.ranges.tolist())
        self.odometry.publish(self.now(), simulator.odometry, simulator.yaw_rate)

    def _obey(self, v: float, w: float) -> None:
        self._command, self._commanded_at = (v, w), self.simulator.time
        self.report("commands", "")

    def _advance(self) -> None:
        now = monotonic()
        if now >= self._due and (self._stack is None or self._stack.may_step()):
            self._due = max(self._due, now - self._period) + self._period
            self._step()

    def _step(self) -> None:
        simulator = self.simulator
        if any(self._command) and simulator.time - self._commanded_at > COMMAND_TIMEOUT - 1e-9:
            self._command = (0.0, 0.0)
            self.report("commands", f"none for {COMMAND_TIMEOUT} s, so the motors are stopped")
        contacts = simulator.contacts
        simulator.step(*self._command)
        if self._stack:
            self._stack.stepped(self.now())
        self.publish_readings()
        self._record()
        if simulator.contacts and not contacts:
            x, y, _ = simulator.pose
            self.report("contact", f"touched a wall at {x:.3f}, {y:.3f} at {simulator.time:.2f} s")

    def _record(self) -> None:
        now, truth = self.simulator.time, self.simulator.truth
        if self._trace:
            self._trace.write(now, truth)
        if self._truth_topic.get_subscription_count():
            self._truth.header.stamp = convert.stamp(now)
            convert.write_odometry(self._truth, *truth)
            self._truth_topic.publish(self._truth)

    def _carry_back(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.simulator.place(cell_pose(self.maze.start, self.maze.heading, self.robot.cell))
        response.success = True
        return response
