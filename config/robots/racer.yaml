# A contest classic mouse without a fan. Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.18
wall: 0.012

# Body, measured from the middle of the axle
front: 0.05
rear: 0.04
width: 0.07
mass: 0.09

# Drive
track: 0.06
wheel_radius: 0.012
encoder_counts: 4096
control_rate: 500.0

# Limits
speed: 3.5
accel: 9.0
lateral: 9.0
yaw_rate: 20.0
yaw_accel: 400.0
margin: 0.008

gyro: true

# The diagonal pair sees the next cell's side walls early enough to turn there at speed;
# the side pair sees through openings into the neighbouring cells.
sensors:
  left: {x: 0.04, y: 0.025, yaw: 1.5708, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.06}
  diagonal_left: {x: 0.04, y: 0.02, yaw: 0.6, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.06}
  front_left: {x: 0.04, y: 0.015, yaw: 0.0, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.06}
  front_right: {x: 0.04, y: -0.015, yaw: 0.0, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.06}
  diagonal_right: {x: 0.04, y: -0.02, yaw: -0.6, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.06}
  right: {x: 0.04, y: -0.025, yaw: -1.5708, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.06}
