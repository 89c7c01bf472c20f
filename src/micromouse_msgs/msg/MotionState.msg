# What the motion node is doing. There is one of these each control tick.

std_msgs/Header header
float64 x      # m; with y and yaw, the newest pose from the mapper. NaN before the first.
float64 y      # m
float64 yaw    # rad
float64 speed  # m/s, from odometry
bool busy      # following a trajectory, or braking
string fault   # why it last braked of its own accord; empty again once it takes a trajectory
string hazard  # what would make it refuse a trajectory now
bool stopped   # it was last halted by the stop service or by shutdown
