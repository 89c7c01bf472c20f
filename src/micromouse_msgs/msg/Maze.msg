# What is known of a maze: its walls, start and goal.

uint8 OPEN=0
uint8 WALL=1
uint8 UNKNOWN=2

uint8 EAST=0
uint8 NORTH=1
uint8 WEST=2
uint8 SOUTH=3

std_msgs/Header header
uint16 width   # cells
uint16 height

# 2 * height + 1 rows, from the south, of 2 * width + 1 values. Cell (x, y) is at row 2y + 1 and
# column 2x + 1; its walls are beside it and its posts at its corners.
uint8[] lattice
# The same, less a saved map's openings that the robot has yet to see. Empty if there are none.
uint8[] verified

Cell start
uint8 heading  # which way the robot faces at the start
Cell[] goals
