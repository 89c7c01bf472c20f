# RT's Raspberry Pi Mouse: a large, slow stepper robot with four reflective sensors.
# Figures are from rt-net/raspimouse_description and rt-net/raspimouse2, unless marked as a guess.
# Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.18
wall: 0.012

# Body, measured from the middle of the axle
front: 0.065
rear: 0.065
width: 0.101
corner_radius: 0.028  # holds the real outline, a 130 mm disc with two flat sides
mass: 0.74

# Drive
track: 0.0925
wheel_radius: 0.024
encoder_counts: 400  # steps
control_rate: 100.0

# Limits
speed: 0.36
accel: 1.0  # a guess
lateral: 1.0  # a guess
yaw_rate: 4.0  # a guess
yaw_accel: 20.0  # a guess
margin: 0.004  # a choice

gyro: false

# Each sensor's ranges and beam are guesses.
sensors:
  left: {x: 0.059, y: 0.01, yaw: 1.0402, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  front_left: {x: 0.04, y: 0.045, yaw: 0.0, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  front_right: {x: 0.04, y: -0.045, yaw: 0.0, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
  right: {x: 0.059, y: -0.01, yaw: -1.0402, min_range: 0.01, max_range: 0.3, kind: reflective, beam: 0.1}
