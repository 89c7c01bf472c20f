"""Between the core's values and messages. Large arrays are copied whole, never through lists."""

import math
from array import array

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose as PoseMessage
from geometry_msgs.msg import PoseStamped, TransformStamped
from micromouse_msgs import msg
from nav_msgs.msg import OccupancyGrid as GridMessage
from nav_msgs.msg import Odometry, Path
from numpy.typing import NDArray
from std_msgs.msg import Header

from micromouse.errors import InputError
from micromouse.faults import Cause, Fault
from micromouse.maze.geometry import Floats, Pose
from micromouse.maze.grid import OccupancyGrid, check_pixels
from micromouse.maze.walls import Maze
from micromouse.recording.messages import read_maze as read_maze
from micromouse.recording.messages import read_range as read_range
from micromouse.recording.messages import read_trajectory as read_trajectory
from micromouse.recording.messages import rep_117 as rep_117
from micromouse.recording.messages import seconds as seconds
from micromouse.ros.conversions.packed import yaw_of
from micromouse.trajectory.trajectory import COLUMNS, Trajectory


def stamp(time: float) -> Time:
    sec, nanosec = divmod(round(time * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def stamped(time: float) -> float:
    """The time as it is read from a message."""
    return round(time * 1e9) / 1e9


def oriented(yaw: float) -> float:
    """The yaw as it is read from a message, to the last bit."""
    return yaw_of(0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))


def header(time: float, frame: str = "") -> Header:
    return Header(stamp=stamp(time), frame_id=frame)


def fault_message(fault: Fault) -> msg.Fault:
    return msg.Fault(cause=int(fault.cause), text=fault.text)


def read_fault(message: msg.Fault) -> Fault:
    return Fault(Cause(message.cause), message.text)


def read_pose(message: PoseMessage) -> Pose:
    turn = message.orientation
    return message.position.x, message.position.y, yaw_of(turn.x, turn.y, turn.z, turn.w)


def write_pose(message: PoseMessage, x: float, y: float, yaw: float) -> None:
    message.position.x, message.position.y = float(x), float(y)
    message.orientation.z, message.orientation.w = math.sin(yaw / 2), math.cos(yaw / 2)


def pose_message(head: Header, x: float, y: float, yaw: float) -> PoseStamped:
    message = PoseStamped(header=head)
    write_pose(message.pose, x, y, yaw)
    return message


def path_message(head: Header, poses: Floats) -> Path:
    """From rows of x, y and yaw."""
    return Path(header=head, poses=[pose_message(head, *pose) for pose in poses.tolist()])


def transform_message(
    head: Header, child: str, x: float, y: float, yaw: float, z: float = 0.0
) -> TransformStamped:
    message = TransformStamped(header=head, child_frame_id=child)
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y, shift.z = float(x), float(y), float(z)
    turn.z, turn.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return message


def write_odometry(message: Odometry, x: float, y: float, yaw: float, v: float, w: float) -> None:
    write_pose(message.pose.pose, x, y, yaw)
    message.twist.twist.linear.x, message.twist.twist.angular.z = float(v), float(w)


def grid_message(head: Header, grid: OccupancyGrid) -> GridMessage:
    message = GridMessage(header=head)
    message.data = _packed("b", grid.data)
    info = message.info
    info.map_load_time, info.resolution = head.stamp, float(grid.resolution)
    info.width, info.height = grid.width, grid.height
    write_pose(info.origin, *grid.origin)
    return message


def read_grid(message: GridMessage) -> OccupancyGrid:
    info = message.info
    check_pixels(info.width, info.height)
    if len(message.data) != info.width * info.height:
        raise InputError(f"a {info.width}x{info.height} map came with {len(message.data)} values")
    data = np.frombuffer(message.data, np.int8).reshape(info.height, info.width)
    resolution = float(str(np.float32(info.resolution)))  # 0.05 again, and not 0.050000000745
    return OccupancyGrid(data, resolution, read_pose(info.origin))


def maze_message(head: Header, maze: Maze, verified: Maze | None = None) -> msg.Maze:
    message = msg.Maze(header=head, width=maze.width, height=maze.height, heading=int(maze.heading))
    message.lattice = _packed("B", maze.lattice)
    if verified is not None and verified is not maze:
        message.verified = _packed("B", verified.lattice)
    message.start, *goals = (msg.Cell(x=int(x), y=int(y)) for x, y in (maze.start, *maze.goals))
    message.goals = goals
    return message


def trajectory_message(head: Header, trajectory: Trajectory | None) -> msg.Trajectory:
    """Its times are counted from the header's stamp. None gives an empty message."""
    message = msg.Trajectory(header=head)
    if trajectory is not None:
        table = trajectory.starting_at(trajectory.t[0] - seconds(head.stamp)).table
        for name, column in zip(COLUMNS, table.T, strict=True):
            setattr(message, name, _packed("d", column))
    return message


def _packed(code: str, values: NDArray) -> array:
    packed = array(code)
    packed.frombytes(np.ascontiguousarray(values, code).data.cast("B"))
    return packed
