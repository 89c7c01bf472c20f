"""The ranking as one web page, with the replays of each entrant's best and worst race in it."""

import json
from html import escape
from pathlib import Path
from string import Template

from micromouse import outputs
from micromouse.errors import InputError
from micromouse.maze.walls import WALL
from micromouse.recording.collector import Collector
from micromouse.recording.recorder import recording
from micromouse.recording.setup import Setup
from micromouse.sim.contest_run import Result
from micromouse.sweeps.marks import Mark
from micromouse.sweeps.report import KEY, MEDIANS, cells_of
from micromouse.sweeps.standings import Row, Tables
from micromouse.sweeps.sweep import run_all
from micromouse.sweeps.trial import NOT_RACED, Entrant, Trial
from micromouse.viz.replay.page import replay_html

Replays = dict[int, tuple[Result, str]]  #: by the trial's `id`


def write_leaderboard(
    path: Path,
    tables: Tables,
    marks: dict[Entrant, Mark],
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    """The races to replay are run again, and recorded this time."""
    shown = {
        id(trial): trial
        for rows in tables.values()
        for row in rows
        for trial, result in _best_and_worst(row)
        if not result.message.startswith(NOT_RACED)
    }
    raced = run_all(_record, list(shown.values()), jobs, scheduler)
    replays = {id(trial): replay for trial, replay in raced if replay}
    numbers = {key: number for number, key in enumerate(key for key in shown if key in replays)}
    sections = [
        f"<h2>{escape(heat.title)}</h2>\n{_table(rows, marks, replays, numbers)}"
        for heat, rows in tables.items()
    ]
    # With no "<", no text in them can end the script element.
    pages = [json.dumps(replays[key][1]).replace("<", r"\u003c") for key in numbers]
    key = "mark: 100 for the baseline's scores, 50 for twice those.\n" * bool(marks)
    page = Template(Path(__file__).with_name("page.html").read_text("utf-8")).substitute(
        tables="\n".join(sections),
        key=escape(KEY + key + MEDIANS).replace("\n", "<br>"),
        replays="\n".join(f'<script type="application/json">{page}</script>' for page in pages),
    )
    outputs.write(path, page.encode("utf-8", "replace"))


def _best_and_worst(row: Row) -> list[tuple[Trial, Result]]:
    """By points, so that an easy maze is not everyone's best; then by how it ended, and score."""

    def merit(index: int) -> tuple[float, bool, float]:
        trial, result = row.races[index]
        return row.points[index], result.finished, -trial.heat.plain_score(result)

    return [row.races[choose(range(len(row.races)), key=merit)] for choose in (max, min)]


def _record(trial: Trial) -> tuple[Result, str] | None:
    names = ", ".join(trial.entrant.choices.values()) or "the bundled stack"
    note = f"{names}, seed {trial.seed}, {trial.heat.conditions_name} conditions"
    setup = Setup(trial.heat.robot, Path(trial.maze_name).stem, trial.maze.assuming(WALL), note)
    collector = Collector()
    try:
        with trial.contest() as contest, recording(contest, setup, None, collector):
            result = contest.run()
    except InputError:  # it could be loaded a moment ago
        return None
    return result, replay_html(collector.finish(setup))


def _table(
    rows: list[Row], marks: dict[Entrant, Mark], replays: Replays, numbers: dict[int, int]
) -> str:
    has_rivals = len(rows) > 1
    headings = [
        f"<th>{escape(heading).replace(', ', '<br>')}</th>"
        for heading in cells_of(rows[0], marks, has_rivals)
    ]
    split = 3 * has_rivals + bool(marks)  # the replays come after the ranking, where they are seen
    races = [f'<th class="race">{which} race</th>' for which in ("best", "worst")]
    lines = ["".join(["<th>entrant</th>", *headings[:split], *races, *headings[split:]])]
    for row in rows:
        cells = [f"<td>{cell}</td>" for cell in cells_of(row, marks, has_rivals).values()]
        best, worst = _best_and_worst(row)
        races = [_race_cell(*best, replays, numbers), _race_cell(*worst, replays, numbers)]
        if best is worst:  # all its races went alike
            races = [races[0].replace("<td", '<td colspan="2"', 1)]
        name = f'<th scope="row">{escape(row.name).replace("/", "/<wbr>")}</th>'
        lines.append("".join([name, *cells[:split], *races, *cells[split:]]))
    head, *body = (f"<tr>{line}</tr>\n" for line in lines)
    return f"<div><table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table></div>"


def _race_cell(trial: Trial, result: Result, replays: Replays, numbers: dict[int, int]) -> str:
    score = "no run" if result.score_s is None else f"{result.score_s:.3f} s"
    text = escape(f"{Path(trial.maze_name).stem}: {score}")
    notes = [] if result.finished else [result.message]
    if id(trial) in replays:
        text = f'<button data-replay="{numbers[id(trial)]}">▶ {text}</button>'
        again = replays[id(trial)][0]
        if (again.score_s, again.finished) != (result.score_s, result.finished):
            notes.append("it went otherwise when it was raced again for this replay")
    return f'<td class="race">{text}{"".join(f"<small>{escape(n)}</small>" for n in notes)}</td>'
