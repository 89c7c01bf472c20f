"""ROS map_server maps: a YAML file and the image that it names.

A key of our own, which map_server ignores, holds the start, the goals and a maze's pitch.
"""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image
from yaml import Node, ScalarNode, SequenceNode

from micromouse.errors import InputError
from micromouse.maze.formats.pictures import opened
from micromouse.maze.formats.text import LineError, beside
from micromouse.maze.grid import FREE, OCCUPIED, UNSEEN, OccupancyGrid
from micromouse.yaml_tree import Mistake, compose, entries, number, one_value

MAX_CHARACTERS = 200_000
MAX_GOALS = 4096  #: which fit in those
_REQUIRED = ("image", "resolution", "origin", "negate", "occupied_thresh", "free_thresh")
_KEY = re.compile(rf"""(?:^|[{{,])\s{{0,40}}["']?({"|".join(_REQUIRED)})["']?\s?:""")
_OURS = "micromouse"
_UNKNOWN_GREY = 205  # as every map saver writes it


def recognise(lines: list[str]) -> bool:
    return len({key for line in lines if ":" in line for key in _KEY.findall(line)}) > 1


def read(lines: list[str], path: Path) -> OccupancyGrid:
    if sum(map(len, lines)) > MAX_CHARACTERS:
        raise InputError(f"a map's YAML has at most {MAX_CHARACTERS} characters")
    keys = _values(compose("\n".join(lines)), "a map's YAML")
    if missing := [key for key in _REQUIRED if key not in keys]:
        raise LineError(len(lines) - 1, f"the file ends without {' or '.join(missing)}")
    resolution = number(keys["resolution"], "resolution", 1e-6, 1e6, "metres")
    x, y, yaw = _origin(keys["origin"])
    ends = _read_ours(keys[_OURS]) if _OURS in keys else {}

    name = one_value(keys["image"], "image")
    try:
        shades, white, transparent = _read_image(beside(path, name))
    except InputError as error:
        raise Mistake(keys["image"], f"image {name}: {error}") from None
    mode = _choice(keys["mode"], "mode", ("trinary", "scale", "raw")) if "mode" in keys else ""
    data = _occupancy(keys, mode, np.arange(white + 1) / white)[shades[::-1]]
    if transparent is not None and mode != "raw":
        data[transparent[::-1]] = UNSEEN
    return OccupancyGrid(data, resolution, (x, y, yaw), **ends)


def write_yaml(grid: OccupancyGrid, image: str) -> str:
    if len(grid.goals) > MAX_GOALS:
        raise InputError(f"a saved map has at most {MAX_GOALS} goals")
    keys: dict[str, Any] = {
        "image": image,
        "mode": "trinary" if _is_trinary(grid) else "raw",
        "resolution": float(grid.resolution),
        "origin": list(map(float, grid.origin)),
        "negate": 0,
        "occupied_thresh": 0.65,
        "free_thresh": 0.196,  # just under the grey that stands for unknown
    }
    ours = {"start": grid.start, "facing": grid.facing, "goals": grid.goals or None}
    if grid.pitch:
        ours |= dict(zip(("cell", "wall"), grid.pitch, strict=True))
    ours = {key: np.round(value, 9).tolist() for key, value in ours.items() if value is not None}
    if ours:
        keys[_OURS] = ours
    return yaml.safe_dump(keys, default_flow_style=None, sort_keys=False, allow_unicode=True)


def write_image(grid: OccupancyGrid) -> bytes:
    greys = np.arange(256, dtype=np.uint8)
    if _is_trinary(grid):
        greys[[FREE, OCCUPIED, UNSEEN]] = 254, 0, _UNKNOWN_GREY
    file = io.BytesIO()
    Image.fromarray(greys[grid.data[::-1].view(np.uint8)]).save(file, "PPM")
    return file.getvalue()


def _is_trinary(grid: OccupancyGrid) -> bool:
    return not ((grid.data > FREE) & (grid.data < OCCUPIED)).any() and grid.data.min() >= UNSEEN


def _occupancy(keys: dict[str, Node], mode: str, shade: NDArray[np.floating]) -> NDArray[np.int8]:
    """The grid's value for each shade from black (0) to white (1)."""
    spellings = ("0", "1", "false", "true", "no", "yes", "off", "on", "0.0", "1.0")
    negate = spellings.index(_choice(keys["negate"], "negate", spellings)) % 2
    occupied = number(keys["occupied_thresh"], "occupied_thresh", 0, 1)
    free = number(keys["free_thresh"], "free_thresh", 0, occupied)
    if mode == "raw":
        values = np.rint(shade * 255)
        return np.where(values <= OCCUPIED, values, UNSEEN).astype(np.int8)
    chance = shade if negate else 1 - shade
    between = np.full(len(shade), float(UNSEEN))
    if mode == "scale":
        between = np.rint(np.interp(chance, (free, occupied), (FREE, OCCUPIED)))
    values = np.select([chance >= occupied, chance <= free], [OCCUPIED, FREE], between)
    if mode != "scale" and not negate:
        # Savers have written free_thresh: 0.25, by which map_server frees all that was never seen.
        values[(np.rint(shade * 255) == _UNKNOWN_GREY) & (values == FREE)] = UNSEEN
    return values.astype(np.int8)


def _read_image(path: Path) -> tuple[NDArray[Any], int, NDArray[np.bool_] | None]:
    """Each pixel's shade, the shade of white, and which pixels are at all transparent."""
    with opened(path) as image:
        if image.mode.startswith("I"):
            return np.asarray(image).clip(0, 65535), 65535, None
        if image.mode == "L" and not image.has_transparency_data:
            return np.asarray(image), 255, None
        colours = image.convert("RGBA")
    # Pillow weighs red, green and blue by Rec. 601, as map_server's GraphicsMagick does.
    return np.asarray(colours.convert("L")), 255, np.asarray(colours.getchannel("A")) < 255


def _origin(node: Node) -> tuple[float, ...]:
    yaw = node.value[-1] if isinstance(node, SequenceNode) and len(node.value) == 3 else node
    if isinstance(yaw, ScalarNode) and yaw.value.lower().lstrip("+-.") == "nan":
        yaw.value = "0"  # the saver's yaw of a map whose orientation was never set
    return _numbers(node, "origin [x, y, yaw]", 3)


def _read_ours(node: Node) -> dict[str, Any]:
    keys = _values(node, _OURS)
    ends: dict[str, Any] = {}
    if "start" in keys:
        ends["start"] = _numbers(keys["start"], "start [x, y]", 2)
    if "facing" in keys:
        ends["facing"] = number(keys["facing"], "facing", -1e9, 1e9, "radians")
    if "goals" in keys:
        goals = keys["goals"].value if isinstance(keys["goals"], SequenceNode) else [keys["goals"]]
        ends["goals"] = tuple(_numbers(goal, "each of the goals [x, y]", 2) for goal in goals)
    if "cell" in keys and "wall" in keys:
        cell = number(keys["cell"], "cell", 1e-6, 1e9, "metres")
        ends["pitch"] = cell, number(keys["wall"], "wall", 0, cell, "metres")
    return ends


def _values(node: Node, what: str) -> dict[str, Node]:
    return {name: value for name, (_, value) in entries(node, what).items()}


def _choice(node: Node, key: str, choices: tuple[str, ...]) -> str:
    word = one_value(node, key).lower()
    if word not in choices:
        raise Mistake(node, f"{key} must be one of {', '.join(choices[:4])}")
    return word


def _numbers(node: Node, key: str, count: int) -> tuple[float, ...]:
    if not (isinstance(node, SequenceNode) and len(node.value) == count):
        raise Mistake(node, f"{key} must be {count} numbers")
    return tuple(number(item, key, -1e9, 1e9) for item in node.value)
