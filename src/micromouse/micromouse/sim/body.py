"""The simulated body, which moves by the forces of its two tyres until it meets a wall.

A tyre pushes as hard as it takes to keep its patch of floor from sliding, up to its grip. Forces
are in shares of the robot's limits, so that with f ahead at each wheel, and c sideways,

    a = accel (f_left + f_right) / 2      dw/dt = spin_grip (f_right - f_left) / 2

and a tyre skids when √(f² + c²) would pass `GRIP_RESERVE` times its share of the weight.
"""

import math
from dataclasses import dataclass

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.robot.description import Footprint
from micromouse.sim.arena import Grid, within

GRIP_RESERVE = 1.25  #: tyres and motors give this multiple of the robot's limits, and no more
_CONTACT_STEP = 0.0002  # m of travel between checks, when a wall is near
_ROUNDS = 12  # of sharing the forces between the tyres, when one skids


@dataclass
class Body:
    """In true metres. Speeds are means over the last step."""

    footprint: Footprint
    grid: Grid
    track: float
    # What the tyres give, each with the others at zero
    accel: float
    braking: float
    lateral: float
    spin_grip: float
    slip: float  #: share of a wheel's speed that is lost at full force
    side_slip: float  #: angle between heading and travel at full cornering
    to_skids: float  #: share of the weight that full acceleration moves on to a skid
    to_outside: float  #: share of the inner wheel's weight that full cornering moves to the outer
    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0
    v: float = 0.0
    sideways: float = 0.0  #: speed to the left
    w: float = 0.0
    # Where it last met a wall
    contact_x: float = 0.0
    contact_y: float = 0.0
    contact_yaw: float = 0.0


@kernel
def push(body: Body, left: float, right: float, dt: float) -> None:
    """Change the body's speeds by one step of its tyres' forces, given the speeds of their rims.

    The step is implicit, since a tyre is far too stiff for any other kind.
    """
    cos, sin = math.cos(body.w * dt), math.sin(body.w * dt)
    v, sideways = cos * body.v + sin * body.sideways, cos * body.sideways - sin * body.v
    arm = body.track / 2
    gap_left, gap_right = left - (v - arm * body.w), right - (v + arm * body.w)
    # The limits were measured with some weight on a skid, so an unloaded tyre could give more.
    limit = body.accel if (gap_left + gap_right) * v >= 0 else body.braking
    ahead = dt * limit / (1 - GRIP_RESERVE * body.to_skids)
    spin, across = dt * arm * body.spin_grip, dt * body.lateral

    # What a unit of force at a wheel closes of its own gap, slip included, and of the other's
    slip = body.slip / (1 - GRIP_RESERVE * body.to_skids)
    own_left = (ahead + spin) / 2 + slip * abs(left)
    own_right = (ahead + spin) / 2 + slip * abs(right)
    other, own_across = (ahead - spin) / 2, across + body.side_slip * abs(v)
    determinant = own_left * own_right - other * other
    f_left = (own_right * gap_left - other * gap_right) / determinant
    f_right = (own_left * gap_right - other * gap_left) / determinant
    shift = _to_the_right(body, -sideways / own_across)
    c_left, c_right = -sideways / own_across * (1 - shift), -sideways / own_across * (1 + shift)

    # Projected Gauss-Seidel: cut each tyre's force to its grip, and let the other make up for it.
    for turn in range(_ROUNDS):
        pitching = min(abs(f_left + f_right) / 2 * ahead / (dt * limit), GRIP_RESERVE)
        grip = GRIP_RESERVE * (1 - body.to_skids * pitching)
        shift = _to_the_right(body, (c_left + c_right) / 2)
        on_left, on_right = grip * (1 - shift), grip * (1 + shift)
        grips = f_left**2 + c_left**2 <= on_left**2 and f_right**2 + c_right**2 <= on_right**2
        if grips and turn == 0:
            break
        f_left = (gap_left - other * f_right) / own_left
        c_left -= sideways / own_across + (c_left + c_right) / 2
        f_left, c_left = _within_grip(f_left, c_left, on_left)
        f_right = (gap_right - other * f_left) / own_right
        c_right -= sideways / own_across + (c_left + c_right) / 2
        f_right, c_right = _within_grip(f_right, c_right, on_right)

    body.v = v + ahead * (f_left + f_right) / 2
    body.w += spin / arm * (f_right - f_left) / 2
    body.sideways = sideways + across * (c_left + c_right) / 2


@kernel
def _to_the_right(body: Body, cornering: float) -> float:
    """The share of a wheel's weight that moves to the right one, for a force to the left."""
    return body.to_outside * min(max(cornering, -GRIP_RESERVE), GRIP_RESERVE)


@kernel
def _within_grip(ahead: float, across: float, grip: float) -> tuple[float, float]:
    share = grip / max(math.sqrt(ahead * ahead + across * across), grip)
    return share * ahead, share * across


@kernel
def move(body: Body, boxes: Floats, dt: float) -> bool:
    """One step at the body's speeds. True if it meets a wall, which stops it dead."""
    turn, outline = body.w * dt, body.footprint
    cos, sin = math.cos(body.yaw + turn / 2), math.sin(body.yaw + turn / 2)
    dx, dy = (cos * body.v - sin * body.sideways) * dt, (sin * body.v + cos * body.sideways) * dt
    swept = math.hypot(dx, dy) + abs(turn) * (max(outline.front, outline.rear) + outline.width / 2)
    near = swept > 0 and within(boxes, body.grid, outline, body.x, body.y, body.yaw, swept)
    parts = math.ceil(swept / _CONTACT_STEP) if near else 1
    for _ in range(parts):
        x, y, yaw = body.x + dx / parts, body.y + dy / parts, body.yaw + turn / parts
        if near and within(boxes, body.grid, outline, x, y, yaw, 0.0):
            body.contact_x, body.contact_y, body.contact_yaw = x, y, yaw
            body.v = body.sideways = body.w = 0.0
            return True
        body.x, body.y, body.yaw = x, y, yaw
    return False
