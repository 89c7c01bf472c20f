"""Calibration measurements from CSV files, as spreadsheets save them."""

import csv
import math
import re
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from micromouse.calibration.by_hand import Point, Trial
from micromouse.errors import InputError
from micromouse.robot.description import Robot
from micromouse.yaml_tree import read_text

MAX_BYTES = 10_000_000
_METRES = {"": 1.0, "m": 1.0, "cm": 0.01, "mm": 0.001}
_RADIANS = {"": 1.0, "rad": 1.0, "deg": math.pi / 180, "degrees": math.pi / 180, "turns": math.tau}
_UNITS = {"distance": _METRES, "angle": _RADIANS}
_MEASURED = re.compile(r"(distance|angle)_?(.*)")


@dataclass(frozen=True)
class _Row:
    where: str
    cells: dict[str, str]
    scales: dict[str, float]
    decimal_comma: bool

    def number(self, column: str) -> float | None:
        """In SI units; None if the cell is empty."""
        text = self.cells.get(column, "")
        if not text:
            return None
        plain = text.replace("\N{MINUS SIGN}", "-")
        # Counts are whole, so 1,234 and 1.234 among them could only be thousands, or a mean.
        if column not in _UNITS and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", plain):
            raise self.mistake(f"{column} of {text} is ambiguous: write it with no separator")
        try:
            value = float(plain.replace(",", ".") if self.decimal_comma else plain)
        except ValueError:
            value = math.nan
        if not abs(value) < 1e12:
            raise self.mistake(f"{column} must be a plain number, not {reprlib.repr(text)}")
        return value * self.scales.get(column, 1.0)

    def mistake(self, cause: str) -> InputError:
        return InputError(f"{self.where}: {cause}")


def read_points(path: Path, robot: Robot) -> dict[str, list[Point]]:
    """A column of distances, and a column of readings for each sensor measured."""
    names = {_key(sensor.name): sensor.name for sensor in robot.sensors}
    points: dict[str, list[Point]] = {}
    for row in _rows(path, {"distance"}, set(names)):
        distance = row.number("distance")
        if distance is None:
            raise row.mistake("the distance is missing")
        if not 0 < distance <= 2 * max(s.max_range for s in robot.sensors):
            raise row.mistake(
                f"no sensor reaches a distance of {row.cells['distance']}; "
                "if it is not in metres, head its column distance_mm or distance_cm"
            )
        for column, name in names.items():
            if (reading := row.number(column)) is not None:
                points.setdefault(name, []).append(Point(distance, reading))
    if not points:
        raise InputError(f"{path}: no readings, under any of {', '.join(names.values())}")
    return points


def read_runs(path: Path) -> list[Trial]:
    """Columns `left` and `right` of counts, and on each row a `distance` or an `angle`."""
    runs = []
    for row in _rows(path, {"left", "right"}, {"distance", "angle"}):
        left, right, distance, angle = map(row.number, Trial._fields)
        if left is None or right is None or bool(distance) == bool(angle):
            raise row.mistake("a run needs left and right counts, and a distance or an angle")
        if (left * right > 0) != bool(distance):
            raise row.mistake("the counts have one sign on a straight run, and differ in a spin")
        runs.append(Trial(left, right, distance or None, angle or None))
    if not runs:
        raise InputError(f"{path}: no runs below the heading")
    return runs


def _key(heading: str) -> str:
    """`Distance (mm)` and `distance_mm` are the same heading."""
    return "_".join(re.findall(r"[^\W_]+", heading.lower().replace("\N{DEGREE SIGN}", "deg")))


def _rows(path: Path, needed: set[str], optional: set[str]) -> Iterator[_Row]:
    lines = read_text(path, MAX_BYTES).removeprefix("\ufeff").splitlines(keepends=True)
    start, delimiter = _find_heading(path, lines, needed)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        columns, scales = _columns(next(reader), needed | optional, f"{path}: line {start + 1}")
        for cells in reader:
            where = f"{path}: line {start + reader.line_num}"
            if not "".join(cells).strip() or cells[0].startswith("# "):
                continue
            if "".join(cells[len(columns) :]).strip():
                raise InputError(f"{where}: more cells than headings; is a comma a decimal point?")
            named = dict(zip(columns, map(str.strip, cells), strict=False))
            yield _Row(where, named, scales, delimiter != ",")
    except csv.Error as error:
        raise InputError(f"{path}: line {start + reader.line_num}: {error}") from None


def _find_heading(path: Path, lines: list[str], needed: set[str]) -> tuple[int, str]:
    """The index of the heading's line, below any title, and the delimiter that it uses."""
    for index, line in enumerate(lines[:100]):
        for delimiter in ",;\t":
            keys = [_key(cell) for cell in line.split(delimiter)]
            found = {match[1] if (match := _MEASURED.fullmatch(key)) else key for key in keys}
            if len(found - {""}) > 1 and needed <= found and not line.startswith("#"):
                return index, delimiter
    raise InputError(f"{path}: no line of headings with {' and '.join(sorted(needed))} among them")


def _columns(
    headings: list[str], known: set[str], where: str
) -> tuple[list[str], dict[str, float]]:
    columns, scales = [], {}
    for heading in headings:
        key = _key(heading)
        if key not in known and (match := _MEASURED.fullmatch(key)):
            key, unit = match.groups()
            if unit not in _UNITS[key]:
                units = ", ".join(filter(None, _UNITS[key]))
                raise InputError(f"{where}: the unit of {heading!r} must be one of {units}")
            scales[key] = _UNITS[key][unit]
        if key in known and key in columns:
            raise InputError(f"{where}: there are two columns of {key}")
        if key not in known and (close := get_close_matches(key, known, 1, 0.75)):
            raise InputError(f"{where}: unknown column {heading!r}; did you mean {close[0]}?")
        columns.append(key)
    return columns, scales
