"""`micromouse generate`"""

import re
from pathlib import Path

import click

from micromouse.cli.options import OutputFile, force_option, robot_option


def _size(ctx: click.Context, param: click.Parameter, text: str) -> tuple[int, int]:
    match = re.fullmatch(
        r"\s*([0-9]{1,9})\s*(?:[xX\N{MULTIPLICATION SIGN},]\s*([0-9]{1,9})\s*)?", text
    )
    if not match:
        raise click.BadParameter(f"{text!r} is not a size, such as 16 or 10x5")
    return int(match[1]), int(match[2] or match[1])


@click.command()
@click.argument("out", type=OutputFile(), required=False)
@click.option("--size", default="16", show_default=True, callback=_size, help="N or WIDTHxHEIGHT.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="Chooses the maze."
)
@robot_option
@force_option
def generate(out: Path | None, size: tuple[int, int], seed: int, robot: str, force: bool) -> None:
    """Make a contest-legal maze.

    It is drawn on standard output, or written to OUT in any format that `convert` writes.
    """
    from micromouse.cli.export import export
    from micromouse.maze import generator
    from micromouse.maze.formats import draw_maze
    from micromouse.robot.reader import load_robot

    maze = generator.generate(*size, seed)
    if out:
        export(maze, out, None, load_robot(robot), force)
    else:
        click.echo(draw_maze(maze), nl=False)
