"""Where a side wall ends or begins there is a post, and that tells how far the robot has come.

Down a long corridor the walls say nothing else of distance, and this needs no map.
"""

import math

from micromouse.jit import kernel
from micromouse.mapping.pose_filter import correct, variance
from micromouse.maze.geometry import Floats
from micromouse.records import Record

#: What each sensor remembers: how many readings in a row have hit the nearest face (+) or passed it
#: (-), the same count before that, and where along the face the last reading and the change were.
MEMORY = {"run": 0, "last_run": 0, "along": 0.0, "edge": 0.0, "stride": 0.0}


@kernel
def watch_edges(
    sensor: Record, face: Record, reading: float, cell: float, mean: Floats, covariance: Floats
) -> None:
    """Follow one sensor along its nearest face, and correct the pose at each edge."""
    hit = abs(reading - face.distance) < cell / 8
    square_on = abs(face.by_x + face.by_y) < 1.03 and abs(sensor.sin) > 0.9
    stride = face.along - sensor.along
    sensor.along = face.along
    if not square_on or abs(stride) > cell / 4 or face.distance > min(cell, 0.8 * sensor.max_range):
        sensor.run = 0
        return
    if hit != (sensor.run > 0) or sensor.run == 0:
        sensor.last_run, sensor.run = sensor.run, 0
        sensor.edge, sensor.stride = face.along - stride / 2, stride
    sensor.run += 1 if hit else -1
    # A reading or two may be wild or missing, so an edge needs a few on each side.
    begins, ends = (
        sensor.run == 2 and sensor.last_run <= -3,
        sensor.run == -3 and sensor.last_run >= 2,
    )
    if not (begins or ends):
        return
    by_x, by_y = (1.0, 0.0) if face.by_x == 0 else (0.0, 1.0)
    doubt, noise = variance(covariance, by_x, by_y, 0.0), sensor.stride**2 / 8 + (cell / 50) ** 2
    post = sensor.edge + math.copysign(sensor.wall / 2, sensor.stride) * (1 if hit else -1)
    residual = round(post / cell) * cell - post
    if noise / 2 < doubt and residual**2 < 16 * (doubt + noise):
        correct(mean, covariance, residual, noise, by_x, by_y, 0.0, 0, 0.0)
