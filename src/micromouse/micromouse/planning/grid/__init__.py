"""Paths and trajectories on any occupancy grid."""
