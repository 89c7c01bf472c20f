"""The `gazebo` node: what a base's firmware would do, between ros_gz_bridge and the stack.

Takes `cmd_vel` and the bridge's `gz/...` topics. Gives `ir/NAME`, `odom`, `imu` and `tf`, as every
base does, and `sim/truth`. It keeps time by Gazebo's stamps alone, so a pause is no timeout.
"""

import math
from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, LaserScan

from micromouse.control.differences import Differences
from micromouse.errors import InputError
from micromouse.hardware.driver import COMMAND_TIMEOUT
from micromouse.maze.formats import load_maze
from micromouse.maze.geometry import Pose, clearance
from micromouse.maze.walls import WALL
from micromouse.ros.commands import subscribe_commands
from micromouse.ros.conversions import convert
from micromouse.ros.conversions.course import with_ends
from micromouse.ros.drive_topics import OdometryTopics, RangeTopics
from micromouse.ros.node import RobotNode
from micromouse.ros.trace import TraceFile
from micromouse.sim.gazebo.scans import CONDITIONS, Scans
from micromouse.sim.ir import IrSensors

IR_SOURCES = ("gpu_lidar", "raycast")
_TOUCHING = 1e-4  # m; the physics keeps bodies from overlapping
_DEPTH = 60


class GazeboNode(RobotNode):
    def __init__(self, **options: Any):
        super().__init__("gazebo", **options)
        ask, robot = self.parameter, self.robot
        maze = load_maze(ask("maze", "classic-1", "The maze that the world was made from"), robot)
        start = ask("start", "", "The start cell as X,Y, if not the maze's own")
        goal = ask("goal", "", "The goal cells as 'X,Y X,Y', if not the maze's own")
        source = ask("ir", "gpu_lidar", "gpu_lidar, or raycast where Gazebo cannot render")
        seed = ask("seed", 0, "Seed of the IR sensors' errors")
        trace = ask("trace", "", "A CSV file to write the true path to")
        about = "Make Gazebo wait for the stack from the outset, and not once that falls behind"
        lock_step = ask("lock_step", False, about)
        if source not in IR_SOURCES or seed < 0:
            raise InputError(f"ir is {' or '.join(IR_SOURCES)}, and seed cannot be negative")
        self._maze = maze = with_ends(maze, start, goal).assuming(WALL)
        self._rays = IrSensors(maze, robot, CONDITIONS, seed) if source == "raycast" else None
        self._scans = Scans(robot, seed)
        if self._rays:
            self._rays.read(0.0, (0.0, 0.0, 0.0))  # compile now, and not under way
        self._touches((0.0, 0.0, 0.0))
        self._trace = TraceFile(trace) if trace else None

        self._sensors = {f"ir_{sensor.name}": n for n, sensor in enumerate(robot.sensors)}
        self._stamps, self._distances = ([math.nan] * len(robot.sensors) for _ in range(2))
        self._wheels, self._truth = Differences(), Differences()
        self._held: tuple[float, ...] | None = None  # odometry that waits for its tick's readings
        self._heard = dict.fromkeys(["gyro"] * robot.gyro + ["rays"] * bool(self._rays), -math.inf)
        self._yaw_rate = math.nan
        self._moving, self._commanded_at = False, -math.inf
        self._contacts, self._touching = 0, False

        self._ranges, self._odometry = RangeTopics(self), OdometryTopics(self)
        self._drive = self.create_publisher(Twist, "gz/cmd_vel", 1)
        self._truth_topic = self.create_publisher(Odometry, "sim/truth", 100)
        subscribe_commands(self, self._obey)
        self.create_subscription(Odometry, "gz/odom", self._take_odometry, _DEPTH)
        self.create_subscription(Odometry, "gz/ground_truth", self._take_truth, _DEPTH)
        self.create_subscription(Imu, "gz/imu", self._take_gyro, _DEPTH)
        if not self._rays:
            self.create_subscription(LaserScan, "gz/ir", self._take_scan, _DEPTH)
        self._pace = None
        if find_spec("ros_gz_interfaces"):  # which comes with the bridge
            from micromouse.ros.world_pace import WorldPace

            self._pace = WorldPace(self, lock_step)

    def figures(self) -> dict[str, object]:
        return {"time": self._wheels.time, "contacts": self._contacts}

    def close(self) -> None:
        self._send(0.0, 0.0)
        self.flush(self._drive)
        if self._trace:
            self._trace.close()
        self.get_logger().info(f"{self._contacts} contacts")

    def _obey(self, v: float, w: float) -> None:
        self._commanded_at = self._wheels.time
        self._send(v, w)
        self.report("commands", "")

    def _send(self, v: float, w: float) -> None:
        self._moving = bool(v or w)
        command = Twist()
        command.linear.x, command.angular.z = v, w
        self._drive.publish(command)

    def _take_odometry(self, message: Odometry) -> None:
        now = convert.seconds(message.header.stamp)
        if now < self._wheels.time:  # the world was reset
            self._send(0.0, 0.0)
            self._held, self._heard = None, dict.fromkeys(self._heard, -math.inf)
            self.report("contact", "")
        elif self._moving and now - self._commanded_at >= COMMAND_TIMEOUT:
            # DiffDrive would obey the last command for ever.
            self._send(0.0, 0.0)
            self.report("commands", f"none for {COMMAND_TIMEOUT} s, so the motors are stopped")
        if self._held:  # a reading went missing
            self._odometry.publish(self._wheels.time, self._held)
        if self._pace:
            self._pace.ticked(now, self._moving)
        self._held = self._wheels.add(now, convert.read_pose(message.pose.pose))
        self._release()

    def _take_gyro(self, message: Imu) -> None:
        self._heard["gyro"] = convert.seconds(message.header.stamp)
        self._yaw_rate = message.angular_velocity.z
        self._release()

    def _release(self) -> None:
        """Odometry sets the stack going, so it goes out after the other readings of its tick."""
        now, tick = self._wheels.time, 1 / self.robot.control_rate
        if self._held and all(stamp > now - 0.9 * tick for stamp in self._heard.values()):
            self._odometry.publish(now, self._held, self._yaw_rate)
            self._held = None

    def _take_scan(self, message: LaserScan) -> None:
        # Gazebo calls the frame MODEL::LINK::SENSOR, and the bridge puts slashes for the colons.
        number = self._sensors.get(message.header.frame_id.rpartition("/")[2])
        if number is not None:
            self._stamps[number] = convert.seconds(message.header.stamp)
            self._distances[number] = self._scans.reading(number, message.ranges)
            self._ranges.publish(self._stamps, self._distances)

    def _take_truth(self, message: Odometry) -> None:
        now, pose = convert.seconds(message.header.stamp), convert.read_pose(message.pose.pose)
        if self._rays:
            self._rays.read(now, pose)
            self._ranges.publish(self._rays.stamps.tolist(), self._rays.ranges.tolist())
            self._heard["rays"] = now
            self._release()
        motion = self._truth.add(now, pose)
        if self._trace:
            self._trace.write(now, motion)
        if self._truth_topic.get_subscription_count():
            truth = Odometry(header=convert.header(now, self.frame("map", "map")))
            convert.write_odometry(truth, *motion)
            self._truth_topic.publish(truth)
        touched, self._touching = self._touching, self._touches(pose)
        if self._touching and not touched:
            self._contacts += 1
            self.report("contact", f"touched a wall at {pose[0]:.3f}, {pose[1]:.3f} at {now:.2f} s")

    def _touches(self, pose: Pose) -> bool:
        return clearance(self._maze.lattice, self.robot.footprint, *pose, _TOUCHING) < _TOUCHING
