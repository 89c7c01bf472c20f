"""`micromouse explain`"""

import json
from pathlib import Path
from typing import Any

import click

from micromouse import outputs
from micromouse.cli.options import (
    OutputFile,
    ends_in_words,
    ends_of,
    force_option,
    json_option,
)
from micromouse.cli.planner_options import list_planners, planner_options
from micromouse.planning.catalogue import PLANNERS, TIMED

_PLANNERS = [name for name in PLANNERS if name not in TIMED]


@click.command(epilog=list_planners(_PLANNERS))
@click.argument("source", metavar="MAZE")
@click.option(
    "--planner",
    type=click.Choice(_PLANNERS, case_sensitive=False),
    default="astar",
    show_default=True,
    metavar="NAME",
    help="One of those below.",
)
@click.option(
    "--out",
    type=OutputFile(".html", ".htm", ".gif"),
    help="The page or GIF to write; by default MAZE-PLANNER.html.",
)
@force_option
@json_option
@planner_options
def explain(
    source: str,
    planner: str,
    out: Path | None,
    force: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Show a search step by step, as a web page or a GIF."""
    from micromouse.cli.query import load_query
    from micromouse.viz.explainer.animation import write_gif
    from micromouse.viz.explainer.page import write_page
    from micromouse.viz.explainer.story import tell

    query = load_query(source, **settings)
    out = out or Path(f"{Path(source).stem}-{planner}.html")
    is_gif = out.suffix.lower() == ".gif"
    outputs.check((out, outputs.PICTURE if is_gif else outputs.PAGE), force=force)
    story = tell(query, planner)
    (write_gif if is_gif else write_page)(out, story)
    steps = story.last_step
    if as_json:
        figures = {"found": story.result.found, "message": story.ending, "steps": steps}
        figures |= ends_of(query.world)
        click.echo(json.dumps(figures | {"expanded": story.result.expanded, "out": str(out)}))
    else:
        click.echo(f"{planner}: {story.ending}\nWrote {steps:,} steps to {out}")
        click.echo(ends_in_words(query.world))
    if not story.result.found:
        raise SystemExit(1)
