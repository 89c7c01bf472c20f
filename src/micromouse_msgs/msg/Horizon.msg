# The speed commands that a base is to go on by if it hears no more: along the path, down to rest.
# They change evenly from one to the next. The first is the cmd_vel that goes with this message.

# t counts from this stamp.
std_msgs/Header header

float64[] t  # s, increasing from 0
float64[] v  # m/s
float64[] w  # rad/s
