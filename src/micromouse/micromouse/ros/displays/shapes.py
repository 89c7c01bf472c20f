"""The parts of RViz's markers."""

from collections.abc import Iterable

import numpy as np
from geometry_msgs.msg import Point, Vector3
from numpy.typing import ArrayLike
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from micromouse.robot.body import Colour, Vector

WHITE = (0.95, 0.95, 0.95, 1.0)


def picture(header: Header, markers: Iterable[Marker]) -> MarkerArray:
    """These markers and no others, so that the newest message is all that a latecomer needs."""
    return MarkerArray(markers=[Marker(header=header, action=Marker.DELETEALL), *markers])


def marker(
    header: Header, name: str, number: int, kind: int, size: Vector, colour: Colour
) -> Marker:
    x, y, z = map(float, size)
    scale = Vector3(x=x, y=y, z=z)
    return Marker(header=header, ns=name, id=number, type=kind, scale=scale, color=rgba(colour))


def label(
    header: Header, name: str, number: int, text: str, size: float, colour: Colour = WHITE
) -> Marker:
    # For text, RViz takes scale.x as the width of a space; left at 0 it is far too wide.
    made = marker(header, name, number, Marker.TEXT_VIEW_FACING, (size / 2, 0, size), colour)
    made.text = text
    return made


def points(x: ArrayLike, y: ArrayLike, z: float) -> list[Point]:
    places = zip(np.ravel(x).tolist(), np.ravel(y).tolist(), strict=True)
    return [Point(x=east, y=north, z=z) for east, north in places]


def rgba(colour: Colour) -> ColorRGBA:
    r, g, b, a = colour
    return ColorRGBA(r=r, g=g, b=b, a=a)
