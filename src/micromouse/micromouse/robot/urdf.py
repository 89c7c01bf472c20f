"""The robot as URDF."""

from micromouse.robot.body import chassis, fixed_links
from micromouse.robot.description import Robot
from micromouse.robot.markup import document, tag


def robot_urdf(robot: Robot) -> str:
    """The robot for RViz and other ROS tools."""
    base, fixed = chassis(robot), fixed_links(robot)
    root = tag("robot", name=robot.name)
    for link in (base, *fixed):
        element = tag("link", name=link.name)
        if link.mass:
            mass, inertia = tag("mass", value=link.mass), tag("inertia", **link.inertia)
            element.append(tag("inertial", tag("origin", xyz=link.centre), mass, inertia))
        for number, shape in enumerate(link.shapes):
            origin = tag("origin", xyz=shape.position, rpy=shape.rotation)
            geometry = tag("geometry", tag(shape.kind, **shape.dimensions))
            paint = tag("material", tag("color", rgba=shape.colour), name=f"{link.name}_{number}")
            element.append(tag("visual", origin, geometry, paint))
            element.append(tag("collision", origin, geometry))
        root.append(element)
    for link in fixed:
        joint = tag(
            "joint",
            tag("parent", link=base.name),
            tag("child", link=link.name),
            tag("origin", xyz=link.position, rpy=(0, 0, link.yaw)),
            name=f"{link.name}_joint",
            type="fixed",
        )
        root.append(joint)
    return document(root)
