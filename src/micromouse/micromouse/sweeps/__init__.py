"""Sweeps of many races, and their results."""
