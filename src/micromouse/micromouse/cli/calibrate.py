"""`micromouse calibrate`"""

import click


@click.group()
def calibrate() -> None:
    """Fit a robot's IR curves and wheel geometry."""
