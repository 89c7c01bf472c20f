# No controller may have the name of a sensor or a joint. controller_manager would take `left/range`
# for an output of the controller `left`, and say that this "is not chainable".

/**/controller_manager:
  ros__parameters:
    update_rate: 100  # the description's control_rate
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    diff_drive_controller:
      type: diff_drive_controller/DiffDriveController
    left_broadcaster:
      type: range_sensor_broadcaster/RangeSensorBroadcaster
    front_broadcaster:
      type: range_sensor_broadcaster/RangeSensorBroadcaster
    right_broadcaster:
      type: range_sensor_broadcaster/RangeSensorBroadcaster
    imu_broadcaster:
      type: imu_sensor_broadcaster/IMUSensorBroadcaster
    mock_ranges:
      type: forward_command_controller/ForwardCommandController
    mock_gyro:
      type: forward_command_controller/ForwardCommandController

# Leave its limits on speed and acceleration off, or above the description's.
/**/diff_drive_controller:
  ros__parameters:
    left_wheel_names: [left_wheel_joint]
    right_wheel_names: [right_wheel_joint]
    wheel_separation: 0.08
    wheel_radius: 0.017
    base_frame_id: base_link
    tf_frame_prefix_enable: false  # a namespace has its own tf, so its frames keep their names
    publish_rate: 100.0   # Jazzy's default is 50; Lyrical has no such parameter
    cmd_vel_timeout: 0.2  # the default is 0.5 s
    open_loop: false      # or odometry only repeats the commands

/**/left_broadcaster:
  ros__parameters:
    sensor_name: left
    frame_id: ir_left
    radiation_type: 1  # infrared
    field_of_view: 0.3
    min_range: 0.03
    max_range: 1.0

/**/front_broadcaster:
  ros__parameters:
    sensor_name: front
    frame_id: ir_front
    radiation_type: 1
    field_of_view: 0.3
    min_range: 0.03
    max_range: 1.0

/**/right_broadcaster:
  ros__parameters:
    sensor_name: right
    frame_id: ir_right
    radiation_type: 1
    field_of_view: 0.3
    min_range: 0.03
    max_range: 1.0

/**/imu_broadcaster:
  ros__parameters:
    sensor_name: imu
    frame_id: imu_link

# Only for the mock hardware: mock_sensors.py sets what its sensors read through these two.
/**/mock_ranges:
  ros__parameters:
    joints: [left, front, right]
    interface_name: range

/**/mock_gyro:
  ros__parameters:
    joints: [imu]
    interface_name: angular_velocity.z
