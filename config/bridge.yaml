# What ros_gz_bridge carries between Gazebo and the `gazebo` node, for any robot.
# Relative names take the robot's namespace on both sides.

- ros_topic_name: /clock
  gz_topic_name: /clock
  ros_type_name: rosgraph_msgs/msg/Clock
  gz_type_name: gz.msgs.Clock
  direction: GZ_TO_ROS

- ros_topic_name: gz/cmd_vel
  gz_topic_name: cmd_vel
  ros_type_name: geometry_msgs/msg/Twist
  gz_type_name: gz.msgs.Twist
  direction: ROS_TO_GZ

- ros_topic_name: gz/odom
  gz_topic_name: odom
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS

- ros_topic_name: gz/imu
  gz_topic_name: imu
  ros_type_name: sensor_msgs/msg/Imu
  gz_type_name: gz.msgs.IMU
  direction: GZ_TO_ROS

# Every IR sensor; a scan's frame says which.
- ros_topic_name: gz/ir
  gz_topic_name: ir
  ros_type_name: sensor_msgs/msg/LaserScan
  gz_type_name: gz.msgs.LaserScan
  direction: GZ_TO_ROS
  publisher_queue: 60

# For judging a run, and for `ir:=raycast`. The stack never sees it.
- ros_topic_name: gz/ground_truth
  gz_topic_name: ground_truth
  ros_type_name: nav_msgs/msg/Odometry
  gz_type_name: gz.msgs.Odometry
  direction: GZ_TO_ROS
