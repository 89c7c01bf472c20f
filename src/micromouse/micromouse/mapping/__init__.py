"""From IR ranges, odometry and a gyro to a pose and a belief about each wall."""
