"""A robot with a laser scanner, which does just as it is told. It starts at the map's origin."""

import math
import os
import signal

import numpy as np
import rclpy
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from micromouse.ros.conversions import convert
from micromouse.ros.node import LATCHED

TICK, TIMEOUT, REACH = 0.02, 0.5, 6.0  # s, s and m
BEARINGS = np.linspace(-math.pi, math.pi, 90, endpoint=False)


class SimulatedRobot(Node):
    def __init__(self):
        super().__init__("simulated_robot")
        self.pose, self.grid = np.zeros(3), None
        self.v = self.w = self.commanded_at = 0.0
        self.odometry = self.create_publisher(Odometry, "odom", 10)
        self.tf = self.create_publisher(TFMessage, "tf", 10)
        self.scans = self.create_publisher(LaserScan, "scan", 10)
        self.create_subscription(TwistStamped, "simulated_cmd_vel", self.obey, 1)
        self.create_subscription(OccupancyGrid, "map", self.take_map, LATCHED)
        self.create_timer(TICK, self.move)
        self.create_timer(0.2, self.scan)

    def now(self):
        return self.get_clock().now().nanoseconds / 1e9

    def obey(self, command):
        self.v, self.w = command.twist.linear.x, command.twist.angular.z
        self.commanded_at = self.now()

    def take_map(self, message):
        self.grid = convert.read_grid(message)

    def move(self):
        if self.now() - self.commanded_at > TIMEOUT:
            self.v = self.w = 0.0
        yaw = self.pose[2]
        self.pose += TICK * np.array([self.v * math.cos(yaw), self.v * math.sin(yaw), self.w])
        header = convert.header(self.now(), "odom")
        odometry = Odometry(header=header, child_frame_id="base_link")
        convert.write_odometry(odometry, *self.pose, self.v, self.w)
        self.odometry.publish(odometry)
        moved = convert.transform_message(header, "base_link", *self.pose)
        self.tf.publish(TFMessage(transforms=[moved]))

    def scan(self):
        """Walk along each ray, half a pixel at a time, to the first obstacle."""
        if (grid := self.grid) is None:
            return
        steps = np.arange(0.0, REACH, grid.resolution / 2)
        angles = BEARINGS + self.pose[2] - grid.origin[2]
        x, y = grid.to_pixels(self.pose[:2])
        columns = np.clip(x + np.outer(np.cos(angles), steps) / grid.resolution, 0, grid.width - 1)
        rows = np.clip(y + np.outer(np.sin(angles), steps) / grid.resolution, 0, grid.height - 1)
        hits = grid.data[rows.astype(int), columns.astype(int)] >= grid.threshold
        scan = LaserScan(header=convert.header(self.now(), "base_link"), range_max=REACH)
        scan.angle_min, scan.angle_max = float(BEARINGS[0]), float(BEARINGS[-1])
        scan.angle_increment = math.tau / len(BEARINGS)
        scan.ranges = np.where(hits.any(axis=1), steps[hits.argmax(axis=1)], np.inf).tolist()
        self.scans.publish(scan)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))  # rclpy may garble a KeyboardInterrupt
    rclpy.init()
    rclpy.spin(SimulatedRobot())
