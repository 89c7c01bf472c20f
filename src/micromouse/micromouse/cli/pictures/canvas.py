"""Frames of a GIF. Pillow draws one in a few milliseconds, where matplotlib needs a hundred."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw, ImageFont

from micromouse.cli.pictures import palette
from micromouse.cli.pictures.shapes import solid_cells, wall_runs
from micromouse.maze.walls import UNKNOWN, WALL, Cell, Maze

Colour = str | tuple[int, ...]
_SIDE, _MARGIN, _CAPTION = 576, 10, 30  # pixels
_LAST_FRAME_MS = 2500


class Canvas:
    """Draws on a picture of a maze, in cells from its south-west corner."""

    def __init__(self, maze: Maze) -> None:
        self.maze = maze
        self.scale = min(max(_SIDE // max(maze.width, maze.height), 2), 72)  #: pixels to a cell
        width = max(maze.width * self.scale, _SIDE * 3 // 4) + 2 * _MARGIN  # room for a caption
        self._left = (width - maze.width * self.scale) // 2
        self._bottom = maze.height * self.scale + _MARGIN
        self.size = width, self._bottom + _MARGIN + _CAPTION
        self._font = ImageFont.load_default(15)
        self._small_font = ImageFont.load_default(max(self.scale // 3, 9))
        self.use(self.blank())

    def blank(self) -> Image.Image:
        return Image.new("RGB", self.size, palette.FLOOR)

    def layer(self) -> Image.Image:
        return Image.new("RGBA", self.size)

    def use(self, image: Image.Image) -> Image.Image:
        """Draw on this image from now on."""
        self.image, self._pen = image, ImageDraw.Draw(image)
        return image

    def cell(self, cell: Cell, colour: Colour) -> None:
        left, top = self._left + cell[0] * self.scale, self._bottom - (cell[1] + 1) * self.scale
        self._pen.rectangle((left, top, left + self.scale - 1, top + self.scale - 1), colour)

    def ends(self) -> None:
        for goal in self.maze.goals:
            self.cell(goal, palette.GOAL)
        self.cell(self.maze.start, palette.START)

    def walls(self, maze: Maze) -> None:
        for x, y in solid_cells(maze).tolist():
            self.cell((x, y), palette.WALL)
        half = int(self.scale > 12)
        for state, colour in ((UNKNOWN, palette.UNKNOWN), (WALL, palette.WALL)):
            for left, bottom, right, top in np.reshape(
                self._pixels(wall_runs(maze, state)), (-1, 4)
            ).tolist():
                self._pen.rectangle((left - half, top - half, right + half, bottom + half), colour)

    def line(self, points: ArrayLike, colour: Colour, width: float) -> None:
        self._pen.line(self._pixels(points), colour, max(round(width * self.scale), 1), "curve")

    def polygon(self, points: ArrayLike, colour: Colour) -> None:
        self._pen.polygon(self._pixels(points), colour)

    def dot(self, point: Sequence[float], colour: Colour, radius: float) -> None:
        x, y = self._pixels(point)
        size = max(radius * self.scale, 3)
        self._pen.ellipse((x - size, y - size, x + size, y + size), colour)

    def label(self, cell: Cell, text: str) -> None:
        if self.scale >= 18:
            x, y = self._pixels(np.add(cell, 0.5))
            self._pen.text((x, y), text, palette.WALL, self._small_font, "mm")

    def caption(self, left: str, right: str) -> None:
        y = self.size[1] - _CAPTION * 0.6
        self._pen.text((_MARGIN, y), left, palette.WALL, self._font, "lm")
        self._pen.text((self.size[0] - _MARGIN, y), right, palette.WALL, self._font, "rm")

    def _pixels(self, points: ArrayLike) -> list[float]:
        """Flat: x, y, x, y and so on."""
        scaled = np.reshape(points, (-1, 2)) * (self.scale, -self.scale)
        return (scaled + np.array([self._left, self._bottom])).ravel().tolist()


def save_gif(
    path: Path, frames: Iterable[Image.Image], frame_ms: int, colours: Sequence[Colour] = ()
) -> None:
    """One table of colours serves all frames, so that nothing flickers and only changes are stored."""
    named = [
        value
        for value in vars(palette).values()
        if isinstance(value, str) and value.startswith("#")
    ]
    greys = [(level,) * 3 for level in range(64, 256, 24)]  # for the edges of letters
    table = Image.new("P", (1, 1))
    table.putpalette(
        [
            part
            for colour in (*named, *greys, *colours)
            for part in (ImageColor.getrgb(colour) if isinstance(colour, str) else colour)
        ]
    )
    first, *rest = (frame.quantize(palette=table, dither=Image.Dither.NONE) for frame in frames)
    durations = [frame_ms] * len(rest) + [_LAST_FRAME_MS]
    first.save(
        path,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=durations if rest else _LAST_FRAME_MS,
        loop=0,
    )
