"""Timed paths: their primitives, their velocity profiles and the exact check."""
