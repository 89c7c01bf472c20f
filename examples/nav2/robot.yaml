# A small disc with a laser scanner, described for planning only. Metres, seconds and radians.
front: 0.12
rear: 0.12
width: 0.24
corner_radius: 0.12
margin: 0.15  # room for Nav2's controller, which cuts corners, and for AMCL's error
speed: 0.3
accel: 1.0
lateral: 0.5
yaw_rate: 1.5
yaw_accel: 3.0
