"""The actions that the launch files share."""

import os
from collections.abc import Callable, Iterable
from typing import Any

from launch.actions import (
    DeclareLaunchArgument,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    SetEnvironmentVariable,
    Shutdown,
)
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from micromouse.errors import InputError
from micromouse.resources import user_path
from micromouse.ros.launching.arguments import ARGUMENTS, SHARE, Arguments, flag


def describe(
    build: Callable[[Arguments], list], names: Iterable[str], **defaults: str
) -> LaunchDescription:
    """Declare the named arguments, and launch the actions that `build` makes of their values."""
    declared = {name: ARGUMENTS[name] for name in names}

    def actions(context: LaunchContext) -> list:
        return build({name: context.launch_configurations[name] for name in declared})

    declarations = [
        DeclareLaunchArgument(
            name, default_value=defaults.get(name, default), description=about, choices=choices
        )
        for name, (default, about, choices) in declared.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=actions)])


def local_discovery(arguments: Arguments) -> SetEnvironmentVariable:
    """Keep a simulation from finding real robots on the network, unless the user has chosen to.

    ROS's own setup script sets SUBNET wherever nothing was set, so that value is no sign of a
    choice: `discovery:=subnet` is.
    """
    inherited = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "")
    usual = "LOCALHOST" if inherited in ("", "SUBNET") else inherited
    reach = arguments["discovery"].upper() or usual
    return SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", reach)


def node(
    name: str, arguments: Arguments, remappings: dict[str, str] | None = None, **parameters: Any
) -> Node:
    """One of the package's nodes. Parameters that are None or "" leave `params_file` to decide.

    A node that refuses its parameters ends the whole launch.
    """
    file = user_path(arguments["params_file"])
    if not file.is_file():
        raise InputError(f"{file}: no such parameters file")
    shared = {key: flag(arguments, key) for key in ("use_sim_time", "enable_stamped_cmd_vel")}
    given = {
        key: ParameterValue(value, value_type=type(value))  # so that text is not parsed as YAML
        for key, value in {"robot": arguments["robot"], **shared, **parameters}.items()
        if value not in (None, "")
    }
    return Node(
        package="micromouse",
        executable=name,
        # Only under the node's full name do these parameters outrank the file's `/**/NAME`.
        name=name,
        namespace=arguments["namespace"],
        parameters=[file, given],
        remappings=list((remappings or {}).items()),
        output="screen",
        sigterm_timeout="120",  # time to brake, even in a slow simulation
        on_exit=lambda event, _: (
            Shutdown(reason=f"{name} failed") if event.returncode == 2 else None
        ),
    )


def include(name: str, arguments: Arguments, **more: str) -> GroupAction:
    """Another of the package's launch files."""
    source = PythonLaunchDescriptionSource(str(SHARE / "launch" / f"{name}.launch.py"))
    return GroupAction(
        [IncludeLaunchDescription(source, launch_arguments=(arguments | more).items())]
    )


def rviz_if_wanted(arguments: Arguments, **more: str) -> list[GroupAction]:
    wanted, headless = flag(arguments, "use_rviz"), flag(arguments, "headless")
    return [include("rviz", arguments, **more)] if wanted and not headless else []
