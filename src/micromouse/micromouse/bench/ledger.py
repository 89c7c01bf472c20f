"""A sweep's results as a CSV file, which grows by a row as each race ends."""

import csv
import io
import math
import os
from contextlib import suppress
from dataclasses import fields
from functools import partial
from pathlib import Path

from micromouse.bench.sweep import Entry
from micromouse.errors import InputError
from micromouse.sim.contest_run import Result

_ENTRY = ("maze", "seed", "robot", "explorer", "conditions", "inputs")
COLUMNS = (*_ENTRY, *(field.name for field in fields(Result)))


class Ledger:
    """Rows that are in the file stay there, and their races are not run again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._results: dict[tuple[str, ...], Result] = {}
        self._columns: list[str] = []
        data = path.read_bytes() if path.exists() else b""
        if data.strip():
            self._read(data)

    def find(self, entry: Entry) -> Result | None:
        return self._results.get(_key(entry))

    def add(self, entry: Entry, result: Result) -> None:
        with self._path.open("a" if self._columns else "w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, self._columns or COLUMNS, lineterminator="\n")
            if not self._columns:
                self._columns = list(COLUMNS)
                writer.writeheader()
            writer.writerow(dict(zip(_ENTRY, _key(entry), strict=True)) | result.as_dict())

    def _read(self, data: bytes) -> None:
        path = self._path
        try:
            reader = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=None))
            self._columns = [name.strip().lower() for name in reader.fieldnames or ()]
            reader.fieldnames = self._columns
            rows = [(row, reader.line_num) for row in reader]
        except (UnicodeDecodeError, csv.Error) as error:
            raise InputError(f"{path} is not CSV in UTF-8: {error}") from error
        if missing := [name for name in COLUMNS if name not in self._columns]:
            raise InputError(
                f"{path} is not a sweep's comma-separated results: it has no column {missing[0]}"
            )
        unended = not data.endswith((b"\n", b"\r"))
        cut_off = rows.pop() if unended and rows and _is_cut_off(rows[-1][0]) else None
        for row, line in rows:
            row = {name: (row[name] or "").strip() for name in COLUMNS}
            if any(row.values()):
                try:
                    row["seed"] = str(int(_number(row, "seed")))
                    self._results[tuple(row[name] for name in _ENTRY)] = _result(row)
                except ValueError as error:
                    raise InputError(f"{path}, line {line}: {error}") from error
        if cut_off:
            os.truncate(path, max(data.rfind(b"\n"), data.rfind(b"\r")) + 1)
        elif unended:
            with path.open("ab") as file:
                file.write(b"\n")


def _is_cut_off(row: dict[str, str]) -> bool:
    """Whether a line is the first part of a race's row, and not a note or a total of the user's."""
    return row["message"] is None and (row["seed"] or "").isdecimal()


def _key(entry: Entry) -> tuple[str, ...]:
    maze, robot = _plain(entry.maze_name).strip(), _plain(entry.robot_name).strip()
    return maze, str(entry.seed), robot, entry.explorer, entry.conditions, entry.inputs


def _plain(path: str) -> str:
    """The same path, written so that no spreadsheet takes it for a formula."""
    return f"./{path}" if path[0] in "=+-@ \t\r" else path


def _number(row: dict[str, str], column: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(row[column])):
            return value
    raise ValueError(f"{column} is {row[column]!r}, and not a number")


def _result(row: dict[str, str]) -> Result:
    number = partial(_number, row)
    if row["finished"].lower() not in ("true", "false"):
        raise ValueError(f"finished is {row['finished']!r}, and not True or False")
    return Result(
        finished=row["finished"].lower() == "true",
        contacts=int(number("contacts")),
        wrong_walls=int(number("wrong_walls")),
        search_moves=int(number("search_moves")),
        search_s=number("search_s"),
        best_run_s=number("best_run_s") if row["best_run_s"] else None,
        score_s=number("score_s") if row["score_s"] else None,
        simulated_s=number("simulated_s"),
        message=row["message"],
    )
