"""The stack on a real robot. It waits: the robot does not move until it is sent a race."""

from launch.actions import GroupAction
from launch_ros.actions import SetRemap

from micromouse.errors import InputError
from micromouse.robot.reader import load_robot
from micromouse.ros.launching.actions import describe, include, node, rviz_if_wanted
from micromouse.ros.launching.arguments import STACK, WINDOWS, flag

TOPICS = ("cmd_vel", "odom", "imu")


def remappings(arguments):
    sensors = [
        f"ir/{sensor.name}" for sensor in load_robot(arguments["robot"], complete=True).sensors
    ]
    given = arguments["ir_topics"].replace(",", " ").split() or sensors
    if len(given) != len(sensors):
        raise InputError(f"ir_topics must name one topic for each of {', '.join(sensors)}")
    topics = {name: arguments[f"{name}_topic"] for name in TOPICS}
    topics.update(zip(sensors, given, strict=True))
    return [SetRemap(ours, theirs) for ours, theirs in topics.items() if ours != theirs]


def base(arguments):
    counts, power = arguments["ir_counts_topic"], arguments["motor_power"]
    if arguments["base"] == "serial":
        if counts or power:
            raise InputError("ir_counts_topic and motor_power need base:=none")
        return [node("base", arguments, port=arguments["port"])]
    nodes = []
    if flag(arguments, "use_watchdog"):
        nodes.append(node("watchdog", arguments, motor_power=power))
    elif power:
        raise InputError("motor_power needs use_watchdog:=true: it is the watchdog that calls it")
    if counts:
        fields = arguments["ir_fields"]
        nodes.append(node("ir_ranges", arguments, {"ir_counts": counts}, fields=fields))
    return nodes


def robot(arguments):
    actions = [
        *remappings(arguments),
        include("stack", arguments),
        *base(arguments),
        *rviz_if_wanted(arguments),
    ]
    return [GroupAction(actions)]


def generate_launch_description():
    topics = [*(f"{name}_topic" for name in TOPICS), "ir_topics", "ir_counts_topic", "ir_fields"]
    bases = ["base", "port", "use_watchdog", "motor_power"]
    return describe(robot, [*STACK, "use_sim_time", *bases, *topics, *WINDOWS], robot="lab")
