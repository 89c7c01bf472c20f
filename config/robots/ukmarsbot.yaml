# UKMARSBOT, the UK Micromouse and Robotics Society's beginners' robot, with four wall sensors.
# Figures are from the Orion configuration of ukmars/mazerunner-core and the boards of
# ukmars/ukmarsbot, unless marked as a guess: check those against your own build.
# Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.18
wall: 0.012

# Body, measured from the middle of the axle
front: 0.062  # a guess
rear: 0.036
width: 0.085
corner_radius: 0.004  # as much as the main board's rear corners allow
mass: 0.15  # a guess

# Drive
track: 0.0774
wheel_radius: 0.016
encoder_counts: 386
control_rate: 500.0

# Limits
speed: 1.5  # a guess
accel: 3.0
lateral: 3.0  # a guess
yaw_rate: 6.28
yaw_accel: 62.8
margin: 0.008  # a choice

gyro: false

# Each sensor's x, ranges and beam are guesses.
sensors:
  left: {x: 0.06, y: 0.022, yaw: 1.0472, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
  front_left: {x: 0.052, y: 0.034, yaw: 0.1745, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
  front_right: {x: 0.052, y: -0.034, yaw: -0.1745, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
  right: {x: 0.06, y: -0.022, yaw: -1.0472, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
