"""`micromouse replay`"""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import TYPE_CHECKING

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
    out: Path | None,
    robot: str | None,
    mapper: str | None,
    topics: dict[str, str],
    force: bool,
    as_json: bool,
) -> None:
    """Show a recorded race as a web page.

    BAG is a folder from `race --record`, `record:=DIR` or `ros2 bag record`, or its .mcap file.
    """
    from micromouse import load_recording, load_robot
    from micromouse.recording.misses import figures
    from micromouse.viz.replay.page import write_replay

    mouse = load_robot(robot, complete=True) if robot else None
    recording = load_recording(bag, mouse, topics)
    for name in [name for name, table in recording.ranges.items() if not len(table)]:
        click.echo(f"warning: {bag} has no readings of ir/{name}", err=True)
    changes = [robot if recording.setup.robot is not mouse else None, mapper]
    out = out or _page_for(bag, *filter(None, changes))
    outputs.check((out, outputs.PAGE), force=force)
    again = _run_again(recording, mouse, mapper, as_json) if robot or mapper else None
    write_replay(out, recording, again)

    failure = recording.failure
    report = {
        "duration_s": round(float(recording.estimate.t[-1] - recording.estimate.t[0]), 6),
        "failure": failure and failure.as_dict(),
        "recorded": figures(recording),
        "rerun": again and figures(again),
        "out": str(out),
    }
    if as_json:
        click.echo(json.dumps(report))
        return
    lines = [*(failure.in_words() if failure else ()), ("recorded", _in_words(recording))]
    if failure and recording.failure_message != recording.ending:  # of an earlier race
        lines.insert(0, ("failed", recording.failure_message))
    lines += [("run again", _in_words(again))] if again else []
    click.echo(f"{recording.setup.title}, {report['duration_s']:.1f} s: {recording.ending}")
    click.echo("".join(f"  {name:12} {value}\n" for name, value in lines) + f"Wrote {out}")


def _split(pair: str) -> tuple[str, str]:
    ours, sign, theirs = pair.partition(":=")
    if not sign:
        raise click.BadParameter(f"{pair!r} is not such as ir/left:=/sonar1")
    return ours.strip("/"), theirs and "/" + theirs.strip("/")


def _page_for(bag: Path, *others: str) -> Path:
    """Such as run-Mine.html, so that it does not replace the plain replay's page."""
    name = re.sub(r"\.mcap(\.zstd)?$", "", user_path(bag).resolve().name)
    endings = [re.sub(r"[^\w-]+", "-", Path(other.rpartition(":")[2]).stem) for other in others]
    return Path("-".join([name, *endings]) + ".html")


def _run_again(
    recording: Recording, robot: Robot | None, mapper: str | None, as_json: bool
) -> Recording:
    """A mapper that fails ends the command as it would end a race."""
    from micromouse.plugins.registry import MAPPER
    from micromouse.plugins.session import users_code
    from micromouse.recording.rerun import rerun

    try:
        with users_code():
            return rerun(recording, robot, MAPPER.find(mapper or MAPPER.default))
    except Failure as failure:
        text = failure.fault.text
        click.echo(json.dumps({"rerun": None, "message": text}) if as_json else f"Failed: {text}")
        raise SystemExit(1) from None


def _in_words(recording: Recording) -> str:
    from micromouse.recording.misses import figures

    found = figures(recording)
    parts = [f"{found['walls']} walls mapped", f"{found['hazards']} hazards"]
    if found["wrong_walls"] is not None:
        parts[0] += f" and {found['wrong_walls']} wrong"
    if (rms := found["pose_error_rms_m"]) is not None and (most := found["pose_error_max_m"]):
        parts.append(f"pose error {1e3 * rms:.1f} mm rms and {1e3 * most:.1f} mm at most")
    return ", ".join(parts)
