"""The protocol of ros_arduino_bridge: text requests and replies, at 30 Hz."""
