# A slow stepper robot with three Sharp GP2D120 sensors and no gyro. Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.18
wall: 0.012

# Body, measured from the middle of the axle
front: 0.05
rear: 0.05
width: 0.1
mass: 0.5

# Drive
track: 0.09
wheel_radius: 0.025
encoder_counts: 3200
control_rate: 30.0

# Limits
speed: 0.18
accel: 0.045
lateral: 0.5
yaw_rate: 3.14
yaw_accel: 6.28
margin: 0.004

gyro: false

# Set well inside the body, so that no wall comes nearer than the 4 cm where a Sharp folds back.
sensors:
  left:
    x: 0.04
    y: 0.01
    yaw: 1.5708
    min_range: 0.04
    max_range: 0.3
    kind: triangulating
    beam: 0.035
    period: 0.038
    folds_back: true
    pin: 0
    curve: gp2d120
  front:
    x: 0.01
    y: 0.0
    yaw: 0.0
    min_range: 0.04
    max_range: 0.3
    kind: triangulating
    beam: 0.035
    period: 0.038
    folds_back: true
    pin: 1
    curve: gp2d120
  right:
    x: 0.04
    y: -0.01
    yaw: -1.5708
    min_range: 0.04
    max_range: 0.3
    kind: triangulating
    beam: 0.035
    period: 0.038
    folds_back: true
    pin: 2
    curve: gp2d120

# The Arduino, on a real robot
board:
  port: /dev/ttyUSB0
  baud: 57600
