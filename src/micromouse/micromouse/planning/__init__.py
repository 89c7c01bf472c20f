"""Flood fill, A*, fastest time and exploration."""
