"""The stack on a real robot. It waits: the robot does not move until it is sent a race."""

from launch.actions import GroupAction
from launch_ros.actions import SetRemap

from micromouse.errors import InputError
from micromouse.robot import load_robot
from micromouse.ros.launching import STACK_ARGUMENTS, describe, flag, include, node, with_defaults

TOPICS = ("cmd_vel", "odom", "imu")
ARGUMENTS = {
    **with_defaults(STACK_ARGUMENTS, robot="lab"),
    "base": ("serial", "serial for a ros_arduino_bridge board; none if your own nodes drive it"),
    "port": ("", "The serial port, if not the one in the robot's file"),
    "enable_stamped_cmd_vel": ("", "true for TwistStamped and false for Twist"),
    **{f"{name}_topic": (name, f"Use this topic for {name}") for name in TOPICS},
    "ir_topics": ("", "A Range topic for each sensor, in the order of the robot's file"),
    "ir_counts_topic": ("", "With base:=none, a topic of raw IR counts to turn into ranges"),
    "ir_fields": ("", "Where each sensor's count is in that message, such as 'left data[2]'"),
    "use_sim_time": ("false", "Take the time from /clock"),
    "use_rviz": ("false", "Open RViz"),
    "headless": ("false", "Open no window, whatever use_rviz says"),
}


def remappings(arguments):
    sensors = [f"ir/{sensor.name}" for sensor in load_robot(arguments["robot"]).sensors]
    given = arguments["ir_topics"].replace(",", " ").split() or sensors
    if len(given) != len(sensors):
        raise InputError(f"ir_topics must name one topic for each of {', '.join(sensors)}")
    topics = {name: arguments[f"{name}_topic"] for name in TOPICS}
    topics.update(zip(sensors, given, strict=True))
    return [SetRemap(ours, theirs) for ours, theirs in topics.items() if ours != theirs]


def base(arguments):
    clock = {"use_sim_time": flag(arguments, "use_sim_time")}
    counts = arguments["ir_counts_topic"]
    if arguments["base"] == "none":
        fields = arguments["ir_fields"]
        converter = node("ir_ranges", arguments, {"ir_counts": counts}, **clock, fields=fields)
        return [converter] if counts else []
    if arguments["base"] != "serial":
        raise InputError(f"base is serial or none, not {arguments['base']!r}")
    if counts:
        raise InputError("ir_counts_topic needs base:=none: the serial base reads its own sensors")
    stamped = arguments["enable_stamped_cmd_vel"] and flag(arguments, "enable_stamped_cmd_vel")
    return [
        node("base", arguments, **clock, port=arguments["port"], enable_stamped_cmd_vel=stamped)
    ]


def robot(arguments):
    actions = [*remappings(arguments), include("stack", arguments), *base(arguments)]
    if flag(arguments, "use_rviz") and not flag(arguments, "headless"):
        actions.append(include("rviz", arguments))
    return [GroupAction(actions)]


def generate_launch_description():
    return describe(ARGUMENTS, robot)
