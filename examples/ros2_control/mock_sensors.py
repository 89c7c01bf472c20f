"""Puts the mock hardware in a maze: mock_sensors.py MAZE ROBOT. A real robot has no need of it.

Mock wheels obey at once and never slip, so their odometry is where the robot truly is. What is set
here takes two updates to reach a broadcaster. So the ranges are those of a little further on, and
the gyro is taken from the command: a late one would disagree with the wheels, as in a skid.
"""

import math
import os
import signal
import sys

import numpy as np
import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from std_msgs.msg import Float64MultiArray

from micromouse import load_maze, load_robot
from micromouse.maze.geometry import cell_pose, clearance
from micromouse.maze.walls import WALL
from micromouse.ros.conversions import convert
from micromouse.sim.gazebo.scans import CONDITIONS
from micromouse.sim.ir import IrSensors


class MockSensors(Node):
    def __init__(self, maze, robot):
        super().__init__("mock_sensors")
        self.maze, self.robot = maze.assuming(WALL), robot
        self.start = cell_pose(maze.start, maze.heading, robot.cell)
        self.sensors, self.began = IrSensors(self.maze, robot, CONDITIONS), None
        self.ranges = self.create_publisher(Float64MultiArray, "mock_ranges/commands", 1)
        self.gyro = self.create_publisher(Float64MultiArray, "mock_gyro/commands", 1)
        self.create_subscription(Odometry, "diff_drive_controller/odom", self.sense, 1)
        self.create_subscription(TwistStamped, "diff_drive_controller/cmd_vel", self.turn, 1)
        self.command = Twist()

    def turn(self, command):
        self.command = command.twist
        self.gyro.publish(Float64MultiArray(data=[command.twist.angular.z]))

    def sense(self, odometry):
        now = convert.seconds(odometry.header.stamp)
        self.began = self.began or now
        (x, y, yaw), (ahead, left, turn) = self.start, convert.read_pose(odometry.pose.pose)
        cos, sin = math.cos(yaw), math.sin(yaw)
        pose = x + cos * ahead - sin * left, y + sin * ahead + cos * left, yaw + turn
        lead = 2 / self.robot.control_rate
        step, heading = lead * self.command.linear.x, pose[2] + lead * self.command.angular.z
        soon = pose[0] + step * math.cos(heading), pose[1] + step * math.sin(heading), heading
        self.sensors.read(now - self.began, soon)
        # The controller drops what is not finite. Past max_range is no return, and 0 is too near.
        ranges = np.nan_to_num(self.sensors.ranges, nan=0.0, neginf=0.0, posinf=100.0)
        self.ranges.publish(Float64MultiArray(data=ranges.tolist()))
        self.gyro.publish(Float64MultiArray(data=[self.command.angular.z]))  # at rest, none comes
        if clearance(self.maze.lattice, self.robot.footprint, *pose, 0.001) <= 0:
            self.get_logger().error("the robot touches a wall", throttle_duration_sec=5.0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))  # rclpy may garble a KeyboardInterrupt
    rclpy.init()
    robot = load_robot(sys.argv[2])
    rclpy.spin(MockSensors(load_maze(sys.argv[1], robot), robot))
