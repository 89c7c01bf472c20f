# A club-built classic mouse, and the default robot. Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.18
wall: 0.012

# Body, measured from the middle of the axle
front: 0.055
rear: 0.04
width: 0.08
mass: 0.15

# Drive
track: 0.07
wheel_radius: 0.016
encoder_counts: 2048
control_rate: 100.0

# Limits
speed: 1.5
accel: 3.0
lateral: 4.0
yaw_rate: 10.0
yaw_accel: 100.0
margin: 0.012

gyro: true

# The diagonal pair sees the next cell's side walls early enough to turn there at speed;
# the side pair sees through openings into the neighbouring cells.
sensors:
  left: {x: 0.045, y: 0.025, yaw: 1.5708, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  diagonal_left: {x: 0.045, y: 0.02, yaw: 0.6, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  front_left: {x: 0.045, y: 0.015, yaw: 0.0, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  front_right: {x: 0.045, y: -0.015, yaw: 0.0, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  diagonal_right: {x: 0.045, y: -0.02, yaw: -0.6, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  right: {x: 0.045, y: -0.025, yaw: -1.5708, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
