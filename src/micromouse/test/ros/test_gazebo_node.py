"""The `gazebo` node, given the bridge's messages by hand, and the bridge's table."""

import math

import numpy as np
import pytest
import yaml
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, LaserScan, Range

from micromouse import load_robot
from micromouse.ros.conversions import convert
from micromouse.sim.gazebo.world import CONTROL_SERVICE
from micromouse.sim.optics import fan_angles
from micromouse_testing.gazebo_race import TABLE
from micromouse_testing.stand_in_bridge import CONVERSIONS

#: What bridge_config.cpp of ros_gz_bridge reads in every release from Jazzy on.
KEYS = {"ros_topic_name", "gz_topic_name", "ros_type_name", "gz_type_name", "direction"}
OPTIONAL_KEYS = {"publisher_queue", "subscriber_queue", "lazy"}


class Feed:
    def __init__(self, ros, **parameters):
        self.ros = ros
        ros.start("gazebo", maze="small-1", **parameters)
        kinds = {"gz/odom": Odometry, "gz/ground_truth": Odometry, "gz/imu": Imu}
        kinds |= {"cmd_vel": TwistStamped} | ({} if parameters else {"gz/ir": LaserScan})
        self.topics = {name: ros.node.create_publisher(k, name, 100) for name, k in kinds.items()}
        self.odom, self.left = ros.listen(Odometry, "odom"), ros.listen(Range, "ir/left")
        self.drive = ros.listen(Twist, "gz/cmd_vel")
        ros.wait_until(lambda: all(t.get_subscription_count() for t in self.topics.values()))
        ros.wait_for_report("gazebo", "OK")

    def tick(self, time, x=0.0, truth=(0.09, 0.09, math.pi / 2)):
        heard, head = len(self.odom), convert.header(time)
        for topic, pose in ("gz/odom", (x, 0, 0)), ("gz/ground_truth", truth):
            message = Odometry(header=head)
            convert.write_pose(message.pose.pose, *pose)
            self.topics[topic].publish(message)
        self.topics["gz/imu"].publish(Imu(header=head))
        self.ros.wait_until(lambda: len(self.odom) > heard)

    def command(self, v):
        heard, message = len(self.drive), TwistStamped()
        message.twist.linear.x = v
        self.topics["cmd_vel"].publish(message)
        self.ros.wait_until(lambda: len(self.drive) > heard)

    def speeds(self, count):
        self.ros.wait_until(lambda: len(self.drive) >= count)
        return [command.linear.x for command in self.drive]


def test_the_table_holds_only_what_the_bridge_understands():
    for row in yaml.safe_load(TABLE.read_text()):
        assert KEYS <= set(row) <= KEYS | OPTIONAL_KEYS
        assert (row["ros_type_name"], row["gz_type_name"], row["direction"]) in CONVERSIONS


def test_readings_are_passed_on_and_stale_commands_are_not(ros):
    feed = Feed(ros)
    angles = fan_angles(load_robot("club").sensors[0], 0.012)
    for number, distance in enumerate([0.1, 1.1, math.inf, -math.inf]):
        head = convert.header(0.01 * number, "mouse/base_link/ir_left")
        feed.topics["gz/ir"].publish(LaserScan(header=head, ranges=list(distance / np.cos(angles))))
    ros.wait_until(lambda: len(feed.left) == 4)
    wanted = [0.1, math.inf, math.inf, -math.inf]
    assert [reading.range for reading in feed.left] == pytest.approx(wanted, rel=0.05)
    assert feed.left[0].header.frame_id == "ir_left"

    feed.tick(5.0)
    feed.command(0.5)
    seen = len(ros.diagnostics)
    ros.wait_until(lambda: len(ros.diagnostics) > seen + 1)  # a pause: a second or more
    feed.tick(5.1, x=0.05)
    assert feed.odom[-1].twist.twist.linear.x == pytest.approx(0.5)
    assert feed.speeds(1) == [0.5]
    feed.tick(5.21, x=0.1)
    assert feed.speeds(2) == [0.5, 0.0]
    ros.wait_for_report("gazebo", "motors are stopped")

    feed.command(0.25)
    feed.tick(0.01)  # a reset
    assert feed.speeds(4) == [0.5, 0.0, 0.25, 0.0]
    assert feed.odom[-1].twist.twist.linear.x == 0.0


def test_raycast_ranges_come_from_the_true_pose_and_a_contact_is_reported(ros):
    feed = Feed(ros, ir="raycast")
    for tick in range(1, 12):
        feed.tick(tick / 100, truth=(0.1, 0.09, math.pi / 2))
    ros.wait_until(lambda: len(feed.left) == 11)
    assert sorted(r.range for r in feed.left)[5] == pytest.approx(
        0.1 - 0.025 - 0.006, rel=0.1
    )  # its shade
    feed.tick(0.12, truth=(0.046, 0.09, math.pi / 2))
    ros.wait_for_report("gazebo", "touched a wall")


def test_the_world_is_stepped_for_a_lagging_stack_and_set_free_until_it_runs(ros):
    control, asked = pytest.importorskip("ros_gz_interfaces.srv").ControlWorld, []

    def note(request, response):
        asked.append((request.world_control.pause, request.world_control.multi_step))
        return response

    ros.node.create_service(control, CONTROL_SERVICE, note)
    poses = ros.node.create_publisher(PoseStamped, "pose", 1)
    feed = Feed(ros)
    for time in np.arange(1.1, 3.0, 0.01).tolist():  # until the pose and the service are found
        poses.publish(PoseStamped(header=convert.header(1.0)))
        feed.command(0.5)
        feed.tick(time)
        if asked:
            break
    assert asked[:1] == [(True, 2)]
    feed.command(0.0)
    feed.tick(5.0)
    ros.wait_until(lambda: asked[-2:] == [(False, 0)] * 2, "it to ask again, as no tick comes")
