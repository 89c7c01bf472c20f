"""The robot as a Gazebo model, using only what Harmonic, Ionic and Jetty share."""

import math
from xml.etree.ElementTree import Element

from micromouse.maze.geometry import Pose
from micromouse.robot.body import (
    Link,
    Shape,
    Vector,
    chassis,
    ir_frames,
    least_friction,
    mass_ahead,
    skid_radius,
    wheel_mass,
    wheels,
)
from micromouse.robot.description import Robot, Sensor
from micromouse.robot.markup import Value, fields, group, system, tag
from micromouse.sim.body import GRIP_RESERVE
from micromouse.sim.gazebo.scans import NEAR_CLIP
from micromouse.sim.optics import fan_angles

LONGEST_STEP = 0.01  #: s
_QUICKEST_MOTORS = 0.04  # s
SEEN_BY_IR, HIDDEN_FROM_IR = 1, 2  #: visibility flags
FLOOR, WALLS = 1, 2  #: collision bits: two shapes collide if they share one
_REACH = 4  # times `max_range`: what lies beyond that range still sends light back
GYRO_NOISE, GYRO_BIAS = math.radians(0.2), math.radians(0.25)


def physics_step(robot: Robot) -> float:
    """A whole share of the control period, in which a wheel turns by half a radian at most.

    Every step is also a `/clock` message to every node, so no shorter than need be.
    """
    longest = min(LONGEST_STEP, 0.5 * robot.wheel_radius / robot.speed)
    longest = min(
        longest, wheel_mass(robot) / robot.mass / 2 * _time_constant(robot)
    )  # see `_motor`
    return 1 / (robot.control_rate * math.ceil(1 / (robot.control_rate * longest)))


def ir_rate(robot: Robot, sensor: Sensor) -> float:
    """Each reading is a rendered picture, so take only six a cell at top speed, or 25 a second."""
    wanted = max(6 * robot.speed / robot.cell, 25)
    ticks = max(int(robot.control_rate / wanted + 1e-9), 1)
    return 1 / max(ticks / robot.control_rate, sensor.period)


def robot_model(robot: Robot, pose: Pose, prefix: str = "", lidars: bool = True) -> Element:
    """The `<model>`, standing at `pose`, with its topics under `prefix`."""
    base = _link(chassis(robot))
    base.extend(_hull(robot))
    if robot.gyro:
        base.append(_imu(robot, prefix))
    if lidars:
        for sensor, frame in zip(robot.sensors, ir_frames(robot), strict=True):
            base.append(_lidar(robot, sensor, frame, prefix))
    x, y, yaw = pose
    model = tag("model", *fields(pose=(x, y, 0, 0, 0, yaw)), base, name="mouse")
    grip = least_friction(robot, GRIP_RESERVE, mass_ahead(robot))
    for wheel in wheels(robot):
        link = _link(wheel)
        # A ball meets the floor at one point, so the track is exact and the tyre does not scrub.
        # It is far wider than the tyre, though, so the walls are left to the body.
        ball = group("sphere", radius=robot.wheel_radius)
        link.append(collision("tyre", ball, (0, 0, 0), FLOOR, grip))
        joint = tag(
            "joint",
            *fields(parent="base_link", child=wheel.name),
            tag("axis", *fields(xyz=(0, 1, 0)), *_motor(robot)),
            name=f"{wheel.name}_joint",
            type="revolute",
        )
        model.extend((link, joint))
    model.extend(_systems(robot, prefix))
    return model


def visual(name: str, shape: Shape, flags: int = HIDDEN_FROM_IR) -> Element:
    return tag(
        "visual",
        *fields(pose=shape.position + shape.rotation, visibility_flags=flags),
        tag("geometry", group(shape.kind, **shape.dimensions)),
        group("material", ambient=shape.colour, diffuse=shape.colour),
        name=name,
    )


def collision(name: str, shape: Element, position: Vector, bits: int, grip: float) -> Element:
    """Where two shapes meet, the lesser `grip` counts."""
    friction = tag("friction", group("ode", mu=grip, mu2=grip))
    return tag(
        "collision",
        *fields(pose=(*position, 0, 0, 0)),
        tag("geometry", shape),
        tag("surface", friction, group("contact", collide_bitmask=bits)),
        name=name,
    )


def _motor(robot: Robot) -> list[Element]:
    """A DC motor is its stall torque, less a drag that cancels that at the no-load speed."""
    # The stall force is what is left to push the robot, after the wheels have been spun up.
    torque = (1 + wheel_mass(robot) / robot.mass) * robot.stall_force / 2 * robot.wheel_radius
    rate = robot.no_load_speed / robot.wheel_radius
    if _time_constant(robot) < math.inf:
        # DART takes a joint's drag implicitly, as if the wheel spun free, which loses some of it.
        drag, inertia = torque / rate, wheels(robot)[0].moments[1]
        damping = drag / (1 - drag * physics_step(robot) / inertia)
        return [group("limit", effort=torque), group("dynamics", damping=damping)]
    limits = {
        name: most for name, most in (("effort", torque), ("velocity", rate)) if most < math.inf
    }
    return [group("limit", **limits)] if limits else []


def _time_constant(robot: Robot) -> float:
    """Of a launch on the motors. Infinite also if so short that they only limit the top speed."""
    seconds = robot.mass * robot.no_load_speed / robot.stall_force
    return seconds if seconds > _QUICKEST_MOTORS else math.inf


def _link(link: Link) -> Element:
    return tag(
        "link",
        *fields(pose=(*link.position, 0, 0, link.yaw)),
        tag(
            "inertial",
            *fields(pose=(*link.centre, 0, 0, 0), mass=link.mass),
            group("inertia", **link.inertia),
        ),
        *(visual(f"shape_{number}", shape) for number, shape in enumerate(link.shapes)),
        name=link.name,
    )


def _hull(robot: Robot) -> list[Element]:
    """The body's whole outline, just clear of the floor, and the skid under its nose.

    With a second skid, DART would let the wheels sink until the two skids bore all of the weight.
    """
    length, width, radius = robot.front + robot.rear, robot.width, robot.corner_radius
    skid, middle = skid_radius(robot), robot.front - length / 2
    # With round corners, the outline is a cross of two boxes and a cylinder in each corner.
    sizes = sorted({(length, width - 2 * radius), (length - 2 * radius, width)})
    parts = [(group("box", size=(*size, 4 * skid)), 0.0, 0.0) for size in sizes if min(size) > 0]
    if radius:
        x, y = length / 2 - radius, width / 2 - radius
        for corner in (x, y), (x, -y), (-x, y), (-x, -y):
            parts.append((group("cylinder", radius=radius, length=4 * skid), *corner))
    return [
        *(
            collision(f"body_{number}", shape, (middle + x, y, 2.5 * skid), FLOOR | WALLS, 0.2)
            for number, (shape, x, y) in enumerate(parts)
        ),
        collision("skid", group("sphere", radius=skid), (robot.front - skid, 0, skid), FLOOR, 0),
    ]


def _sensor(kind: str, name: str, *children: Element, **settings: Value) -> Element:
    return tag("sensor", *fields(**settings, always_on=True), *children, name=name, type=kind)


def _lidar(robot: Robot, sensor: Sensor, frame: Link, prefix: str) -> Element:
    """The rays of the sensor's beam, without noise: `Scans` makes a reading of them."""
    angles = fan_angles(sensor, robot.wall).tolist()
    fan = group("horizontal", samples=len(angles), min_angle=angles[0], max_angle=angles[-1])
    lidar = tag(
        "lidar",
        tag("scan", fan),
        group("range", min=NEAR_CLIP, max=_REACH * sensor.max_range),
        *fields(visibility_mask=SEEN_BY_IR),
    )
    return _sensor(
        "gpu_lidar",
        frame.name,
        lidar,
        pose=(*frame.position, 0, 0, frame.yaw),
        # All share a topic, so that one bridge table suits any robot. The frame tells them apart.
        topic=f"{prefix}/ir",
        update_rate=ir_rate(robot, sensor),
    )


def _imu(robot: Robot, prefix: str) -> Element:
    noise = tag("noise", *fields(stddev=GYRO_NOISE, bias_stddev=GYRO_BIAS), type="gaussian")
    return _sensor(
        "imu",
        "imu_link",
        tag("imu", tag("angular_velocity", tag("z", noise))),
        pose=(0, 0, robot.wheel_radius, 0, 0, 0),
        topic=f"{prefix}/imu",
        update_rate=robot.control_rate,
    )


def _systems(robot: Robot, prefix: str) -> list[Element]:
    # Both plugins wait a full period after each message: a hair less keeps them on the tick.
    rate = robot.control_rate * 1.001
    push = GRIP_RESERVE * max(robot.accel, robot.braking or 0)
    twist = GRIP_RESERVE * robot.yaw_accel
    drive = system(
        "diff-drive",
        left_joint="left_wheel_joint",
        right_joint="right_wheel_joint",
        wheel_separation=robot.track,
        wheel_radius=robot.wheel_radius,
        # The motors' torque: without a limit, each new command would jolt the wheels loose.
        min_linear_acceleration=-push,
        max_linear_acceleration=push,
        min_angular_acceleration=-twist,
        max_angular_acceleration=twist,
        topic=f"{prefix}/cmd_vel",
        odom_topic=f"{prefix}/odom",
        frame_id="odom",
        child_frame_id="base_link",
        odom_publish_frequency=rate,
    )
    truth = system(
        "odometry-publisher",
        odom_topic=f"{prefix}/ground_truth",
        odom_frame="map",
        robot_base_frame="base_link",
        odom_publish_frequency=rate,
    )
    return [drive, truth]
