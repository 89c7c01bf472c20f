"""The embedded simulator and the Gazebo models: the only code that knows the truth."""
