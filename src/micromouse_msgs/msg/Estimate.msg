# All that the mapper tells motion. There is one of these each control tick.

std_msgs/Header header  # with the stamp of the tick's odometry
float64 time            # s; of the pose. It is earlier if that odometry only repeated the last.
float64 x               # m
float64 y               # m
float64 yaw             # rad
float64 uncertainty     # m; the position's standard deviation, where it is largest
Fault hazard            # why the robot must not drive now, if it must not
float64 skid            # how far the wheels disagree with the gyro or the walls; from 1, they skid

# On the ground, v = stretch * wheel v, and w = swing * wheel w + pull * wheel v.
float64 stretch 1.0
float64 swing 1.0
float64 pull            # rad/m
float64 slip            # the share of a wheel's speed that is lost at full acceleration
float64 side_slip       # rad between heading and travel at full cornering
float64 sliding         # that the walls have proved, from 0 on sound tyres to 1 on a dusty floor
