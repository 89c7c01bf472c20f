"""`micromouse convert`"""

from pathlib import Path

import click

from micromouse.cli.options import OutputFile


@click.command()
@click.argument("source", metavar="IN")
@click.argument("out", type=OutputFile(".txt"))
def convert(source: str, out: Path) -> None:
    """Write a maze or map in another format."""
    from micromouse.maze.formats import draw_maze, load_maze

    text = draw_maze(load_maze(source))
    with out.open("x") as file:
        file.write(text)
