"""`micromouse replay`"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from micromouse import outputs
from micromouse.cli.options import OutputFile, force_option, json_option
from micromouse.resources import user_path

if TYPE_CHECKING:
    from micromouse.recording.recording import Recording


@click.command()
@click.argument("bag", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--out", type=OutputFile(".html", ".htm"), help="The page to write; by default BAG.html."
)
@click.option("--robot", help="Run the mapper again, with this robot's calibration.")
@click.option("--mapper", help="Run this mapper, such as mine.py:Name, over the recorded sensors.")
@force_option
@json_option
def replay(
    bag: Path, out: Path | None, robot: str | None, mapper: str | None, force: bool, as_json: bool
) -> None:
    """Show a recorded race as a web page.

    BAG is a folder from `race --record`, `record:=DIR` or `ros2 bag record`, or its .mcap file.
    """
    from micromouse import load_recording, load_robot
    from micromouse.plugins.registry import MAPPER
    from micromouse.recording.misses import figures
    from micromouse.viz.replay.page import write_replay

    out = out or Path(f"{user_path(bag).resolve().name.removesuffix('.mcap')}.html")
    outputs.check((out, outputs.PAGE), force=force)
    mouse = load_robot(robot, complete=True) if robot else None
    chosen = MAPPER.find(mapper or "kalman") if robot or mapper else None
    recording, again = load_recording(bag, mouse), None
    if chosen:
        from micromouse.recording.rerun import rerun

        again = rerun(recording, mouse, chosen)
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


def _in_words(recording: Recording) -> str:
    from micromouse.recording.misses import figures

    found = figures(recording)
    parts = [f"{found['walls']} walls mapped", f"{found['hazards']} hazards"]
    if found["wrong_walls"] is not None:
        parts[0] += f" and {found['wrong_walls']} wrong"
    if (rms := found["pose_error_rms_m"]) is not None and (most := found["pose_error_max_m"]):
        parts.append(f"pose error {1e3 * rms:.1f} mm rms and {1e3 * most:.1f} mm at most")
    return ", ".join(parts)
