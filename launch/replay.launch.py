"""A recording played in RViz. Its commands are held back, so that no robot obeys them."""

from launch.actions import ExecuteProcess, Shutdown

from micromouse.errors import InputError
from micromouse.recording.folder import play_arguments
from micromouse.resources import user_path
from micromouse.ros.launching.actions import TETHER, describe, local_discovery, node, rviz_if_wanted
from micromouse.ros.launching.arguments import WINDOWS, number


def replay(arguments):
    bag, rate = user_path(arguments["bag"]), number(arguments, "real_time_factor", float)
    if not (arguments["bag"] and bag.exists()):
        raise InputError(f"bag:= must name a recording, and there is no {arguments['bag']!r}")
    command = ["ros2", "bag", "play", *play_arguments(bag), "--loop", "--rate", str(rate or 1)]
    command += ["--disable-keyboard-controls"]
    arguments = arguments | {"namespace": "", "use_sim_time": "true"}  # a bag's names are plain
    return [
        local_discovery(arguments),
        ExecuteProcess(
            cmd=command, name="play", prefix=TETHER, output="screen", on_exit=Shutdown()
        ),
        node("playback", arguments),
        *rviz_if_wanted(arguments),
    ]


def generate_launch_description():
    names = ["bag", "real_time_factor", "maze", "robot", "params_file", "discovery", *WINDOWS]
    return describe(replay, names, use_rviz="true")
