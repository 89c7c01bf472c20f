"""Checks of a finished trajectory, which take nothing on trust from the planner that made it."""

import math

import numpy as np

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats, clearance
from micromouse.maze.walls import Lattice, Maze
from micromouse.robot.description import Footprint, Robot
from micromouse.trajectory.limits import Limits, motor_use, tyre_use
from micromouse.trajectory.sampling import BATCH
from micromouse.trajectory.trajectory import YAW, Trajectory, X, Y

ROUNDING = 1e-3  #: the share by which a limit may seem exceeded, from taking differences
_SLIGHT = 0.01  # a share of the pace that is not worth slowing for


def faults(trajectory: Trajectory, maze: Maze, robot: Robot, margin: float = 0.0) -> list[str]:
    """What is wrong with a trajectory: nothing, if it keeps the robot's margin and limits."""
    if not np.isfinite(trajectory.table).all():
        return ["is not finite"]
    use = limit_use(trajectory, robot)
    found = [f"exceeds {name}" for name, share in use.items() if share > 1 + ROUNDING]
    if least_gap(trajectory, maze, robot) < max(max(margin, robot.margin) - 1e-9, 1e-9):
        found.append("is inside the margin")
    return found


def limit_use(trajectory: Trajectory, robot: Robot, alone: bool = False) -> dict[str, float]:
    """The peak share of each limit that is used, from the poses alone.

    `slide` is sideways speed, as a share of 2 mm/s plus 1% of the speed ahead. With `alone`, the
    force that turning takes is left out of `grip` and `motors`.
    """
    table, limits = trajectory.table, limits_of(robot, alone)
    firsts = range(0, len(table), BATCH)
    uses = [_limit_use(Trajectory(table[i : i + BATCH + 2]), robot, limits) for i in firsts]
    return {name: float(np.max([use[name] for use in uses])) for name in uses[0]}


def limits_of(robot: Robot, alone: bool) -> Limits:
    limits = Limits.of(robot)
    return limits._replace(spin_grip=math.inf, lever=0.0, arm=0.0) if alone else limits


def slowing(use: dict[str, float]) -> float:
    """How many times slower a trajectory of that `limit_use` must go. Forces go with the square."""
    forces = max(use["grip"], use.get("yaw_accel", 0))
    return max(use.get("speed", 0), use.get("yaw_rate", 0), use["motors"], math.sqrt(forces))


def within_budget(trajectory: Trajectory, robot: Robot, at_least: float = 1.0) -> Trajectory:
    """Evenly slower from the same moment, if its speeds ask too much of a wheel."""
    steps, v, w = np.diff(trajectory.t), trajectory.v, trajectory.w
    a, alpha = np.diff(v) / steps, np.diff(w) / steps
    v, w = (v[1:] + v[:-1]) / 2, (w[1:] + w[:-1]) / 2
    grip, motors = _peak_use(Limits.of(robot), v, w, a, v * w, alpha)
    times = max(slowing({"grip": grip, "motors": motors}), at_least)
    if times <= 1 + _SLIGHT:
        return trajectory
    return trajectory.slowed(1 / times).starting_at(trajectory.t[0])


def _limit_use(trajectory: Trajectory, robot: Robot, limits: Limits) -> dict[str, float]:
    t, yaw = trajectory.t, trajectory.yaw
    steps = np.diff(t)
    spans = (steps[1:] + steps[:-1]) / 2
    velocity, w = np.diff(trajectory.x + 1j * trajectory.y) / steps, np.diff(yaw) / steps
    # Turned into the robot's frame, the real part is ahead and the imaginary part to the left.
    accel = np.diff(velocity) / spans * np.exp(-1j * yaw[1:-1])
    velocity *= np.exp(-0.5j * (yaw[1:] + yaw[:-1]))
    speed = (velocity.real[1:] + velocity.real[:-1]) / 2
    alpha, rate = np.diff(w) / spans, (w[1:] + w[:-1]) / 2
    grip, motors = _peak_use(limits, speed, rate, accel.real.copy(), accel.imag.copy(), alpha)
    shares: dict[str, Floats | float] = {
        "speed": velocity.real / robot.speed,
        "grip": grip,
        "motors": motors,
        "yaw_rate": w / robot.yaw_rate,
        "yaw_accel": alpha / robot.yaw_accel,
        "slide": velocity.imag / (0.002 + 0.01 * np.abs(velocity.real)),
    }
    return {name: float(np.abs(share).max(initial=0)) for name, share in shares.items()}


@kernel
def _peak_use(
    limits: Limits, v: Floats, w: Floats, a: Floats, cornering: Floats, alpha: Floats
) -> tuple[float, float]:
    grip = motors = 0.0
    for i in range(len(v)):
        grip = max(grip, tyre_use(limits, v[i], a[i], cornering[i], alpha[i]))
        motors = max(motors, motor_use(limits, v[i], w[i], a[i], alpha[i]))
    return grip, motors


def least_gap(trajectory: Trajectory, maze: Maze, robot: Robot) -> float:
    """The least distance from the body to a wall or post, between the samples as well as at them.

    Unknown walls count as present. It is 0 on contact, and at most a quarter of a cell.
    """
    return _least_gap(trajectory.table, maze.lattice, robot.footprint)


@kernel
def _least_gap(table: Floats, lattice: Lattice, body: Footprint) -> float:
    # A gap closes no faster than the body sweeps, so wide gaps are crossed in long strides.
    shortest = body.cell / 400
    reach = math.hypot(max(body.front, body.rear), body.width / 2)
    last = len(table) - 1
    least = clearance(
        lattice, body, table[last, X], table[last, Y], table[last, YAW], body.cell / 4
    )
    ahead = 0.0  # the sweep from this sample to the next look
    for i in range(last):
        x, y, yaw = table[i, X], table[i, Y], table[i, YAW]
        dx, dy, turn = table[i + 1, X] - x, table[i + 1, Y] - y, table[i + 1, YAW] - yaw
        sweep = math.hypot(dx, dy) + reach * abs(turn)
        while ahead < sweep:
            u = ahead / sweep
            cap = least + body.cell / 16
            gap = clearance(lattice, body, x + u * dx, y + u * dy, yaw + u * turn, cap)
            least = min(least, gap)
            ahead += max(gap - least, shortest)
        ahead -= sweep
    return least
