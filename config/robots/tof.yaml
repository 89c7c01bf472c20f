# A student's mouse with three VL53L0X time-of-flight sensors. It is no particular robot, so every
# figure is a guess. Metres, seconds, radians and kilograms.

# The maze it is built for
cell: 0.18
wall: 0.012

# Body, measured from the middle of the axle
front: 0.05
rear: 0.045
width: 0.09
mass: 0.2

# Drive
track: 0.08
wheel_radius: 0.017
encoder_counts: 600
control_rate: 100.0

# Limits
speed: 0.7
accel: 2.0
lateral: 2.0
yaw_rate: 6.0
yaw_accel: 40.0
margin: 0.01

gyro: true

# They see far, but slowly and through a wide beam.
sensors:
  left:
    x: 0.03
    y: 0.03
    yaw: 1.5708
    min_range: 0.03
    max_range: 1.0
    kind: time-of-flight
    beam: 0.15
    period: 0.033
    chip: vl53l0x
    xshut: 4
  front:
    x: 0.045
    y: 0.0
    yaw: 0.0
    min_range: 0.03
    max_range: 1.0
    kind: time-of-flight
    beam: 0.15
    period: 0.033
    chip: vl53l0x
    xshut: 13
  right:
    x: 0.03
    y: -0.03
    yaw: -1.5708
    min_range: 0.03
    max_range: 1.0
    kind: time-of-flight
    beam: 0.15
    period: 0.033
    chip: vl53l0x
    xshut: 23

# An ESP32-DevKitC with the sketch in firmware/, a DRV8833 and an MPU6050. The I²C pins are the
# core's defaults. The rest are a choice that keeps off the pins for strapping, flash and USB.
board:
  left: {in1: 25, in2: 26, encoder_a: 16, encoder_b: 17}
  right: {in1: 32, in2: 33, encoder_a: 18, encoder_b: 19}
  enable: 27
  sda: 21
  scl: 22
  battery: {pin: 34, full_scale: 9.9, motor_volts: 6.0}
