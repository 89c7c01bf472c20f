"""The mapper's estimate, and its message."""

from micromouse_msgs import msg
from rclpy.node import Node

from micromouse.estimate import Estimate, Wheels
from micromouse.ros.conversions import convert

Stamped = tuple[float, Estimate]  #: with the time of its tick


def estimate_topic(node: Node) -> str:
    """It is named after `pose`, so that it goes wherever that is remapped to."""
    return f"{node.resolve_topic_name('pose')}/estimate"


def estimate_message(stamped: Stamped, frame: str) -> msg.Estimate:
    now, estimate = stamped
    numbers = dict(zip(("x", "y", "yaw"), estimate.pose, strict=True)) | estimate.wheels._asdict()
    numbers |= {"time": estimate.time, "uncertainty": estimate.uncertainty, "skid": estimate.skid}
    return msg.Estimate(
        header=convert.header(now, frame),
        hazard=convert.fault_message(estimate.hazard),
        **{name: float(number) for name, number in numbers.items()},
    )


def read_estimate(message: msg.Estimate) -> Stamped:
    return convert.seconds(message.header.stamp), Estimate(
        time=message.time,
        pose=(message.x, message.y, message.yaw),
        uncertainty=message.uncertainty,
        hazard=convert.read_fault(message.hazard),
        wheels=Wheels(*(getattr(message, name) for name in Wheels._fields)),
        skid=message.skid,
    )
