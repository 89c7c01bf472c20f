"""The mapper's inputs, each on a topic of its own."""

from functools import partial

from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu, Range

from micromouse.pipeline.clock_check import ClockCheck
from micromouse.pipeline.synchroniser import Synchroniser
from micromouse.ros.conversions import convert, packed
from micromouse.ros.node import SENSOR, RobotNode
from micromouse.ros.wiring import why_silent


class Sensors:
    def __init__(self, node: RobotNode, inputs: Synchroniser, ranges: bool = True):
        self._node, self._inputs = node, inputs
        #: Only a node has a clock of its own, beside that of the readings.
        self.odom_clock, self.imu_clock = (ClockCheck(name, node.robot) for name in ("odom", "imu"))
        self._heard: set[str] = set()

        # Where the executor finds several messages waiting, it takes them in this order.
        for number, sensor in enumerate(node.robot.sensors if ranges else ()):
            topic = f"ir/{sensor.name}"
            node.listen(
                Range, topic, partial(self._range, number, topic), SENSOR, packed.read_range
            )
        if node.robot.gyro:
            node.listen(Imu, "imu", self._imu, SENSOR, packed.read_gyro)
        node.listen(Odometry, "odom", self._odometry, SENSOR, packed.read_odometry)

    def why_silent(self, topic: str) -> str:
        """Why nothing has ever come on that topic; "" if something has, or still may."""
        if topic in self._heard or not self._node.has_met_the_others():
            return ""
        return why_silent(self._node, topic, {"odom": Odometry, "imu": Imu}.get(topic, Range))

    def _range(self, number: int, topic: str, reading: tuple[float, float, float, float]) -> None:
        time, least, most, distance = reading
        self._heard.add(topic)
        self._inputs.add_range(number, time, convert.rep_117(distance, least, most))

    def _imu(self, reading: tuple[float, float]) -> None:
        self._check("imu", self.imu_clock, reading[0])
        self._inputs.add_yaw_rate(*reading)

    def _odometry(self, odometry: tuple[float, ...]) -> None:
        self._check("odom", self.odom_clock, odometry[0])
        self._inputs.add_odometry(*odometry)

    def _check(self, topic: str, clock: ClockCheck, stamp: float) -> None:
        self._heard.add(topic)
        # A simulation's clock reads zero until it is heard from.
        if clock.is_due(stamp) and (now := self._node.now()):
            clock.observe(stamp, now)
