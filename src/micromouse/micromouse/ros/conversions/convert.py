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
from sensor_msgs.msg import Range
from std_msgs.msg import Header

from micromouse.errors import InputError
from micromouse.maze.geometry import Floats, Pose
from micromouse.maze.grid import OccupancyGrid, check_pixels
from micromouse.maze.walls import SOUTH, UNKNOWN, Maze, check_size
from micromouse.ros.conversions.packed import yaw_of
from micromouse.trajectory.trajectory import COLUMNS, Trajectory


def seconds(stamp: Time) -> float:
    return (stamp.sec * 10**9 + stamp.nanosec) / 1e9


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


def read_range(message: Range) -> float:
    return rep_117(message.range, message.min_range, message.max_range)


def rep_117(distance: float, least: float, most: float) -> float:
    """A Range's distance, with +inf for no return, which many drivers spell as `most` or more."""
    if distance >= most > 0:
        return math.inf
    return distance + 1e-7 if distance == least else distance  # it may have been rounded down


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


def read_maze(message: msg.Maze, verified: bool = False) -> Maze:
    """The whole map or, if `verified`, only what may be driven by."""
    check_size(message.width, message.height)
    rows, columns = 2 * message.height + 1, 2 * message.width + 1
    values = np.array((verified and message.verified) or message.lattice, np.uint8)
    if values.size != rows * columns or values.max() > UNKNOWN or message.heading > SOUTH:
        raise InputError(f"that is not a {message.width}x{message.height} maze")
    start, *goals = ((cell.x, cell.y) for cell in (message.start, *message.goals))
    return Maze(values.reshape(rows, columns), start, tuple(goals), message.heading)


def trajectory_message(head: Header, trajectory: Trajectory | None) -> msg.Trajectory:
    """Its times are counted from the header's stamp. None gives an empty message."""
    message = msg.Trajectory(header=head)
    if trajectory is not None:
        table = trajectory.starting_at(trajectory.t[0] - seconds(head.stamp)).table
        for name, column in zip(COLUMNS, table.T, strict=True):
            setattr(message, name, _packed("d", column))
    return message


def read_trajectory(message: msg.Trajectory) -> Trajectory | None:
    columns = [np.frombuffer(getattr(message, name), np.float64) for name in COLUMNS]
    if len({len(column) for column in columns}) > 1:
        raise InputError(f"its arrays {', '.join(COLUMNS)} differ in length")
    if not len(message.t):
        return None
    columns[0] = columns[0] + seconds(message.header.stamp)
    return Trajectory.from_columns(*columns)


def _packed(code: str, values: NDArray) -> array:
    packed = array(code)
    packed.frombytes(np.ascontiguousarray(values, code).data.cast("B"))
    return packed
