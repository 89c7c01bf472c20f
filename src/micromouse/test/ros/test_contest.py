"""The stack and the simulator as plain processes."""

import pytest

from micromouse import load_maze
from micromouse_testing import ros_scenarios as scenarios
from micromouse_testing.ros_rig import quick_robot


@pytest.mark.parametrize(
    "composed", [True, pytest.param(False, marks=pytest.mark.slow)], ids=["one process", "four"]
)
def test_a_contest_is_completed_and_ctrl_c_brakes_the_next(ros, tmp_path, composed):
    maze, trace = scenarios.write_maze(tmp_path), tmp_path / "trace.csv"
    # Half the ticks, and a short wait at the start. test_launch.py has the defaults.
    robot = quick_robot(tmp_path, speed=scenarios.ROBOT.speed)
    settings = {"robot": robot, "rules": "practice", "use_sim_time": True, "autostart": True}
    nodes = ros.start_stack(load_maze(maze), composed=composed, **settings)
    # Emulated and without numba, the start check outlasts the simulator's usual patience.
    nodes["sim"] = ros.start("sim", robot=robot, maze=str(maze), trace=str(trace), patience=90.0)
    status = scenarios.complete_a_contest(ros, maze)

    scenarios.set_off_again(ros)
    for node in nodes.values():
        node.signal()
    ros.wait_until(lambda: None not in [node.status for node in nodes.values()], "exit")
    assert {node.status for node in nodes.values()} == {0}
    assert scenarios.LAST_WORDS in nodes["sim"].log
    scenarios.check_the_path(trace, maze, status)


def test_a_bad_parameter_ends_a_node_with_a_message(ros):
    node = ros.start("sim", maze="nowhere.txt")
    node.may_exit = True
    assert ros.wait_until(lambda: node.status, "exit") == 2
    assert "error: nowhere.txt: no such file" in node.log
