"""Pictures of maps, routes and races: PNG, SVG and PDF by matplotlib, GIF by Pillow."""

from micromouse.viz.race import plot_race
from micromouse.viz.routes import plot_map, plot_routes

__all__ = ["plot_map", "plot_race", "plot_routes"]
