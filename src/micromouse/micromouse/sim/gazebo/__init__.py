"""Gazebo's world and the robot's model."""
