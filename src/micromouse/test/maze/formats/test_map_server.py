import io
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image

from micromouse import InputError, load_maze, load_robot
from micromouse.maze.formats import load_map, save_map
from micromouse.maze.grid import OccupancyGrid
from micromouse_testing.random_mazes import any_maze

ROBOT = load_robot("club")
GREYS = np.array([[0, 50, 100], [205, 254, 255]], np.uint8)


def load(folder, image, name="m.png", **changes):
    if isinstance(image, bytes):
        (folder / name).write_bytes(image)
    else:
        image.save(folder / name)
    keys = {"image": name, "resolution": 0.05, "origin": [0, 0, 0], "negate": 0}
    keys |= {"occupied_thresh": 0.65, "free_thresh": 0.196, **changes}
    (folder / "m.yaml").write_text(yaml.safe_dump(keys))
    return load_map(folder / "m.yaml")


@pytest.mark.parametrize(
    ("changes", "top_down"),
    [
        ({}, [100, 100, -1, -1, 0, 0]),
        ({"free_thresh": 0.25}, [100, 100, -1, -1, 0, 0]),
        ({"free_thresh": 0.62}, [100, 100, 0, -1, 0, 0]),
        ({"negate": 1}, [0, -1, -1, 100, 100, 100]),
        ({"negate": True, "resolution": "5e-2"}, [0, -1, -1, 100, 100, 100]),
        ({"mode": "Scale"}, [100, 100, 91, 0, 0, 0]),
        ({"mode": "raw"}, [0, 50, 100, -1, -1, -1]),
    ],
)
def test_modes(tmp_path, changes, top_down):
    assert load(tmp_path, Image.fromarray(GREYS), **changes).data[::-1].ravel().tolist() == top_down


def test_every_kind_of_image_reads_alike(tmp_path):
    grey = Image.fromarray(GREYS)
    images = {f"{mode}.png": grey.convert(mode) for mode in ("RGB", "RGBA", "LA", "P")}
    images |= {"m.bmp": grey, "deep.png": Image.fromarray(GREYS.astype(np.uint16) * 257)}
    images["plain.pgm"] = b"P2\n# comment\n3 2\n255\n0 50 100\n205 254 255\n"
    for name, image in images.items():
        assert load(tmp_path, image, name).data.tolist() == [[-1, 0, 0], [100, 100, -1]], name


def test_transparent_is_unknown(tmp_path):
    image = Image.fromarray(np.array([[[255, 255], [255, 254], [0, 0]]], np.uint8))
    assert load(tmp_path, image).data.tolist() == [[0, -1, -1]]


def test_raw_mode_ignores_transparency(tmp_path):
    image = Image.fromarray(np.array([[[100, 0], [30, 254], [255, 255]]], np.uint8))
    assert load(tmp_path, image, mode="raw").data.tolist() == [[100, 30, -1]]


def test_colours_count_by_their_brightness(tmp_path):
    red, green, yellow, magenta = (255, 0, 0), (0, 255, 0), (255, 255, 0), (200, 0, 200)
    image = Image.fromarray(np.array([[red, green, yellow, magenta]], np.uint8))
    assert load(tmp_path, image).data.tolist() == [[100, -1, 0, 100]]


def test_a_turned_origin(tmp_path):
    grid = load(tmp_path, Image.fromarray(GREYS), origin=[1, 1, 3.14159265], resolution=1)
    assert grid.data[grid.pixel_at((0.5, -0.5))] == 100


@pytest.mark.parametrize("side", [8193, 11000, 100000])
def test_a_huge_image_is_refused_by_its_header(tmp_path, side):
    with pytest.raises(InputError, match="8192 pixels a side"):
        load(tmp_path, b"P5\n%d %d\n255\n" % (side, side), "m.pgm")


@pytest.mark.long
@pytest.mark.parametrize("form", ["PPM", "PNG", "BMP"])
def test_mutated_images_are_read_or_refused(tmp_path, form):
    rng, file, refused = random.Random(1), io.BytesIO(), 0
    Image.fromarray(GREYS).save(file, form)
    for _ in range(150):
        data = bytearray(file.getvalue())
        at = rng.randrange(min(len(data), 70))
        data[at : at + rng.choice([1, 1, 9999])] = rng.randbytes(1)
        try:
            load(tmp_path, bytes(data))
        except InputError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize("robot", ["club", "halfsize"])
def test_a_half_explored_maze_comes_back(tmp_path, robot):
    for seed in range(25):
        maze = replace(any_maze(seed), heading=seed % 4)
        assert load_maze(save_map(maze, tmp_path / "é: #1.yaml", load_robot(robot))) == maze
    assert sorted(path.name for path in tmp_path.iterdir()) == ["é: #1.pgm", "é: #1.yaml"]


def test_a_maze_is_found_without_our_own_key(tmp_path):
    maze = load_maze("halfsize-1")
    path = save_map(maze, tmp_path / "m", load_robot("halfsize"))
    path.write_text(path.read_text().split("micromouse:")[0])
    assert load_maze(path) == maze


@pytest.mark.parametrize("values", [[-1, 0, 100], range(-1, 101)])
def test_any_grid_comes_back(tmp_path, values):
    data = np.random.default_rng(0).choice(values, (20, 30)).astype(np.int8)
    grid = OccupancyGrid(data, 1e-5, (-1.25, 1 / 3, 0.4))
    back = load_map(save_map(grid, tmp_path / "m.yaml", ROBOT))
    assert (back.data.tolist(), back.resolution, back.origin) == (data.tolist(), 1e-5, grid.origin)
    with pytest.raises(InputError, match="not a picture of a maze"):
        load_maze(tmp_path / "m.yaml")


@pytest.mark.parametrize("steps", range(4))
def test_an_interrupted_save_leaves_the_old_map_or_the_new(tmp_path, monkeypatch, steps):
    old, new, path = any_maze(1), any_maze(2), tmp_path / "m.yaml"
    save_map(old, path, ROBOT)
    rename, allowed = Path.replace, iter(range(steps))

    def failing(draft, target):
        if next(allowed, None) is None:
            raise OSError(28, "No space left on device")
        return rename(draft, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(OSError, match="No space"):
        save_map(new, path, ROBOT)
    assert load_maze(path) == (old if steps < 2 else new)
    assert not list(tmp_path.glob(".*"))
