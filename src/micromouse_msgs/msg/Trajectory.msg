# A timed path of the middle of the axle, with its velocity profile. The arrays are equally long.

# t counts from this stamp. A stamp of zero means "from the moment it arrives".
std_msgs/Header header

float64[] t    # s, increasing
float64[] x    # m
float64[] y    # m
float64[] yaw  # rad, continuous: not wrapped to a half turn
float64[] v    # m/s
float64[] w    # rad/s
