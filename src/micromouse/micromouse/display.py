"""What lets an object draw itself in a notebook."""

from importlib import import_module


class Pictured:
    def _repr_png_(self) -> bytes:
        # By name and only when asked, since `viz` is built on the classes that it draws.
        return import_module("micromouse.viz.drawing").png(self)
