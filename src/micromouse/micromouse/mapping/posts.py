"""Posts as landmarks, where the faces of walls say too little.

Down a long corridor, the end of a side wall marks a post, and tells how far the robot has come.
Across an open floor, bare posts are all that there is to see.
"""

import math

from micromouse.jit import kernel
from micromouse.mapping.beam import aim
from micromouse.mapping.belief import probability
from micromouse.mapping.pose_filter import correct, variance
from micromouse.maze.geometry import Floats, Pose
from micromouse.maze.walls import STEPS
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


@kernel
def sight_bare_post(
    sensor: Record,
    reading: float,
    pose: Pose,
    cell: float,
    log_odds: Floats,
    mean: Floats,
    covariance: Floats,
) -> None:
    """If the beam ends near a post that stands alone, correct the pose along and across it.

    This is for a post seen corner on, when neither of its faces explains the reading by itself.
    """
    x, y, yaw = pose
    arm_x, arm_y, dx, dy = aim(sensor, math.cos(yaw), math.sin(yaw))
    reach = reading + 0.45 * sensor.wall  # to the middle of the post
    arm_x, arm_y = arm_x + reach * dx, arm_y + reach * dy
    column, row = round((x + arm_x) / cell), round((y + arm_y) / cell)
    miss_x, miss_y = column * cell - x - arm_x, row * cell - y - arm_y
    walls = 0.0
    for right, up in STEPS:
        walls += probability(log_odds, 2 * row + up, 2 * column + right)
    is_bare = walls < 0.1 and probability(log_odds, 2 * row, 2 * column) > 0.9
    if not is_bare or math.hypot(miss_x, miss_y) > cell / 6:
        return
    along = (sensor.noise + sensor.noise_of_range * reading) ** 2
    for by_x, by_y, noise in ((dx, dy, along), (-dy, dx, 0.0)):
        by_yaw = by_y * arm_x - by_x * arm_y
        noise = max(noise + sensor.wall**2 / 4, 2 * variance(covariance, by_x, by_y, by_yaw))
        correct(mean, covariance, by_x * miss_x + by_y * miss_y, noise, by_x, by_y, by_yaw, 0, 0.0)
