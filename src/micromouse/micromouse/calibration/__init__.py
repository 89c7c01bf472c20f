"""Measuring a robot: by itself in a few cells of maze, or from tables made by hand."""
