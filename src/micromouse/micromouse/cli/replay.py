"""`micromouse replay`"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from micromouse import outputs
from micromouse.cli.options import OutputFile, force_option, json_option
from micromouse.faults import Failure
from micromouse.resources import user_path

if TYPE_CHECKING:
    from micromouse.recording.recording import Recording
    from micromouse.robot.description import Robot


@click.command()
@click.argument("bag", type=click.Path(path_type=Path, readable=False))
@click.argument("other", required=False, type=click.Path(path_type=Path, readable=False))
@click.option(
    "--out", type=OutputFile(".html", ".htm"), help="The page to write; by default BAG.html."
)
@click.option("--robot", help="Run the mapper again, with this robot's calibration.")
@click.option("--mapper", help="Run this mapper, such as mine.py:Name, over the recorded sensors.")
@click.option(
    "--topic",
    "topics",
    multiple=True,
    metavar="OURS:=THEIRS",
    callback=lambda context, option, pairs: dict(map(_split, pairs)),
    help="Where the bag has a topic, such as ir/left:=/sonar1. Repeatable.",
)
@force_option
@json_option
def replay(
    bag: Path,
    other: Path | None,
    out: Path | None,
    robot: str | None,
    mapper: str | None,
    topics: dict[str, str],
    force: bool,
    as_json: bool,
) -> None:
    """Show a recorded race as a web page, or compare it with an OTHER in the same maze.

    BAG is a folder from `race --record`, `record:=DIR` or `ros2 bag record`, or its .mcap file.
    """
    from micromouse import load_recording, load_robot
    from micromouse.viz.replay.page import comparison_html, replay_html

    mouse = load_robot(robot, complete=True) if robot else None
    bags = [bag, other] if other else [bag]
    races = [load_recording(path, mouse, topics) for path in bags]
    for path, race in zip(bags, races, strict=True):
        for name in [name for name, table in race.ranges.items() if not len(table)]:
            click.echo(f"warning: {path} has no readings of ir/{name}", err=True)
    # For a bag that describes no robot, --robot is no change.
    recalibrated = robot if all(race.setup.robot is not mouse for race in races) else None
    changes = [Path(change).name for change in (recalibrated, mapper) if change]
    if other and changes:
        raise click.UsageError("--robot and --mapper run a mapper over one bag, and not two")
    names = [_name(path) for path in bags]
    # A page of a comparison does not replace that of the plain replay.
    endings = [Path(change.rpartition(":")[2]).stem for change in changes]
    out = out or Path("-".join(names + endings) + ".html")
    outputs.check((out, outputs.PAGE), force=force)

    again = (
        _run_again(races[0], mouse, mapper, as_json) if not other and (robot or mapper) else None
    )
    title = " with ".join(reversed(changes)) or "run again"
    if other:
        if names[0] == names[1]:
            names = [f"{name} ({number})" for number, name in enumerate(names, 1)]
        outputs.write(out, comparison_html(dict(zip(names, races, strict=True))))
    else:
        outputs.write(out, replay_html(races[0], again, title))

    if as_json:
        second = {"other": _report(races[1], None)} if other else {}
        click.echo(json.dumps(_report(races[0], again) | second | {"out": str(out)}))
        return
    for name, race in zip(names, races, strict=True):
        click.echo((f"{name}: " if other else "") + _summary(race, again))
    click.echo(f"Wrote {out}")


def _split(pair: str) -> tuple[str, str]:
    ours, sign, theirs = pair.partition(":=")
    if not sign:
        raise click.BadParameter(f"{pair!r} is not such as ir/left:=/sonar1")
    return ours.strip("/"), theirs and "/" + theirs.strip("/")


def _name(bag: Path) -> str:
    return re.sub(r"\.mcap(\.zstd)?$", "", user_path(bag).resolve().name)


def _run_again(
    recording: Recording, robot: Robot | None, mapper: str | None, as_json: bool
) -> Recording:
    """A mapper that fails ends the command as it would end a race."""
    from micromouse.plugins.registry import MAPPER
    from micromouse.recording.rerun import rerun

    try:
        return rerun(recording, robot, mapper or MAPPER.default)
    except Failure as failure:
        text = failure.fault.text
        click.echo(json.dumps({"rerun": None, "message": text}) if as_json else f"Failed: {text}")
        raise SystemExit(1) from None


def _report(recording: Recording, again: Recording | None) -> dict[str, Any]:
    from micromouse.recording.misses import figures

    failure = recording.failure
    return {
        "duration_s": round(float(recording.estimate.t[-1] - recording.estimate.t[0]), 6),
        "failure": failure and failure.as_dict(),
        "recorded": figures(recording),
        "rerun": again and figures(again),
    }


def _summary(recording: Recording, again: Recording | None) -> str:
    from micromouse.viz.replay.totals import race_totals, totals

    failure, race = recording.failure, race_totals(recording)
    ending, seconds = race.pop("ending"), recording.estimate.t[-1] - recording.estimate.t[0]
    lines = [*(failure.in_words() if failure else ()), *race.items()]
    if failure and recording.failure_message != ending:  # of an earlier race
        lines.insert(0, ("failed", recording.failure_message))
    for label, mapped in (("recorded", recording), ("run again", again)):
        if mapped:
            lines.append((label, "; ".join(map(" ".join, totals(mapped).items()))))
    title = f"{recording.setup.title}, {seconds:.1f} s: {ending}"
    return "\n".join([title, *(f"  {name:12} {value}" for name, value in lines)])
