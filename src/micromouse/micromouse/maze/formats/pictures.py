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
from micromouse.maze.formats.text import remark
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


def read(data: bytes, path: Path) -> OccupancyGrid:
    """Black is solid. A block may be any number of pixels, and walls thinner than corridors."""
    for described in (path.with_suffix(".yaml"), path.with_suffix(".yml")) if path.name else ():
        if described.is_file() and path.name.encode() in outputs.head(described):
            raise InputError(
                f"an image has no scale: open {described.name}, the YAML that names it"
            )
    black = _without_margin(_black(data))
    if black.all() or not black.any():
        raise InputError(f"the picture is blank. {_MAP}")
    down, across = _edges(black), _edges(black.T)
    solid = black[np.ix_(*_blocks(down, across))]
    if blocks.is_inverted(solid, np.zeros_like(solid)):
        remark("taking white for a wall and black for floor")
        solid = ~solid
    return blocks.as_grid(solid)


def _black(data: bytes) -> NDArray[np.bool_]:
    with opened(io.BytesIO(data)) as image:
        if image.has_transparency_data:
            image = Image.alpha_composite(
                Image.new("RGBA", image.size, "white"), image.convert("RGBA")
            )
        if image.mode.startswith("I"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        colours = np.asarray(image if image.mode == "L" else image.convert("RGB"))
        grey = np.asarray(image.convert("L"))
    # A smoothed edge is a thin line of grey. A patch of it, or of a colour, means something.
    odd = (grey > 64) & (grey < 215)
    odd = odd[1:, 1:] & odd[:-1, 1:] & odd[1:, :-1] & odd[:-1, :-1]
    is_coloured = colours.ndim == 3 and any(
        (np.abs(colours[..., part].astype(np.int16) - grey) > 64).any() for part in range(3)
    )
    if is_coloured or odd.sum() > odd.size / 100:
        raise InputError(f"a picture of a maze must be black and white only. {_MAP}")
    return grey < 128


def _without_margin(black: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """White round a maze that has an outer wall is paper, and not a way round."""
    rows, columns = np.flatnonzero(black.any(axis=1)), np.flatnonzero(black.any(axis=0))
    if not rows.size:
        return black
    box = black[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    sides = np.concatenate((box[0], box[-1], box[:, 0], box[:, -1]))
    return box if sides.mean() > 0.85 and not box.all() else black


def _edges(black: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The rows at which the picture changes, from 0 to its height."""
    changes = np.flatnonzero((black[1:] != black[:-1]).any(axis=1)) + 1
    return np.concatenate(([0], changes, [len(black)]))


def _blocks(*axes: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    """For each axis, a pixel of each block."""
    # Thin walls and wide cells by turns: every edge is on one side of a wall or the other.
    wall, pitch = axes[0][1], min(edges[:3][-1] for edges in axes)
    if pitch > 2 * wall + 1 and all(np.isin(edges % pitch, (0, wall)).all() for edges in axes):
        starts = [np.arange(0, edges[-1], pitch)[:, None] + (0, wall) for edges in axes]
        return [start[start < edges[-1]] for start, edges in zip(starts, axes, strict=True)]

    bands = [np.diff(edges) for edges in axes]
    widths = np.concatenate(bands)
    # Resizing makes blocks of two sizes, a pixel apart.
    block = widths[widths <= widths.min() + (widths.min() > 2)].mean()
    counts = [np.rint(band / block).astype(np.intp) for band in bands]
    if np.abs(np.concatenate(counts) * block - widths).max() > block / 3:
        counts = [band // np.gcd.reduce(widths) for band in bands]
    return [edges[:-1].repeat(count) for edges, count in zip(axes, counts, strict=True)]
