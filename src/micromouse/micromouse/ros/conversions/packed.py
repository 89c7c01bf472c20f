"""The few fields that a control tick needs, read straight from serialised messages.

rclpy takes longer to build one tick's messages than the whole stack takes to act on them: see
benchmarks/ros_messages.py. The bytes are CDR: four that give the byte order, and then the fields in
turn, each aligned to its own size.
A string is its length, and then its bytes.
"""

import math
from struct import Struct


def _layouts(fields: str) -> tuple[Struct, Struct]:
    """Big-endian and little-endian: a message's second byte says which it is."""
    return Struct(f">{fields}"), Struct(f"<{fields}")


_STAMP, _HEADER, _LENGTH = _layouts("iI"), _layouts("iII"), _layouts("I")
_POSE, _TWIST, _RANGE, _NUMBER = (
    _layouts("2d8x4d"),
    _layouts("d32xd"),
    _layouts("3f"),
    _layouts("d"),
)


def read_stamp(data: bytes) -> float:
    """The time of a Clock, a Header or any message that begins with one."""
    sec, nanosec = _STAMP[data[1]].unpack_from(data, 4)
    return (sec * 10**9 + nanosec) / 1e9


def read_range(data: bytes) -> tuple[float, ...]:
    """The stamp, min_range, max_range and range of a Range."""
    time, end = _header(data)
    field_of_view = _aligned(end + 1, 4)  # after the byte of radiation_type
    return time, *_RANGE[data[1]].unpack_from(data, field_of_view + 4)


def read_gyro(data: bytes) -> tuple[float, ...]:
    """The stamp and yaw rate of an Imu."""
    time, end = _header(data)
    angular_velocity = _aligned(end, 8) + 8 * (4 + 9)  # after the orientation and its covariance
    return time, *_NUMBER[data[1]].unpack_from(data, angular_velocity + 16)


def read_pose(data: bytes) -> tuple[float, float, float, float]:
    """The stamp, x, y and yaw of a PoseStamped."""
    time, end = _header(data)
    return time, *_planar(data, _aligned(end, 8))


def read_odometry(data: bytes) -> tuple[float, ...]:
    """The stamp, x, y, yaw, v and w of an Odometry."""
    time, end = _header(data)
    child_frame = _aligned(end, 4)
    (length,) = _LENGTH[data[1]].unpack_from(data, child_frame)
    pose = _aligned(child_frame + 4 + length, 8)
    twist = pose + 8 * (7 + 36)  # after the pose and its covariance
    return time, *_planar(data, pose), *_TWIST[data[1]].unpack_from(data, twist)


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    """The heading of a quaternion, whether or not it is normalised."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


def _header(data: bytes) -> tuple[float, int]:
    """The stamp, and where the frame's name ends."""
    sec, nanosec, length = _HEADER[data[1]].unpack_from(data, 4)
    return (sec * 10**9 + nanosec) / 1e9, 16 + length


def _aligned(position: int, size: int) -> int:
    return position + (4 - position) % size  # counted from after the first four bytes


def _planar(data: bytes, position: int) -> tuple[float, float, float]:
    x, y, qx, qy, qz, qw = _POSE[data[1]].unpack_from(data, position)
    return x, y, yaw_of(qx, qy, qz, qw)
