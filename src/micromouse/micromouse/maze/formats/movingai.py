"""The Moving AI Lab's benchmark files: `.map` grids and `.scen` lists of problems."""

import math
import re
from typing import NamedTuple

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.formats.text import LineError, among, characters, first, joined
from micromouse.maze.grid import OccupancyGrid, check_pixels

_PASSABLE, _BLOCKED = ".GSgs", "@OTWotw"  # swamp can be entered from land, and water cannot
_TYPE = re.compile(r"\s*type\s+octile\s*", re.IGNORECASE)
_SIZE = re.compile(r"\s*(height|width)\s+([0-9]{1,9})\s*", re.IGNORECASE)
_PROBLEM = re.compile(r"[0-9]+\s+(\S.{0,255}?)" + r"\s+([0-9]{1,9})" * 6 + r"\s+([0-9]+\.?[0-9]*)")


class Problem(NamedTuple):
    """One line of a scenario. Points are (x, y), with y counted down from the top row."""

    line: int  #: from 0
    map: str
    size: tuple[int, int]  #: width and height
    start: tuple[int, int]
    goal: tuple[int, int]
    length: float  #: of the shortest path


def recognise_map(lines: list[str]) -> bool:
    return any(map(_TYPE.fullmatch, lines))


def read_map(lines: list[str]) -> OccupancyGrid:
    filled = (index for index, line in enumerate(lines) if line.strip())
    index = next(index for index in filled if _TYPE.fullmatch(lines[index]))
    size = {}
    for index in filled:
        if not (match := _SIZE.fullmatch(lines[index])):
            break
        size[match[1].lower()] = int(match[2])
    if len(size) < 2 or lines[index].strip().lower() != "map":
        raise LineError(index, "expected the lines `height H`, `width W` and `map`")
    width, height = size["width"], size["height"]
    check_pixels(width, height)

    numbers = list(filled)
    rows = [lines[number].strip() for number in numbers]
    for number, row in zip(numbers[:height], rows, strict=False):
        if len(row) != width:
            raise LineError(number, f"{len(row)} characters in a map of width {width}")
    if len(rows) < height:
        raise LineError([index, *numbers][-1], f"cut short after {len(rows)} of {height} rows")
    if any(len(row) == width and set(row) <= set(".@T") for row in rows[height : height + 1]):
        raise LineError(numbers[height], f"more rows than the height of {height}")
    codes = characters(rows[:height])
    if where := first(~among(codes, _PASSABLE + _BLOCKED)):
        y, x = where
        raise LineError(numbers[y], f"{rows[y][x]!r} in column {x + 1} is no kind of terrain")
    return OccupancyGrid.from_blocks(among(codes[::-1], _BLOCKED), rows_down=True)


def write_map(grid: OccupancyGrid) -> str:
    """Unknown pixels become blocked."""
    codes = np.where(grid.blocked()[::-1], np.uint8(ord("@")), np.uint8(ord(".")))
    return f"type octile\nheight {grid.height}\nwidth {grid.width}\nmap\n{joined(codes)}"


def recognise_scenario(lines: list[str]) -> bool:
    """Any table of nine or more numbers has the shape of one, but names no map."""
    names = (match[1] for match in map(_problem, lines) if match)
    if any(line.strip().lower().startswith("version") for line in lines[:20]):
        return any(names)
    return any(name.lower().endswith(".map") for name in names)


def read_scenario(lines: list[str]) -> list[Problem]:
    matches = {index: match for index, line in enumerate(lines) if (match := _problem(line))}
    if not matches:
        raise InputError("there is no Moving AI problem in it")
    problems, among_problems = [], range(min(matches), max(matches))
    for index, line in enumerate(lines):
        if match := matches.get(index):
            width, height, x, y, goal_x, goal_y = map(int, match.groups()[1:7])
            if max(x, goal_x) >= width or max(y, goal_y) >= height:
                raise LineError(index, f"the start or goal is off the {width}x{height} map")
            ends = (x, y), (goal_x, goal_y)
            problems.append(Problem(index, match[1], (width, height), *ends, float(match[8])))
        elif re.match(r"\s*[0-9]+\t", line) or (line.strip() and index in among_problems):
            cause = "expected bucket, map, width, height, start x y, goal x y and length"
            raise LineError(index, cause)
    return problems


def write_scenario(problems: list[Problem]) -> str:
    return "version 1\n" + "".join(
        "\t".join(map(str, (math.floor(length / 4), name, *size, *start, *goal)))
        + f"\t{length:.8f}\n"
        for _, name, size, start, goal, length in problems
    )


def _problem(line: str) -> re.Match[str] | None:
    return _PROBLEM.fullmatch(line.strip()) if len(line) < 400 else None
