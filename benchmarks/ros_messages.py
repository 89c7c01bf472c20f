"""What it saves to read a tick's fields from the serialised messages. Source the workspace."""

import time
from functools import partial
from timeit import timeit

from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message, serialize_message
from sensor_msgs.msg import Imu, Range

from micromouse.ros.conversions import packed

TICK = [
    (Odometry, packed.read_odometry),
    (Imu, packed.read_gyro),
    *[(Range, packed.read_range)] * 6,
]


def microseconds(function, *arguments):
    return 1e3 * timeit(partial(function, *arguments), timer=time.process_time, number=1000)


if __name__ == "__main__":
    messages = [(serialize_message(kind()), kind, read) for kind, read in TICK]
    built = sum(microseconds(deserialize_message, data, kind) for data, kind, _ in messages)
    direct = sum(microseconds(read, data) for data, _, read in messages)
    print(f"one tick's readings: {built:.0f} µs through rclpy, {direct:.1f} µs read directly")
