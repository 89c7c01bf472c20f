# Why the robot stops, or may not start: a code for programs, with a text for people beside it.

uint8 NONE=0
# The mapper's hazards
uint8 STARTING=1
uint8 BLIND=2
uint8 LOST=3
uint8 OBSTACLE=4
uint8 MISPLACED=5
uint8 NOT_MOVING=6
uint8 MISWIRED=7
uint8 PART_FAILED=8
# What motion finds while it drives
uint8 ODOMETRY_SILENT=10
uint8 POSE_SILENT=11
uint8 OFF_LINE=12
uint8 STALLED=13
uint8 CLOCK_JUMPED=14
uint8 BAD_TRAJECTORY=15
uint8 CLOCK_OFFSET=16
# What the race finds, or is told
uint8 WALL_APPEARED=20
uint8 NO_PROGRESS=21
uint8 CANCELLED=22
uint8 STOPPED=23
uint8 SHUTTING_DOWN=24
# What a user's own explorer, planner, controller or mapper does wrong
uint8 EXCEPTION=30
uint8 BAD_ANSWER=31
uint8 NEVER_RETURNED=32

uint8 cause
string text
