"""Frames of a GIF. Pillow draws one in a few milliseconds, where matplotlib needs a hundred."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from micromouse import outputs
from micromouse.maze.walls import MAX_SIDE, UNKNOWN, WALL, Cell, Maze
from micromouse.viz import palette
from micromouse.viz.shapes import Boxes, solid_runs, wall_runs

Colour = str | tuple[int, ...]
_SIDE, _MARGIN, _CAPTION = 576, 10, 30  # pixels
_LAST_FRAME_MS = 2500


class Canvas:
    """Draws on a picture of a maze, in cells from its south-west corner."""

    def __init__(self, maze: Maze, zoom: int = 1, title: str = "") -> None:
        """A picture that is drawn `zoom` times too large and then shrunk has smooth lines."""
        side = max(maze.width, maze.height)
        least = 4 if side <= MAX_SIDE else 1  # a maze's walls need room; a grid's blocks do not
        scale = min(max(_SIDE // side, least), 72)
        width = max(maze.width * scale, _SIDE * 3 // 4) + 2 * _MARGIN  # room for a caption
        bottom = maze.height * scale + (_CAPTION if title else _MARGIN)
        self.scale = zoom * scale  #: pixels to a cell
        self.size = zoom * width, zoom * (bottom + _MARGIN + _CAPTION)
        self.has_labels = scale >= 18
        self._left, self._bottom = zoom * ((width - maze.width * scale) // 2), zoom * bottom
        self._margin, self._half_wall = zoom * _MARGIN, zoom * (2 if scale > 48 else 1)
        self._font = ImageFont.load_default(zoom * 15)
        self._small_font = ImageFont.load_default(zoom * max(scale // 3, 9))
        self._labels: dict[str, Image.Image] = {}
        self.use(self.blank())
        title = outputs.printable(title)
        self._pen.text((self._margin, zoom * _CAPTION / 2), title, palette.WALL, self._font, "lm")

    def blank(self) -> Image.Image:
        return Image.new("RGB", self.size, palette.FLOOR)

    def layer(self) -> Image.Image:
        return Image.new("RGBA", self.size)

    def use(self, image: Image.Image) -> Image.Image:
        """Draw on this image from now on."""
        self.image, self._pen = image, ImageDraw.Draw(image)
        return image

    def boxes(self, boxes: Boxes, colour: Colour, grow: int = 0) -> None:
        for left, bottom, right, top in np.reshape(self._pixels(boxes), (-1, 4)).tolist():
            self._pen.rectangle(
                (left - grow, top - grow, right + grow - 1, bottom + grow - 1), colour
            )

    def cells(self, fills: NDArray[np.uint8], colours: Sequence[str]) -> None:
        """Colour every cell at once: cell (x, y) gets `colours[fills[y, x]]`."""
        picture = Image.fromarray(
            np.array([ImageColor.getrgb(c) for c in colours], np.uint8)[fills[::-1]]
        )
        size = picture.width * self.scale, picture.height * self.scale
        corner = self._left, self._bottom - size[1]
        self.image.paste(picture.resize(size, Image.Resampling.NEAREST), corner)

    def walls(self, maze: Maze, thin: bool = True) -> None:
        self.boxes(solid_runs(maze), palette.WALL)
        if thin:
            self.boxes(wall_runs(maze, UNKNOWN), palette.UNKNOWN, self._half_wall)
            self.boxes(wall_runs(maze, WALL), palette.WALL, self._half_wall)

    def line(self, points: ArrayLike, colour: Colour, width: float) -> None:
        if pixels := self._pixels(points):
            self._pen.line(pixels, colour, max(round(width * self.scale), 1), "curve")

    def polygon(self, points: ArrayLike, colour: Colour) -> None:
        self._pen.polygon(self._pixels(points), colour)

    def dot(self, point: Sequence[float], colour: Colour, radius: float) -> None:
        x, y = self._pixels(point)
        size = radius * self.scale
        self._pen.ellipse((x - size, y - size, x + size, y + size), colour)

    def ring(self, cell: Cell, colour: Colour) -> None:
        x, y = self._pixels(np.add(cell, 0.5))
        size = max(0.39 * self.scale, 5)
        self._pen.ellipse((x - size, y - size, x + size - 1, y + size - 1), outline=colour, width=2)

    def label(self, cell: Cell, text: str) -> None:
        if text not in self._labels:  # setting type is slow, and the same figures keep coming
            self._labels[text] = Image.new("L", (self.scale, self.scale))
            middle = self.scale / 2, self.scale / 2
            ImageDraw.Draw(self._labels[text]).text(middle, text, 255, self._small_font, "mm")
        corner = self._left + cell[0] * self.scale, self._bottom - (cell[1] + 1) * self.scale
        self._pen.bitmap(corner, self._labels[text], palette.WALL)

    def caption(self, left: str, right: str) -> None:
        y = (self._bottom + self.size[1]) / 2
        self._pen.text((self._margin, y), left, palette.WALL, self._font, "lm")
        self._pen.text((self.size[0] - self._margin, y), right, palette.WALL, self._font, "rm")

    def _pixels(self, points: ArrayLike) -> list[float]:
        """Flat: x, y, x, y and so on."""
        scaled = np.reshape(points, (-1, 2)) * (self.scale, -self.scale)
        return (scaled + np.array([self._left, self._bottom])).ravel().tolist()


def save_gif(
    path: Path,
    frames: Iterable[Image.Image],
    frame_ms: int,
    colours: Sequence[tuple[int, ...]] = (),
) -> None:
    """All frames share one table of colours, so nothing flickers and only changes are stored."""
    named = [ImageColor.getrgb(colour) for colour in palette.named().values()]
    edges = [
        tuple(part + (255 - part) * i // 4 for part in rgb) for rgb in named for i in (1, 2, 3)
    ]
    table = Image.new("P", (1, 1))
    table.putpalette([part for colour in (*named, *edges, *colours) for part in colour])
    first, *rest = (frame.quantize(palette=table, dither=Image.Dither.NONE) for frame in frames)
    durations = [frame_ms] * len(rest) + [_LAST_FRAME_MS]
    with outputs.replacing(path) as file:
        first.save(
            file,
            "GIF",
            save_all=True,
            append_images=rest,
            duration=durations if rest else _LAST_FRAME_MS,
            loop=0,
            comment=outputs.MAKER,
        )
