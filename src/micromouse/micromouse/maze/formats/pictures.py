"""Images: opening one, and reading a black-and-white picture of a block maze."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from micromouse import outputs
from micromouse.errors import InputError
from micromouse.maze.formats import blocks
from micromouse.maze.formats.text import settle
from micromouse.maze.grid import MAX_PIXELS, OccupancyGrid, check_pixels

_FORMATS = ("PPM", "PNG", "BMP", "JPEG", "TIFF", "GIF")
_SIGNATURE = re.compile(
    rb"\x89PNG|P[1-6]\r?\n|\xff\xd8\xff|GIF8|BM.{4}\0{4}|II\*\0|MM\0\*", re.DOTALL
)
_MAP = "If it is a robot's map, open the map_server YAML file that gives its scale"


@contextmanager
def opened(file: Path | io.BytesIO) -> Iterator[Image.Image]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of large images, which are refused here anyway
            with Image.open(file, formats=_FORMATS) as image:
                check_pixels(*image.size)
                yield image
    except InputError:
        raise
    except Image.DecompressionBombError:
        raise InputError(f"a map has at most {MAX_PIXELS} pixels a side") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(f"it is cut short, damaged or not an image ({error})") from None


def recognise(data: bytes) -> bool:
    return bool(_SIGNATURE.match(data))


def read(data: bytes, path: Path, chosen: str = "") -> OccupancyGrid:
    """A block may be any number of pixels, and walls thinner than corridors."""
    for described in (path.with_suffix(".yaml"), path.with_suffix(".yml")) if path.name else ():
        if described.is_file() and path.name.encode() in outputs.head(described):
            raise InputError(
                f"an image has no scale: open {described.name}, the YAML that names it"
            )
    with opened(io.BytesIO(data)) as image:
        if image.mode.startswith("I"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        if image.has_transparency_data:
            paper = Image.new("RGBA", image.size, "white")
            image = Image.alpha_composite(paper, image.convert("RGBA"))
        colours = np.atleast_3d(np.asarray(image if image.mode == "L" else image.convert("RGB")))
    black = colours[..., 0] < 128
    if black.all() or not black.any():
        raise InputError(f"the picture is blank. {_MAP}")
    if chosen not in ("", "black", "white"):
        raise settle(None, f"a picture has no {chosen!r}", ["wall=black", "wall=white"])
    box = np.s_[:, :] if chosen == "white" else _without_margin(black)
    # An edge may be smoothed, but not a block's middle. So lettering and shading are refused.
    middles = colours[box][np.ix_(*_blocks(_edges(black[box]), _edges(black[box].T)))]
    solid = middles.max(axis=2) < 96
    if not (solid | (middles.min(axis=2) > 214)).all():
        raise InputError(f"a picture of a maze must be black and white blocks only. {_MAP}")
    if not (chosen or blocks.is_wall(solid, np.zeros_like(solid), ("black", "white"), None)):
        chosen = "white"
    return blocks.as_grid(~solid if chosen == "white" else solid)


def _without_margin(black: NDArray[np.bool_]) -> tuple[slice, slice]:
    """White round a maze that has an outer wall is paper, and not a way round."""
    rows, columns = np.flatnonzero(black.any(axis=1)), np.flatnonzero(black.any(axis=0))
    box = black[place := np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]]
    sides = np.concatenate((box[0], box[-1], box[:, 0], box[:, -1]))
    return place if sides.mean() > 0.85 and not box.all() else np.s_[:, :]


def _edges(black: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The rows at which the picture changes, from 0 to its height."""
    changes = np.flatnonzero((black[1:] != black[:-1]).any(axis=1)) + 1
    return np.concatenate(([0], changes, [len(black)]))


def _blocks(*axes: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """For each axis, the middle pixel of each block."""
    # Thin walls and wide cells by turns: every edge is on one side of a wall or the other.
    wall, pitch = axes[0][1], min(edges[:3][-1] for edges in axes)
    if pitch > 2 * wall + 1 and all(np.isin(edges % pitch, (0, wall)).all() for edges in axes):
        middles = wall // 2, (wall + pitch) // 2
        starts = [np.arange(0, edges[-1], pitch)[:, None] + middles for edges in axes]
        return [start[start < edges[-1]] for start, edges in zip(starts, axes, strict=True)]

    bands = [np.diff(edges) for edges in axes]
    widths = np.concatenate(bands)
    # Resizing makes blocks of two sizes, a pixel apart.
    block = widths[widths <= widths.min() + (widths.min() > 2)].mean()
    counts = [np.rint(band / block).astype(np.intp) for band in bands]
    if np.abs(np.concatenate(counts) * block - widths).max() > block / 3:
        counts = [band // np.gcd.reduce(widths) for band in bands]
    sizes = [(band / count).repeat(count) for band, count in zip(bands, counts, strict=True)]
    return [(size.cumsum() - size / 2).astype(np.intp) for size in sizes]
