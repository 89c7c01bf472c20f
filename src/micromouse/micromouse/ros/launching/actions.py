"""The actions that the launch files share."""

import os
import shutil
from collections.abc import Callable, Iterable
from typing import Any

import yaml
from ament_index_python.packages import PackageNotFoundError, get_package_prefix
from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from micromouse.errors import InputError
from micromouse.maze.geometry import Pose
from micromouse.resources import user_path
from micromouse.robot.reader import load_robot
from micromouse.ros.distro import require_supported_distro
from micromouse.ros.launching.arguments import ARGUMENTS, SHARE, Arguments, flag
from micromouse.ros.launching.description import rooted_urdf
from micromouse.ros.launching.discovery import discovery_environment
from micromouse.ros.launching.params_file import check_names, read_settings, value_of
from micromouse.ros.launching.scratch import scratch_file

#: A prefix for other packages' programs: Linux interrupts them if the launch is killed.
#: This package's nodes see to that themselves, since they have to brake first.
TETHER = "setpriv --pdeathsig INT" if shutil.which("setpriv") else None
OWN_TF = [("/tf", "tf"), ("/tf_static", "tf_static")]


def describe(
    build: Callable[[Arguments], list], names: Iterable[str], **defaults: str
) -> LaunchDescription:
    """Declare the named arguments, and launch the actions that `build` makes of their values."""
    require_supported_distro()
    declared = {name: ARGUMENTS[name] for name in names}

    def actions(context: LaunchContext) -> list:
        given = context.launch_configurations
        arguments = {name: given[name] for name in declared}
        warnings = []
        if "params_file" in declared and given.get("checked_params") != given["params_file"]:
            given["checked_params"] = given["params_file"]  # once, and not for each included file
            file = user_path(given["params_file"])
            warnings = check_names(file, SHARE / "config" / "params.yaml")
        return [*(LogInfo(msg=f"warning: {text}") for text in warnings), *build(arguments)]

    declarations = [
        DeclareLaunchArgument(
            name, default_value=defaults.get(name, default), description=about, choices=choices
        )
        for name, (default, about, choices) in declared.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=actions)])


def local_discovery(arguments: Arguments) -> GroupAction:
    changes = discovery_environment(arguments["discovery"], os.environ, SHARE / "config")
    return GroupAction([SetEnvironmentVariable(*pair) for pair in changes.items()], scoped=False)


def node(
    name: str, arguments: Arguments, remappings: dict[str, str] | None = None, **parameters: Any
) -> OpaqueFunction:
    """One of the package's nodes. Parameters that are None or "" leave `params_file` to decide."""
    return _process(name, arguments, {name: parameters}, remappings or {})


def stack_nodes(arguments: Arguments, nodes: dict[str, dict[str, Any]]) -> list[OpaqueFunction]:
    """Nodes of the stack, by name and with their parameters: in one process, or in one each."""
    if flag(arguments, "use_composition") and nodes:
        return [_process("stack", arguments, nodes, {})]
    return [node(name, arguments, **parameters) for name, parameters in nodes.items()]


def recorder(arguments: Arguments, simulator: str = "") -> list[OpaqueFunction]:
    """The recorder, if `record` names a folder. It is told the maze if a `simulator` has it."""
    if not arguments["record"]:
        return []
    known = {}
    if simulator:
        settings = read_settings(user_path(arguments["params_file"]))
        known = {name: arguments[name] for name in ("maze", "start", "goal")}
        known["note"] = ", ".join(
            f"{name} {arguments[name] or value_of(settings, simulator, name, default)}"
            for name, default in (("seed", "0"), ("conditions", "standard"))
            if name in arguments
        )
    return [node("recorder", arguments, None, folder=arguments["record"], **known)]


def robot_state_publisher(arguments: Arguments, standing_at: Pose | None = None) -> list[Node]:
    """It hangs the robot's links on the base's frame or, with no base, stands them on the map."""
    if not flag(arguments, "use_robot_state_pub"):
        return []
    robot = load_robot(arguments["robot"], complete=True)
    settings = read_settings(user_path(arguments["params_file"]))
    if standing_at:
        urdf = rooted_urdf(robot, value_of(settings, "mapper", "map_frame", "map"), standing_at)
    else:
        base = arguments["base_frame"] or value_of(settings, "mapper", "base_frame", "base_link")
        urdf = rooted_urdf(robot, base)
    publisher = Node(
        package="robot_state_publisher",
        executable="robot_state_publisher",
        namespace=arguments["namespace"],
        # Every joint is fixed, so it has no use for a simulation's clock.
        parameters=[{"robot_description": ParameterValue(urdf, value_type=str)}],
        remappings=OWN_TF,
        prefix=TETHER,
        exec_name="robot_state_publisher",
    )
    return [publisher]


def require_desktop(package: str) -> None:
    try:
        get_package_prefix(package)
    except PackageNotFoundError:
        remedy = "rosdep install --from-paths src/micromouse_desktop --ignore-src"
        raise InputError(f"{package} is not installed; in the repository, run: {remedy}") from None


def include(name: str, arguments: Arguments, **more: str) -> GroupAction:
    """Another of the package's launch files."""
    source = PythonLaunchDescriptionSource(str(SHARE / "launch" / f"{name}.launch.py"))
    return GroupAction(
        [IncludeLaunchDescription(source, launch_arguments=(arguments | more).items())]
    )


def rviz_if_wanted(arguments: Arguments, **more: str) -> list[GroupAction]:
    if flag(arguments, "headless") or not flag(arguments, "use_rviz"):
        return []
    require_desktop("rviz2")  # before anything has started
    return [include("rviz", arguments, **more)]


def _process(
    program: str, arguments: Arguments, nodes: dict[str, dict[str, Any]], remappings: dict[str, str]
) -> OpaqueFunction:
    """A process that refuses its parameters ends the launch, as does the whole stack's failure."""
    shared: dict[str, Any] = {key: arguments.get(key) for key in ("robot", "base_frame")}
    shared |= {key: flag(arguments, key) for key in ("use_sim_time", "enable_stamped_cmd_vel")}

    def ended(event: Any, _: LaunchContext) -> Shutdown | None:
        fatal = event.returncode == 2 or (event.returncode and program == "stack")
        return Shutdown(reason=f"{program} failed") if fatal else None

    def start(context: LaunchContext) -> list[Node]:
        # Only under a node's full name do these parameters outrank the file's `/**/NAME`.
        outer = context.launch_configurations.get("ros_namespace")
        namespace = make_namespace_absolute(prefix_namespace(outer, arguments["namespace"]))
        sections = {
            prefix_namespace(namespace, name): {
                "ros__parameters": {k: v for k, v in (shared | own).items() if v not in (None, "")}
            }
            for name, own in nodes.items()
        }
        given = scratch_file("arguments.yaml", yaml.safe_dump(sections))
        process = Node(
            package="micromouse",
            executable=program,
            arguments=list(nodes) if program == "stack" else [],
            namespace=arguments["namespace"],
            parameters=[user_path(arguments["params_file"]), given],
            remappings=list(remappings.items()),
            output="screen",
            sigterm_timeout="120",  # time to brake, even in a slow simulation
            on_exit=ended,
        )
        return [process]

    return OpaqueFunction(function=start)
