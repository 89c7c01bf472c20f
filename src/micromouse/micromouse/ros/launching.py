"""What the launch files share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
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
from micromouse.maze.formats import load_maze
from micromouse.maze.walls import Maze
from micromouse.robot import load_robot
from micromouse.ros.course import with_ends

SHARE = Path(get_package_share_directory("micromouse"))
Arguments = dict[str, str]
Declared = dict[str, tuple[str, str]]  #: each argument's default and description

STACK_ARGUMENTS: Declared = {
    "namespace": ("", "Namespace that holds the whole robot"),
    "params_file": (str(SHARE / "config" / "params.yaml"), "Parameters of all nodes"),
    "robot": ("club", "club, racer, halfsize, lab or a YAML file"),
    "maze": ("", "A maze file or bundled name. The stack learns only its size, start and goal"),
    "start": ("", "Start in this cell instead, as X,Y"),
    "goal": ("", "Use these goal cells instead, as 'X,Y X,Y'"),
    "map": ("", "A saved map or a maze file whose walls the robot knows from the outset"),
    "autostart": ("false", "Start the race as soon as all nodes are ready"),
    "runs": ("", "Number of speed runs, if not that of the parameters file"),
}


def describe(declared: Declared, build: Callable[[Arguments], list]) -> LaunchDescription:
    """Declare the arguments, and then launch the actions that `build` makes of their values."""

    def actions(context: LaunchContext) -> list:
        return build({name: context.launch_configurations[name] for name in declared})

    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=about)
        for name, (default, about) in declared.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=actions)])


def with_defaults(declared: Declared, **defaults: str) -> Declared:
    return {name: (defaults.get(name, value), about) for name, (value, about) in declared.items()}


def flag(arguments: Arguments, name: str) -> bool:
    text = arguments[name].strip().lower()
    if text not in ("true", "false", "1", "0"):
        raise InputError(f"{name} is true or false, not {arguments[name]!r}")
    return text in ("true", "1")


def number(arguments: Arguments, name: str, kind: type = int) -> Any:
    """None if the argument is empty."""
    try:
        return kind(arguments[name]) if arguments[name] else None
    except ValueError:
        wanted = "a whole number" if kind is int else "a number"
        raise InputError(f"{name} is {wanted}, not {arguments[name]!r}") from None


def chosen_maze(arguments: Arguments) -> Maze:
    maze = load_maze(arguments["maze"], load_robot(arguments["robot"]))
    return with_ends(maze, arguments["start"], arguments["goal"])


def local_discovery() -> list:
    """Keep a simulation from finding real robots on the network, unless the user has chosen to.

    ROS's own setup script sets SUBNET wherever nothing was set, so that value is no sign of a
    choice: `discovery:=subnet` is.
    """

    def choose(context: LaunchContext) -> list:
        chosen = context.launch_configurations["discovery"].upper()
        inherited = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
        reach = chosen or ("LOCALHOST" if inherited in ("", "SUBNET") else inherited)
        return [SetEnvironmentVariable("ROS_AUTOMATIC_DISCOVERY_RANGE", reach)]

    argument = DeclareLaunchArgument(
        "discovery",
        default_value="",
        choices=["", "localhost", "subnet"],
        description="How far nodes look for each other: by default, only on this machine",
    )
    return [argument, OpaqueFunction(function=choose)]


def node(
    name: str, arguments: Arguments, remappings: dict[str, str] | None = None, **parameters: Any
) -> Node:
    """One of the package's nodes. Parameters that are None or "" leave `params_file` to decide.

    A node that refuses its parameters ends the whole launch.
    """
    if not Path(arguments["params_file"]).is_file():
        raise InputError(f"{arguments['params_file']}: no such parameters file")
    given = {
        key: ParameterValue(value, value_type=type(value))  # so that text is not parsed as YAML
        for key, value in {"robot": arguments["robot"], **parameters}.items()
        if value not in (None, "")
    }
    return Node(
        package="micromouse",
        executable=name,
        # Only under the node's full name do these parameters outrank the file's `/**/NAME`.
        name=name,
        namespace=arguments["namespace"],
        parameters=[arguments["params_file"], given],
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
