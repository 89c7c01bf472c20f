# RT's Pi:Co Classic3: a narrow stepper robot with four reflective sensors.
# Figures are from rt-net/pico_ros and rt-net/pico_micro_ros_arduino_examples, unless marked as a guess.
# Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.18
wall: 0.012

# Body, measured from the middle of the axle
front: 0.0626
rear: 0.0585
width: 0.074
corner_radius: 0.008  # of the rear corners, the nose being rounder
mass: 0.5  # a guess

# Drive
track: 0.065
wheel_radius: 0.024
encoder_counts: 400  # steps
control_rate: 100.0  # a guess

# Limits
speed: 1.0
accel: 1.5
lateral: 1.5  # a guess
yaw_rate: 6.0  # a guess
yaw_accel: 40.0  # a guess
margin: 0.006  # a choice

gyro: false

# Each sensor's ranges and beam are guesses.
sensors:
  left: {x: 0.059, y: 0.013, yaw: 1.0472, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
  front_left: {x: 0.039, y: 0.0315, yaw: 0.0, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
  front_right: {x: 0.039, y: -0.0315, yaw: 0.0, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
  right: {x: 0.059, y: -0.013, yaw: -1.0472, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1}
