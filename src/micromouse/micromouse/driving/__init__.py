"""Trajectories along a given way through the cells, and small moves from rest."""
