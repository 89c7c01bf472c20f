"""`calibrate auto` on a base that it knows only by its topics."""

from dataclasses import replace
from functools import partial

import pytest
from geometry_msgs.msg import TwistStamped
from std_msgs.msg import Float32MultiArray

from micromouse import load_robot
from micromouse.hardware.curves import distance_at
from micromouse.ros.nodes.calibrate import CalibrateNode
from micromouse.ros.nodes.sim import SimNode
from micromouse_testing.rough_robots import by_ruler, counts

TOF = load_robot("tof")


class AnsweredSim(SimNode):
    """It takes a step for each command, so that a busy machine changes nothing."""

    def __init__(self, **options):
        super().__init__(**options)
        self.counts = self.create_publisher(Float32MultiArray, "light", 10)
        self.create_subscription(TwistStamped, "cmd_vel", self.answer, 10)
        self.is_answered = False

    def answer(self, command):
        self._obey(command.twist.linear.x, command.twist.angular.z)
        self.is_answered = True
        self._step()

    def _advance(self):
        if not self.is_answered:
            self._step()

    def publish_readings(self):
        self.counts.publish(
            Float32MultiArray(data=[c + 20.0 for c in counts(TOF, self.simulator.ranges)])
        )
        super().publish_readings()


@pytest.mark.slow
def test_a_base_with_raw_counts_is_calibrated(ros):
    described = by_ruler(TOF, 0)
    described = replace(described, wheel_radius=TOF.wheel_radius, track=TOF.track)
    node = ros.host(partial(CalibrateNode, described), ir_counts_topic="light", use_sim_time=True)
    sim = ros.host(AnsweredSim, robot="tof", maze="small-1", lock_step=False)
    ros.wait_until(node.ended.done, "the calibration", 600)
    found = node.calibration.findings
    assert found and not sim.simulator.contacts, node.calibration.message
    assert found.robot.accel == pytest.approx(TOF.accel, rel=0.15)
    assert found.gyro.is_sound
    for sensor in found.robot.sensors:
        assert distance_at(sensor.curve, 120) == pytest.approx(0.1, abs=0.006)
