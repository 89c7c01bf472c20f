"""Walls, their geometry, occupancy grids, file formats and the generator."""
