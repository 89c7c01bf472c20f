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
control_rate: 250.0  # what a Nano's serial line carries with room to spare
no_load_speed: 2.69  # at 6 V
stall_force: 2.1  # from the motors' time constant of 0.19 s, and the mass

# Limits
speed: 1.5  # a guess
accel: 3.0
lateral: 3.0  # a guess
yaw_rate: 6.28
yaw_accel: 62.8
margin: 0.008  # a choice

gyro: false

# Each sensor's x, ranges and beam are guesses. The curves go through Orion's readings at those
# places: yours will differ, so calibrate.
sensors:
  left:
    {x: 0.06, y: 0.022, yaw: 1.0472, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1,
     pin: 2, emitter: 12, curve: {gain: 1.11, shift: 0.013, power: 2}}
  front_left:
    {x: 0.052, y: 0.034, yaw: 0.1745, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1,
     pin: 3, emitter: 11, curve: {gain: 0.88, shift: 0.013, power: 2}}
  front_right:
    {x: 0.052, y: -0.034, yaw: -0.1745, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1,
     pin: 0, emitter: 11, curve: {gain: 0.98, shift: 0.013, power: 2}}
  right:
    {x: 0.06, y: -0.022, yaw: -1.0472, min_range: 0.01, max_range: 0.2, kind: reflective, beam: 0.1,
     pin: 1, emitter: 12, curve: {gain: 1.25, shift: 0.013, power: 2}}

# The Nano, with the sketch in firmware/. Which of the four are reversed depends on your soldering.
board:
  left: {pwm: 9, dir: 7, encoder_a: 2, encoder_b: 4, encoder_reversed: true}
  right: {pwm: 10, dir: 8, encoder_a: 3, encoder_b: 5, motor_reversed: true}
  xor_encoders: true
  battery: {pin: 7, full_scale: 10.0, motor_volts: 6.0}
  friction: 0.057
