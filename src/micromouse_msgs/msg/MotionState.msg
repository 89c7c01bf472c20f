# What the motion node is doing. There is one of these each control tick.

std_msgs/Header header
float64 x            # m; with y and yaw, the newest pose from the mapper. NaN before the first.
float64 y            # m
float64 yaw          # rad
float64 speed        # m/s, from odometry
float64 worst_error  # m off the line, of late or in one whole run
float64 behind       # s by which it is late on the trajectory
float64 uncertainty  # m; the standard deviation of the position, from the mapper
bool busy            # following a trajectory, or braking
string fault         # why it gave up the last trajectory, if it did
uint8 fault_cause    # its code, from Fault
string hazard        # why the mapper says that the robot must not drive now, if it does
uint8 hazard_cause   # its code
bool stopped         # the stop service or shutdown has halted it since the last of these messages

# Where the trajectory has the robot now, in m, rad, m/s and rad/s. NaN at rest.
float64 reference_x
float64 reference_y
float64 reference_yaw
float64 reference_v
float64 reference_w
