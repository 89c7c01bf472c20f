"""However the robot is told to stop at full speed, it brakes to rest and stays there."""

import signal
from itertools import pairwise

import pytest
from action_msgs.msg import GoalStatus
from std_srvs.srv import Trigger

from micromouse_testing.ros_rig import Rig


def racing(ros, **options):
    rig = Rig(ros, known=True, **options)
    ending = rig.race()
    rig.until_fast()
    return rig, ending


def assert_braked(rig):
    rig.until_at_rest()
    place = rig.simulator.pose
    rig.wait(0.5)
    assert rig.simulator.pose == pytest.approx(place, abs=1e-3)
    assert rig.cell not in rig.maze.goals
    speeds = [v for _, v, _ in rig.sim.commands]
    assert max(a - b for a, b in pairwise(speeds)) < 0.2  # no sudden zero
    rig.assert_unharmed()


def test_the_stop_service(ros):
    rig, ending = racing(ros, spin=False)
    assert ros.call(Trigger, "motion/stop").success
    assert rig.status(ending).message == "stopped"
    rig.until_reported("motion", "the stop service was called")
    assert_braked(rig)


@pytest.mark.slow
def test_a_cancelled_race(ros):
    rig, ending = racing(ros)
    rig.goal.cancel_goal_async()
    assert rig.status(ending).message == "cancelled"
    assert ending.result().status == GoalStatus.STATUS_CANCELED
    rig.until_reported("race", "cancelled")
    assert_braked(rig)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["motion", "mapper", "race"])
def test_sigterm_to_one_node(ros, name):
    rig, _ = racing(ros, apart=[name], patience=2)
    rig.nodes[name].signal(signal.SIGTERM)
    ros.wait_until(lambda: "ending" in rig.nodes[name].log, "the signal", clock_runs=False)
    ros.wait_until(lambda: rig.nodes[name].status is not None, "exit")
    assert rig.nodes[name].status == 0 and "shutting down" in rig.nodes[name].log
    assert_braked(rig)


def test_the_motors_stop_when_motion_is_killed(ros):
    rig, _ = racing(ros, apart=["motion"], spin=False, patience=2)
    rig.nodes["motion"].signal(signal.SIGKILL)
    rig.until_reported("sim", "the motors are stopped")
    rig.until_reported("race", "motion: is silent")
    last_command, speed, _ = rig.sim.commands[-1]
    slowing = next(t for t, *_, v, _ in rig.sim.path if t > last_command + 0.1 and v < 0.97 * speed)
    assert slowing - last_command <= 0.25
    rig.until_at_rest()
    assert rig.simulator.contacts == 0
