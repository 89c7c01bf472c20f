"""`micromouse generate`"""

from pathlib import Path

import click

from micromouse.cli.options import OutputFile


@click.command()
@click.argument("out", type=OutputFile(), required=False)
@click.option("--size", default="16")
@click.option("--seed", default=0)
def generate(out: Path | None, size: str, seed: int) -> None:
    """Make a contest-legal maze."""
    from micromouse.maze import generator
    from micromouse.maze.formats import draw_maze

    sides = [int(side) for side in size.split("x")]
    click.echo(draw_maze(generator.generate(sides[0], sides[-1], seed)), nl=False)
