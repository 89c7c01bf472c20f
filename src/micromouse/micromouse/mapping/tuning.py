"""What the mapper takes a sound robot and a maze to be like."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class Tuning:
    """Errors are standard deviations. Lengths are in cells, so one set serves every size."""

    # What is known of the robot and the maze beforehand
    start_place: float = 1 / 45
    start_yaw: float = math.radians(1.5)
    wheel_size: float = 0.008  #: this and those below are shares, unless they have a unit
    wheel_mismatch: float = 0.016
    track: float = 0.025
    slip: float = 0.02
    side_slip: float = 0.025  #: rad
    dusty_grip: float = 0.8  #: of the description's, on the floor that the filter looks out for
    dustiness: float = 0.2  #: the share of that floor's sliding that this one may have
    gyro_scale: float = 0.006
    gyro_bias: float = math.radians(1)  #: rad/s
    odometry_lag: float = 0.015  #: s, beyond what the start check finds
    sensor_gain: float = 0.025
    sensor_aim: float = math.radians(2)
    beam_width: float = 0.2
    crosstalk: float = 0.03  #: of its neighbours' light, that a reflective sensor sees
    darkness: float = 0.07  #: of the whole maze, in a reflective sensor's range
    pitch: float = 0.002  #: along x against along y

    # What dead reckoning adds. A walk is the error after one radian, cell or second.
    gyro_noise: float = math.radians(0.4)  #: rad/s, of one sample
    gyro_walk: float = 0.001  #: rad
    bias_walk: float = 0.0003  #: rad/s
    spin_walk: float = 0.008  #: rad, of the wheels' turn as they turn
    veer_walk: float = 0.0045  #: and as they roll
    wheel_jitter: float = 0.015  #: of the difference in the wheels' speeds, in each step
    scrub_walk: float = 0.0022  #: in any direction
    creep_walk: float = 0.004  #: along the way
    slide_walk: float = 0.008  #: the way that the tyres push, at their full grip
    #: The wheels have skidded if they turn this much more or less than the gyro within
    skid_angle: float = 0.025
    skid_window: float = 0.04  #: s
    skid_length: float = 1 / 60  #: or if the walls move the estimate by this and two deviations
    slide: float = 0.012  #: the wheels may have slid this far, for each reading that fits no wall

    # What the sensor's model leaves out
    wild: float = 0.01  #: share of readings that have nothing to do with the walls
    model_error: float = 0.008  #: of the range
    wall_shade: float = 0.035  #: of a reflective sensor's range, from one wall to the next
    first_shade_scale: float = 8.0  #: times its variance, until the walls prove more even
    post_shade: float = 0.07  #: the same, when the beam falls on posts alone
    wall_place: float = 0.004
    edge_place: float = 0.005
    fringe_error: float = 0.4  #: of the light on a beam's fringe, which is least like a Gaussian
    glare_error: float = 0.5  #: of the light from its neighbours, which are read at other moments
    axis_error: float = 0.008  #: rad
    shade_length: float = 0.7  #: that the spot moves before a wall's errors are another's
    shade_learning: float = 4.0  #: that the spots move as the spread of shades is learnt
    model_length: float = 0.07  #: the same for the errors of the model itself

    # What a reading counts for
    least_step: float = 1 / 50  #: that the spot moves between readings that are worth using
    longest_gap: float = 0.019  #: s after which one is used in any case
    plain_strides: int = 5  #: times as much of both, along a plain wall that is known
    vague: float = 1 / 25  #: deviation of the position from which a wall's end gets a second look
    most_trust: float = 0.7  #: of a whole update, since even a reading that fits may be wild
    guess_trust: float = 0.3  #: times that, if a wall had to be guessed
    #: Errors of pose repeat from one reading to the next, so weak hints must not add up to a wall.
    odds_for_wall: float = 10.0
    odds_for_opening: float = 20.0  #: a false one is the more dangerous
    evidence_share: float = 0.5  #: of the log of those odds, for the same reason
    overturn_share: float = 1 / 3  #: times that, against what has been well seen
