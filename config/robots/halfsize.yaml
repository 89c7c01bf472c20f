# A half-size contest mouse. Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.09
wall: 0.006

# Body, measured from the middle of the axle
front: 0.028
rear: 0.017
width: 0.037
mass: 0.018

# Drive
track: 0.03
wheel_radius: 0.0065
encoder_counts: 4096
control_rate: 500.0

# Limits
speed: 1.5
accel: 4.2
lateral: 4.2
yaw_rate: 9.42
yaw_accel: 113.0
margin: 0.004

gyro: true

# The diagonal pair sees the next cell's side walls early enough to turn there at speed;
# the side pair sees through openings into the neighbouring cells.
sensors:
  left: {x: 0.023, y: 0.0125, yaw: 1.5708, min_range: 0.005, max_range: 0.15, kind: reflective, beam: 0.15}
  diagonal_left: {x: 0.023, y: 0.01, yaw: 0.6, min_range: 0.005, max_range: 0.15, kind: reflective, beam: 0.15}
  front_left: {x: 0.023, y: 0.0075, yaw: 0.0, min_range: 0.005, max_range: 0.15, kind: reflective, beam: 0.15}
  front_right: {x: 0.023, y: -0.0075, yaw: 0.0, min_range: 0.005, max_range: 0.15, kind: reflective, beam: 0.15}
  diagonal_right: {x: 0.023, y: -0.01, yaw: -0.6, min_range: 0.005, max_range: 0.15, kind: reflective, beam: 0.15}
  right: {x: 0.023, y: -0.0125, yaw: -1.5708, min_range: 0.005, max_range: 0.15, kind: reflective, beam: 0.15}
