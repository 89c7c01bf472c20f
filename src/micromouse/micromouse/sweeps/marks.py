"""A mark for each entrant, measured against one baseline, so that none depends on a classmate."""

import csv
import hashlib
import io
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from micromouse import outputs
from micromouse.errors import InputError
from micromouse.sweeps.ledger import as_text_cell
from micromouse.sweeps.trial import Entrant, Races, names_of


class Mark(NamedTuple):
    mark: float  #: the mean of 100 * the baseline's score / its own, or of 0 with no run
    races: int  #: those in which the baseline has a score
    scored: int
    finished: int
    contacts: int
    first_failure: str


_COLUMNS = ("entrant", *Mark._fields, "baseline", "check")


def marks_of(races: Races, baseline: Entrant) -> dict[Entrant, Mark]:
    standard = {
        (trial.heat, trial.maze_name, trial.seed): trial.heat.plain_score(result)
        for trial, result in races
        if trial.entrant == baseline and result.score_s is not None
    }
    if not standard:
        raise InputError("the baseline has no score in any race, so nothing can be marked")
    shares, results = defaultdict(list), defaultdict(list)
    for trial, result in races:
        if (par := standard.get((trial.heat, trial.maze_name, trial.seed))) is not None:
            score = trial.heat.plain_score(result)
            shares[trial.entrant].append(par / score if score > 0 else 1.0)
            results[trial.entrant].append(result)
    return {
        entrant: Mark(
            round(100 * fmean(shares[entrant]), 1),
            len(own),
            sum(result.score_s is not None for result in own),
            sum(result.finished for result in own),
            sum(result.contacts for result in own),
            next((result.message for result in own if not result.finished), ""),
        )
        for entrant, own in results.items()
    }


def write_marks(path: Path, marks: dict[Entrant, Mark], baseline: Entrant) -> None:
    names, text = names_of(marks), io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for entrant, mark in marks.items():
        cells = [as_text_cell(names[entrant]), *map(str, mark), as_text_cell(names[baseline])]
        writer.writerow([*cells, _check(cells)])
    outputs.write(path, text.getvalue().encode("utf-8", "surrogateescape"))


def _check(cells: list[str]) -> str:
    return "x" + hashlib.sha256(ascii(cells).encode()).hexdigest()[:7]


def _is_unedited(path: Path) -> bool:
    """A file in which a mark has been changed, or a note added, must not be replaced."""
    if not outputs.head(path).startswith(f"{','.join(_COLUMNS)}\n".encode()):
        return False
    with (
        suppress(csv.Error),
        path.open(encoding="utf-8", errors="surrogateescape", newline="") as file,
    ):
        _, *rows = filter(None, csv.reader(file))
        return all(row[-1] == _check(row[:-1]) for row in rows)
    return False


MARKS = outputs.OutputKind("a file of marks that nobody has edited", _is_unedited)
