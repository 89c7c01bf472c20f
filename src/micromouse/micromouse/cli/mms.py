"""`micromouse mms`"""

import click


@click.command()
def mms() -> None:
    """Be the algorithm for the mms simulator."""
    raise click.ClickException("not written yet")
