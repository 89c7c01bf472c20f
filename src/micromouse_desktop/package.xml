<?xml version="1.0"?>
<package format="3">
  <name>micromouse_desktop</name>
  <version>0.1.0</version>
  <description>micromouse with Gazebo and RViz, which a robot's own computer does without</description>
  <maintainer email="maintainers@micromouse.invalid">The micromouse project</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>

  <exec_depend>micromouse</exec_depend>
  <exec_depend>ros_gz_bridge</exec_depend>
  <exec_depend>ros_gz_interfaces</exec_depend>
  <exec_depend>ros_gz_sim</exec_depend>
  <exec_depend>rosbag2</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
