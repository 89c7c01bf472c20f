"""Pictures of maps, routes and races: PNG and SVG by matplotlib, GIF by Pillow."""

from micromouse.cli.pictures.race import plot_race
from micromouse.cli.pictures.routes import plot_map, plot_routes

__all__ = ["plot_map", "plot_race", "plot_routes"]
