<?xml version="1.0"?>
<!-- The bundled robot `tof` as ros2_control needs it. The sizes are those of its description. -->
<robot name="mouse" xmlns:xacro="http://www.ros.org/wiki/xacro">
  <xacro:arg name="mock" default="true"/>

  <link name="base_link">
    <visual>
      <origin xyz="0.0025 0 0.02"/>
      <geometry><box size="0.095 0.07 0.02"/></geometry>
    </visual>
  </link>

  <xacro:macro name="wheel" params="side y">
    <link name="${side}_wheel">
      <visual>
        <origin rpy="${pi / 2} 0 0"/>
        <geometry><cylinder radius="0.017" length="0.01"/></geometry>
      </visual>
    </link>
    <joint name="${side}_wheel_joint" type="continuous">
      <parent link="base_link"/>
      <child link="${side}_wheel"/>
      <origin xyz="0 ${y} 0.017"/>
      <axis xyz="0 1 0"/>
    </joint>
  </xacro:macro>
  <xacro:wheel side="left" y="0.04"/>
  <xacro:wheel side="right" y="-0.04"/>

  <xacro:macro name="mount" params="name x y yaw">
    <link name="${name}"/>
    <joint name="${name}_joint" type="fixed">
      <parent link="base_link"/>
      <child link="${name}"/>
      <origin xyz="${x} ${y} 0.025" rpy="0 0 ${yaw}"/>
    </joint>
  </xacro:macro>
  <xacro:mount name="ir_left" x="0.03" y="0.03" yaw="${pi / 2}"/>
  <xacro:mount name="ir_front" x="0.045" y="0" yaw="0"/>
  <xacro:mount name="ir_right" x="0.03" y="-0.03" yaw="${-pi / 2}"/>
  <xacro:mount name="imu_link" x="0" y="0" yaw="0"/>

  <xacro:macro name="motor" params="side">
    <joint name="${side}_wheel_joint">
      <command_interface name="velocity"/>
      <state_interface name="position"><param name="initial_value">0</param></state_interface>
      <state_interface name="velocity"><param name="initial_value">0</param></state_interface>
    </joint>
  </xacro:macro>

  <ros2_control name="mouse" type="system">
    <hardware>
      <xacro:if value="$(arg mock)">
        <plugin>mock_components/GenericSystem</plugin>
        <param name="calculate_dynamics">true</param>
        <param name="mock_sensor_commands">true</param>
      </xacro:if>
      <xacro:unless value="$(arg mock)">
        <plugin>your_package/YourHardware</plugin>
      </xacro:unless>
    </hardware>
    <xacro:motor side="left"/>
    <xacro:motor side="right"/>
    <sensor name="left"><state_interface name="range"/></sensor>
    <sensor name="front"><state_interface name="range"/></sensor>
    <sensor name="right"><state_interface name="range"/></sensor>
    <!-- The broadcaster needs all ten. The stack reads only angular_velocity.z. -->
    <sensor name="imu">
      <state_interface name="orientation.x"/>
      <state_interface name="orientation.y"/>
      <state_interface name="orientation.z"/>
      <state_interface name="orientation.w"/>
      <state_interface name="angular_velocity.x"/>
      <state_interface name="angular_velocity.y"/>
      <state_interface name="angular_velocity.z"/>
      <state_interface name="linear_acceleration.x"/>
      <state_interface name="linear_acceleration.y"/>
      <state_interface name="linear_acceleration.z"/>
    </sensor>
  </ros2_control>
</robot>
