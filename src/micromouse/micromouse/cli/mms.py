"""`micromouse mms`"""

import sys

import click

from micromouse.cli.options import robot_option


@click.command()
@robot_option
@click.option(
    "--diagonals/--no-diagonals", default=True, help="Turn them off for an mms without half-steps."
)
def mms(robot: str, diagonals: bool) -> None:
    """Be the algorithm for the mms simulator.

    In mms, add an algorithm whose run command is `micromouse mms`.
    """
    from micromouse.mms.mouse import Mouse
    from micromouse.mms.protocol import Failed, Simulator
    from micromouse.robot.reader import load_robot

    def log(message: str) -> None:
        click.echo(message, err=True)

    mouse = load_robot(robot, complete=True)
    try:
        Mouse(Simulator(sys.stdin, sys.stdout), mouse, diagonals, log).race()
    except Failed as error:
        raise click.ClickException(str(error)) from None
    log("done")
