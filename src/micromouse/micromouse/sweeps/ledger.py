"""A sweep's results as a CSV file, which grows by a row as each race ends."""

import csv
import io
import math
import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from micromouse import outputs
from micromouse.errors import InputError
from micromouse.sim.contest_run import Result
from micromouse.sweeps.trial import Trial

_ENTRY = ("maze", "seed", "robot", "explorer", "conditions", "inputs")  # `inputs` digests the rest
_SETTINGS = ("planner", "controller", "mapper", "stack", "rules", "runs")
_FIGURES = ("finished", "contacts", "wrong_walls", "search_moves", "search_s", "best_run_s")
_MEASURES = ("pose_error_m", "tracking_error_m", "cpu_s")
COLUMNS = (*_ENTRY, *_SETTINGS, *_FIGURES, "score_s", "simulated_s", *_MEASURES, "message")
_OPTIONAL = _SETTINGS + _MEASURES  # which an older file lacks
_END = "end of file"
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass
class _Layout:
    """How the file is written, which a spreadsheet may have changed. New rows follow suit."""

    columns: tuple[str, ...] = COLUMNS
    delimiter: str = ","
    newline: str = "\n"
    decimal: str = "."
    heading: int = 0  #: the line of the columns' names, from 1


def _layout_of(path: Path) -> _Layout | None:
    """None if the file is not a sweep's."""
    for number, line in enumerate(_as_text(outputs.head(path)), 1):
        for delimiter in ",;\t|":
            names = _names(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            if {"maze", "seed", "inputs"} <= set(names):
                newline = line[len(line.rstrip("\r\n")) :] or "\n"
                return _Layout(names, delimiter, newline, heading=number)
    return None


def _is_sweep(path: Path) -> bool:
    with suppress(csv.Error):  # of a binary file
        return _layout_of(path) is not None
    return False


RESULTS = outputs.OutputKind("a sweep's results, as CSV in UTF-8", _is_sweep)


class Ledger:
    """Nothing is ever removed from the file. Of two rows for one race, the later counts.

    Several sweeps may share a file: each row is appended in one write, which the system keeps
    whole. A file of any other kind is emptied, so ask `outputs.check` first.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._results: dict[tuple[str, ...], Result] = {}
        self._layout = _Layout()
        self._bytes = self._lines = 0  # read so far
        self._last = b""  # the end of those bytes
        if path.is_file() and path.stat().st_size and not _is_sweep(path):
            outputs.write(path, b"")
        self._catch_up()

    def find(self, trial: Trial) -> Result | None:
        return self._results.get(_key(trial))

    @property
    def count(self) -> int:
        return len(self._results)

    def add(self, trial: Trial, result: Result) -> None:
        """Unless the file has this race with this ending already."""
        self._catch_up()
        before = self.find(trial)
        if before and (before.message, before.score_s) == (result.message.strip(), result.score_s):
            return
        layout = self._layout
        row = {
            name: _decimal(value, layout.decimal) if isinstance(value, float) else value
            for name, value in (row_of(trial, result) | _describe(trial, layout.columns)).items()
        }
        text = io.StringIO()
        writer = csv.DictWriter(
            text,
            layout.columns,
            extrasaction="ignore",
            delimiter=layout.delimiter,
            lineterminator=layout.newline,
        )
        with outputs.naming_errors(self.path), self.path.open("ab") as file:
            if not self._results and os.fstat(file.fileno()).st_size == 0:
                writer.writeheader()
            writer.writerow(row)
            file.write(text.getvalue().encode("utf-8", "surrogateescape"))
        self._results[_key(trial)] = result

    def _catch_up(self) -> None:
        """Read what has been added since the last look, by this sweep or by another."""
        if not (self.path.is_file() and self.path.stat().st_size):
            if self._bytes:  # deleted meanwhile
                self._results, self._layout, self._bytes = {}, _Layout(), 0
            return
        with self.path.open("rb") as file:
            file.seek(max(self._bytes - len(self._last), 0))
            if not self._bytes or file.read(len(self._last)) != self._last:  # new, or saved anew
                self._begin()
                file.seek(0)
            data = file.read()
        if data:
            self._read(data)

    def _begin(self) -> None:
        layout = _layout_of(self.path)
        if layout is None:
            raise InputError(f"{self.path} is no longer {RESULTS.name}")
        if missing := [name for name in COLUMNS if name not in layout.columns + _OPTIONAL]:
            raise InputError(f"{self.path}, line {layout.heading}: no column {missing[0]}")
        self._results, self._layout, self._bytes, self._lines = {}, layout, 0, 0

    def _read(self, data: bytes) -> None:
        layout, lines = self._layout, _as_text(data).readlines()
        above = max(layout.heading - self._lines, 0)
        ending = "" if data.endswith((b"\n", b"\r")) else layout.newline
        # A line after the last is a row of its own, unless the file ends inside quotes.
        reader = csv.reader(
            [*lines[above:], _END], delimiter=layout.delimiter, skipinitialspace=True
        )
        try:
            for cells in reader:
                row = dict(zip(layout.columns, map(str.strip, cells), strict=False))
                if cells and cells[-1].endswith(_END) and reader.line_num > len(lines) - above:
                    ending = ending if cells == [_END] else f'"{layout.newline}'
                elif _is_race(row):
                    self._take(dict.fromkeys(COLUMNS, "") | row)
        except (ValueError, csv.Error) as error:
            line = self._lines + above + reader.line_num
            raise InputError(f"{self.path}, line {line}: {error}") from error
        if ending:  # so that the next row begins a line
            data += ending.encode()
            with outputs.naming_errors(self.path), self.path.open("ab") as file:
                file.write(ending.encode())
        self._bytes, self._lines = self._bytes + len(data), self._lines + len(lines)
        self._last = data[-200:]

    def _take(self, row: dict[str, str]) -> None:
        row["seed"] = str(int(_number(row, "seed")))
        row["explorer"] = row["explorer"].partition(" --")[0]
        self._results[tuple(row[name] for name in _ENTRY)] = _result(row)
        if "," in row["search_s"] + row["simulated_s"]:
            self._layout.decimal = ","


def _as_text(data: bytes) -> io.StringIO:
    return io.StringIO(data.decode("utf-8-sig", "surrogateescape"), newline="")


def _names(cells: list[str]) -> tuple[str, ...]:
    return tuple(cell.strip().lower().replace(" ", "_") for cell in cells)


def _is_race(row: dict[str, str]) -> bool:
    """False for a user's note, a second heading, or a row that a full disk cut short."""
    is_whole = bool(row.get("message")) or bool(row.get("simulated_s") and "message" in row)
    return is_whole and bool(re.fullmatch("x[0-9a-f]+", row.get("inputs", ""), re.IGNORECASE))


def row_of(trial: Trial, result: Result) -> dict[str, object]:
    """The values of `COLUMNS`."""
    heat, codes = trial.heat, trial.entrant._asdict()
    row = {kind: code.name for kind, code in codes.items()} | result.as_dict()
    row |= {"maze": trial.maze_name, "seed": trial.seed, "inputs": trial.inputs}
    row |= {"robot": heat.robot_name, "conditions": heat.conditions_name, "cpu_s": result.cpu_s}
    row |= {"rules": heat.rules_name or heat.rules.name, "runs": heat.runs}
    return {name: row[name] for name in COLUMNS}


def _decimal(value: float, point: str) -> str:
    return str(value).replace(".", point)


def _key(trial: Trial) -> tuple[str, ...]:
    explorer = trial.entrant.explorer.name.partition(" --")[0]
    names = trial.maze_name, trial.heat.robot_name, explorer, trial.heat.conditions_name
    maze, *others = (as_text_cell(name).strip() for name in names)
    return maze, str(trial.seed), *others, trial.inputs


def _describe(trial: Trial, columns: tuple[str, ...]) -> dict[str, object]:
    """A setting that has no column in this file goes after the explorer, as its option."""
    row = dict(zip(_ENTRY, _key(trial), strict=True))
    row |= {kind: as_text_cell(code.name) for kind, code in trial.entrant._asdict().items()}
    row["rules"] = as_text_cell(trial.heat.rules_name or trial.heat.rules.name)
    for name, value in trial.settings.items():
        if name not in columns:
            row["explorer"] += f" --{name} {shlex.quote(value)}"
    return {**row}


def as_text_cell(path: str) -> str:
    """The same path, written so that no spreadsheet takes it for a formula."""
    return f"./{path}" if path.startswith(tuple("=+-@ \t\r")) else path


def _number(row: dict[str, str], column: str, whole: bool = False) -> float:
    with suppress(ValueError):
        value = float(row[column].replace(",", "."))
        # A count saved as 1,234 must not pass for 1.
        if math.isfinite(value) and (value.is_integer() or not whole):
            return value
    raise ValueError(f"{column} is {row[column]!r}, and not a plain number")


def _result(row: dict[str, str]) -> Result:
    number, count = partial(_number, row), partial(_number, row, whole=True)

    def maybe(column: str) -> float | None:
        return number(column) if row[column] else None

    if row["finished"].lower() not in _TRUTHS:
        raise ValueError(f"finished is {row['finished']!r}, and not True or False")
    return Result(
        finished=_TRUTHS[row["finished"].lower()],
        contacts=int(count("contacts")),
        wrong_walls=int(count("wrong_walls")),
        search_moves=int(count("search_moves")),
        search_s=number("search_s"),
        best_run_s=maybe("best_run_s"),
        score_s=maybe("score_s"),
        simulated_s=number("simulated_s"),
        message=row["message"],
        pose_error_m=maybe("pose_error_m"),
        tracking_error_m=maybe("tracking_error_m"),
        cpu_s=maybe("cpu_s"),
    )
