"""What `bench` prints: a ranking for each heat, and the failures."""

from collections import Counter

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from micromouse.sim.contest_run import Result
from micromouse.sweeps.marks import Mark
from micromouse.sweeps.standings import Row, Tables, failures, replay_command
from micromouse.sweeps.trial import Entrant, Races

#: The medians in a table, each with its heading, and the factor from SI to the heading's unit
FIGURES = {
    "score_s": ("score, s", 1),
    "search_moves": ("search, moves", 1),
    "search_s": ("search, s", 1),
    "pose_error_m": ("pose, mm", 1e3),
    "tracking_error_m": ("tracking, mm", 1e3),
    "cpu_s": ("CPU, s", 1),
}
KEY = """\
points: 100 for a race's best score, 50 for twice that, 0 with no run; the mean and its interval.
place: a range where these mazes cannot tell entrants apart, at 95% confidence for the whole table.
"""
MEDIANS = "score to CPU: medians. No score, or a failed race's search, counts as the worst."
_FAILURES_SHOWN = 3  # of each entrant


def show(tables: Tables, races: Races, marks: dict[Entrant, Mark]) -> None:
    console = Console()
    console.width = max(console.width, 120)  # a narrow terminal wraps lines, and cuts no figure
    has_rivals = any(len(rows) > 1 for rows in tables.values())
    if has_rivals or len(tables) == 1:
        for heat, rows in tables.items():
            console.print(Text(heat.title), _table("entrant", rows, marks, has_rivals), "")
    else:  # one entrant, on robots or under conditions that are to be compared
        rows = [row._replace(name=heat.title) for heat, (row,) in tables.items()]
        console.print(Text(next(iter(tables.values()))[0].name), _table("heat", rows, {}), "")
    click.echo(KEY + MEDIANS if has_rivals else MEDIANS)
    counts: Counter[Entrant] = Counter()
    for trial, result in failures(races):
        counts[trial.entrant] += 1
        if counts[trial.entrant] <= _FAILURES_SHOWN:
            message = "".join(c if c.isprintable() else "?" for c in _what_failed(result))
            click.echo(f"{replay_command(trial)}  # {message}")
    if more := sum(max(count - _FAILURES_SHOWN, 0) for count in counts.values()):
        click.echo(f"# and {more} more failures, which --out and --json list")


def as_dict(tables: Tables, races: Races, marks: dict[Entrant, Mark]) -> dict[str, object]:
    summary = [
        {
            "robot": heat.robot_name,
            **{kind: code.name for kind, code in row.entrant._asdict().items()},
            "conditions": heat.conditions_name,
            "rules": heat.rules.name,
            **row.standing._asdict(),
            **({"mark": marks[row.entrant].mark} if marks else {}),
            **row.figures,
        }
        for heat, rows in tables.items()
        for row in rows
    ]
    failed = [
        {"message": _what_failed(result), "replay": replay_command(trial)}
        for trial, result in failures(races)
    ]
    return {"summary": summary, "failures": failed}


def cells_of(row: Row, marks: dict[Entrant, Mark], has_rivals: bool) -> dict[str, str]:
    """A table's row after the name, by heading."""
    figures, (points, (low, high), _, _) = row.figures, row.standing
    ranking = {
        "place": row.place,
        "points": f"{points:.1f}",
        "95%, interval": f"{low:.0f}-{high:.0f}",
    }
    return {
        **(ranking if has_rivals else {}),
        **({"mark": f"{marks[row.entrant].mark:.1f}"} if marks else {}),
        "finished": f"{figures['finished']}/{figures['races']}",
        "contacts": str(figures["contacts"]),
        "wrong, walls": str(figures["wrong_walls"]),
        **{
            heading: "-" if figures[name] is None else _rounded(name, factor * figures[name])
            for name, (heading, factor) in FIGURES.items()
        },
    }


def _rounded(name: str, value: float) -> str:
    return f"{value:.4g}" if name.startswith(("score", "search")) else f"{value:.2f}"


def _table(
    title: str, rows: list[Row], marks: dict[Entrant, Mark], has_rivals: bool = False
) -> Table:
    table = Table(box=box.SIMPLE_HEAD, padding=0, show_edge=False)
    table.add_column(title, overflow="fold")
    for heading in cells_of(rows[0], marks, has_rivals):
        table.add_column(heading.replace(", ", "\n"), justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*map(Text, (row.name, *cells_of(row, marks, has_rivals).values())))
    return table


def _what_failed(result: Result) -> str:
    return "wrong walls in the map" if result.finished else result.message
