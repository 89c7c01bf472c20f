# Nav2 without its planner_server. What is not given here is at Nav2's default.

/**:
  ros__parameters:
    enable_stamped_cmd_vel: true

amcl:
  ros__parameters:
    base_frame_id: base_link
    set_initial_pose: true  # at the map's origin, until RViz's "2D Pose Estimate" says otherwise

bt_navigator:
  ros__parameters:
    # In ms. The planner takes no new goal while it plans, which can be longer than the stock 20.
    default_server_timeout: 2000
    wait_for_service_timeout: 600000  # at its first start, the planner compiles its kernels

controller_server:
  ros__parameters:
    controller_frequency: 20.0
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath]
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.1
      yaw_goal_tolerance: 0.1
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.3
      lookahead_dist: 0.3
      rotate_to_heading_angular_vel: 1.0

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      robot_radius: 0.12
      rolling_window: true
      width: 3
      height: 3
      resolution: 0.05
      update_frequency: 5.0
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        observation_sources: scan
        scan:
          topic: /scan
          data_type: LaserScan
          max_obstacle_height: 2.0
          clearing: true
          marking: true
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.3

behavior_server:
  ros__parameters:
    behavior_plugins: [spin, backup, wait]
    spin:
      plugin: nav2_behaviors::Spin
    backup:
      plugin: nav2_behaviors::BackUp
    wait:
      plugin: nav2_behaviors::Wait
