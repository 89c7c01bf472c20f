"""What one IR reading may have hit, and how likely each explanation is.

Whatever a beam hits, it hits on the face of a line of posts. At each face that it crosses it meets
the nearest post or the wall to either side: the pose is uncertain, so each has a share. The walls
are uncertain too, so the beam may stop there or go on. Summing over all of that gives the
likelihood of the reading, and how much each wall matters to it.
"""

import math

from micromouse.jit import kernel
from micromouse.mapping.belief import probability
from micromouse.mapping.pose_filter import variance
from micromouse.maze.geometry import Floats
from micromouse.records import Record, Records, records
from micromouse.robot.description import Robot

_OUTLIERS = 0.01  # share of readings that have nothing to do with the walls


def new_faces(robot: Robot) -> Records:
    """Room for the faces that the longest beam can cross."""
    reach = max(sensor.max_range for sensor in robot.sensors)
    face = {
        "distance": 0.0,
        "along": 0.0,  # the x or y at which the beam meets it
        "by_x": 0.0,  # how the distance changes with the pose
        "by_y": 0.0,
        "by_yaw": 0.0,
        "noise": 0.0,  # variance of a reading from this face, were the pose known
        "row": 0,  # of the likeliest wall on it, with that wall's share
        "column": 0,
        "share": 0.0,
        "solid": 0.0,  # chance that a beam which gets here stops here
        "reached": 0.0,  # chance that the beam gets here
        "fit": 0.0,  # likelihood of the reading, if the beam stops here
        "beyond": 0.0,  # and if it goes on
    }
    return records([dict(face) for _ in range(2 * math.ceil(reach / robot.cell) + 4)])


@kernel
def aim(sensor: Record, cos: float, sin: float) -> tuple[float, float, float, float]:
    """Along the map's axes, for a body at that yaw: from axle to sensor, and the beam's way."""
    arm_x, arm_y = cos * sensor.x - sin * sensor.y, sin * sensor.x + cos * sensor.y
    return arm_x, arm_y, cos * sensor.cos - sin * sensor.sin, sin * sensor.cos + cos * sensor.sin


@kernel
def find_faces(
    faces: Records,
    sensor: Record,
    odometer: Record,
    log_odds: Floats,
    covariance: Floats,
    x: float,
    y: float,
    yaw: float,
) -> int:
    """Fill in the faces along the sensor's beam from that pose, nearest first; count them."""
    cell, half = odometer.cell, sensor.wall / 2
    cos, sin = math.cos(yaw), math.sin(yaw)
    arm_x, arm_y, dx, dy = aim(sensor, cos, sin)
    from_x, from_y = x + arm_x, y + arm_y
    step_x, step_y = 1 if dx > 0 else -1, 1 if dy > 0 else -1
    line_x = step_x * math.ceil((step_x * from_x + half) / cell)
    line_y = step_y * math.ceil((step_y * from_y + half) / cell)
    # A sensor that measures on its own clock was somewhere else by the time of its stamp.
    blur_x, blur_y = sensor.jitter * odometer.v * cos, sensor.jitter * odometer.v * sin
    blur_yaw = sensor.jitter * odometer.w

    reached = 1.0
    for count in range(len(faces)):
        to_x = abs(line_x * cell - step_x * half - from_x) / max(abs(dx), 1e-9)
        to_y = abs(line_y * cell - step_y * half - from_y) / max(abs(dy), 1e-9)
        north_south, distance = to_x < to_y, min(to_x, to_y)
        if distance > 1.2 * sensor.max_range or reached < 1e-4:
            return count
        hit_x, hit_y = from_x + distance * dx, from_y + distance * dy
        face = faces[count]
        face.distance, face.reached = distance, reached
        face.by_x, face.by_y = (-1 / dx, 0.0) if north_south else (0.0, -1 / dy)
        face.by_yaw = face.by_y * (hit_x - x) - face.by_x * (hit_y - y)
        blur = face.by_x * blur_x + face.by_y * blur_y + face.by_yaw * blur_yaw
        face.noise = (sensor.noise + sensor.noise_of_range * distance) ** 2 + blur**2

        # Where along the face the beam lands, and how that changes with the pose
        face.along = along = hit_y if north_south else hit_x
        by_x, by_y = (-dy / dx, 1.0) if north_south else (1.0, -dx / dy)
        by_yaw = by_y * (hit_x - x) - by_x * (hit_y - y)
        blur = by_x * blur_x + by_y * blur_y + by_yaw * blur_yaw
        spread = math.sqrt(
            2 * variance(covariance, by_x, by_y, by_yaw) + blur**2 + sensor.noise**2 / 2
        )
        post = math.floor(along / cell + 0.5)
        below = _normal_share((post * cell - half - along) / spread)
        above = _normal_share((along - post * cell - half) / spread)

        row, column = (2 * post, 2 * line_x) if north_south else (2 * line_y, 2 * post)
        up, right = (1, 0) if north_south else (0, 1)
        # A wall that runs toward the sensor from the post hides that side of it.
        hidden = probability(log_odds, row - right * step_y, column - up * step_x)
        face.solid = (
            below * probability(log_odds, row - up, column - right)
            + above * probability(log_odds, row + up, column + right)
            + (1 - below - above) * probability(log_odds, row, column) * (1 - hidden)
        )
        side = 1 if above > below else -1
        face.row, face.column = row + side * up, column + side * right
        # That share takes in all beyond the post, but the wall ends at the next one.
        overshoot = _normal_share((side * (along - post * cell) - cell + half) / spread)
        face.share = max(above, below) - overshoot
        reached *= 1 - face.solid
        line_x, line_y = (line_x + step_x, line_y) if north_south else (line_x, line_y + step_y)
    return len(faces)


@kernel
def likelihood(
    faces: Records,
    count: int,
    sensor: Record,
    covariance: Floats,
    scale: float,
    scale_variance: float,
    reading: float,
) -> float:
    """Of the reading: a density for a distance, and a probability for no return."""
    onward = 1.0 if reading == math.inf else 0.0
    for i in range(count - 1, -1, -1):
        face = faces[i]
        spread = math.sqrt(
            face.noise
            + variance(covariance, face.by_x, face.by_y, face.by_yaw)
            + scale_variance * face.distance**2
        )
        miss = (min(reading, sensor.max_range) - scale * face.distance) / spread
        if reading == math.inf:
            face.fit = _normal_share(-miss)
        else:
            face.fit = math.exp(-miss * miss / 2) / (spread * math.sqrt(math.tau))
        face.beyond = onward
        onward = face.solid * face.fit + (1 - face.solid) * onward
    return onward + outlier_likelihood(sensor, reading)


@kernel
def outlier_likelihood(sensor: Record, reading: float) -> float:
    return _OUTLIERS if reading == math.inf else _OUTLIERS / sensor.max_range


@kernel
def wall_odds(face: Record, log_odds: Floats, total: float) -> float:
    """How many times likelier the reading is with the face's wall than without it."""
    present = probability(log_odds, face.row, face.column)
    effect = face.reached * face.share * (face.fit - face.beyond)
    return max(total + (1 - present) * effect, 1e-9) / max(total - present * effect, 1e-9)


@kernel
def _normal_share(deviations: float) -> float:
    """The normal distribution's cumulative probability."""
    if abs(deviations) > 5:
        return 1.0 if deviations > 0 else 0.0
    return math.erfc(-deviations / math.sqrt(2)) / 2
