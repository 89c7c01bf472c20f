"""Which walls of its cell a robot's sensors face."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from micromouse.robot.description import Sensor


class WallView(NamedTuple):
    where: str
    bearing: float  #: of the wall's normal
    within: float  #: rad from that, at which a sensor still sees the wall well enough

    def among(self, sensors: Iterable[Sensor]) -> list[Sensor]:
        return [s for s in sensors if math.cos(s.yaw - self.bearing) >= math.cos(self.within)]


#: A race needs all three. A diagonal sensor will do for a side wall.
NEEDED_VIEWS = (
    WallView("ahead", 0.0, 0.3),
    WallView("on the left", math.pi / 2, 1.25),
    WallView("on the right", -math.pi / 2, 1.25),
)
