"""Pictures of maps, routes and races: PNG, SVG and PDF by matplotlib, GIF by Pillow; and pages.

The functions load on first use, so that writing a page does not wait for matplotlib.
"""

from importlib import import_module
from typing import Any

_HOMES = {"plot_map": "routes", "plot_race": "race", "plot_routes": "routes"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'micromouse.viz' has no attribute {name!r}")
    return getattr(import_module(f"micromouse.viz.{_HOMES[name]}"), name)
