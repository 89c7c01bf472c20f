# The parameters of every node, at their defaults; others are refused. Copy this file, change it,
# and pass it as params_file:=... Launch arguments that you give win over it, and `robot`,
# `autostart` and `use_sim_time` always come from there. What the robot is like, and how fast it
# may go, is in its own description: see config/robots.

/**:
  ros__parameters:
    map_frame: map
    odom_frame: odom
    base_frame: base_link
    enable_stamped_cmd_vel: true  # cmd_vel is TwistStamped; false for Twist

/**/mapper:
  ros__parameters:
    # The course, unless maze:= or map:= gives it
    width: 16
    height: 16
    start: ""             # X,Y; by default 0,0
    goal: ""              # X,Y X,Y ...; by default the centre
    heading: ""           # north, east, south or west; by default the way out of the start
    missing_posts: ""     # X,Y X,Y ... or none; by default the middle of the goal
    map: ""               # a saved map or a maze file, to begin with its walls known
    mapper: kalman        # or your own class: mine.py:Name

/**/planner:
  ros__parameters:
    explorer: fastest     # or flood, tremaux and other walkers; mine.py:Name; mms:COMMAND
    planner: fastest      # of the speed run: any of `micromouse solve`, or mine.py:name
    allow_unknown: false  # let routes on a map cross unknown space
    preview: false        # show the three planners' routes for each new maze
    warm_up_grids: true   # compile the planners for maps that are not mazes at start-up

/**/motion:
  ros__parameters:
    controller: kanayama  # or your own: mine.py:Name
    speed_scale: 1.0      # from 0.2 to 1; `ros2 param set` changes it under way

/**/race:
  ros__parameters:
    rules: ""             # a name or a YAML file; by default uk, or practice for a slow robot
    runs: 1               # speed runs
    explorer: ""          # if not the planner's
    hand_start: false     # race when a hand is shown to the front sensor and taken away
    hold_clock: 600.0     # real seconds that a simulator in lock-step is held for an answer

/**/recorder:
  ros__parameters:
    # record:=DIR starts it, and gives all of these
    folder: ""
    maze: ""              # the maze that a simulator has; empty for a real robot
    start: ""
    goal: ""
    note: ""              # words to show under a replay's title

/**/base:
  ros__parameters:
    port: ""               # the serial port, if not the one in the robot's file
    command_timeout: 0.18  # seconds without a command before the motors stop
    reply_timeout: 0.05    # seconds to wait for the board's reply

/**/watchdog:
  ros__parameters:
    command_timeout: 0.18  # seconds without a command before it sends zeros
    motor_power: ""        # a SetBool service that switches the motors on for each race

/**/ir_ranges:
  ros__parameters:
    fields: ""             # where each sensor's count is in the message

/**/gazebo:
  ros__parameters:
    seed: 0
    lock_step: false       # make Gazebo wait for the stack even before that has fallen behind
    trace: ""              # a CSV file to write the true path to

/**/sim:
  ros__parameters:
    conditions: standard   # or ideal, harsh, or a YAML file
    seed: 0
    lock_step: true        # hold the clock until the stack has dealt with each tick
    real_time_factor: 1.0  # the most simulated seconds in a real one; 0 for no limit
    patience: 5.0          # real seconds that the clock waits for a silent node
    trace: ""              # a CSV file to write the true path to
