"""Planners on a known map."""
