"""`micromouse emulate`"""

import os
import shlex
import signal
import tempfile
from pathlib import Path
from threading import Event

import click

from micromouse.cli.options import (
    OutputFile,
    Point,
    seed_option,
    start_option,
    with_ends,
)
from micromouse.cli.plugin_options import conditions_option
from micromouse.errors import InputError


@click.command()
@click.argument("maze", default="small-1")
@click.option("--robot", default="lab", show_default=True, help="lab or a YAML file.")
@click.option(
    "--port",
    type=OutputFile(),
    default=Path(tempfile.gettempdir(), "micromouse-port"),
    show_default=True,
    help="The name to give the serial port.",
)
@start_option
@conditions_option()
@seed_option
def emulate(
    maze: str, robot: str, port: Path, start: Point | None, conditions: str, seed: int
) -> None:
    """Be a robot's board, to rehearse without hardware.

    The board is on a serial port, and the robot stands in MAZE in the built-in simulator. Runs
    until Ctrl-C; the exit status is 1 if it touched a wall.
    """
    if not hasattr(os, "openpty"):
        raise InputError("emulate needs a pseudo-terminal, which Windows lacks: run it in WSL")

    from micromouse import load_maze, load_robot
    from micromouse.hardware.emulator import Emulator
    from micromouse.hardware.firmware import Firmware

    body = load_robot(robot, complete=True)
    firmware = Firmware(with_ends(load_maze(maze, body), start, ()), body, conditions, seed)
    simulator = firmware.simulator
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stop.set())
    shown = ""

    def narrate() -> None:
        nonlocal shown
        x, y, _ = simulator.pose
        state = f"cell {x // body.cell:.0f},{y // body.cell:.0f}"
        if simulator.contacts:
            state += ", and has touched a wall"
        if state != shown:
            click.echo(f"{firmware.time:7.1f} s  in {state}")
            shown = state

    emulator = Emulator(firmware, port)
    try:
        click.echo(f"{body.name} is on {port}. Ctrl-C ends. To drive it:")
        launch = ["ros2", "launch", "micromouse", "robot.launch.py"]
        launch += [f"robot:={robot}", f"maze:={maze}", f"port:={port}"]
        launch += ["start:={:g},{:g}".format(*start)] if start else []
        click.echo("  " + shlex.join(launch))
        emulator.run(stop, narrate)
    finally:
        emulator.unplug()
    raise SystemExit(1 if simulator.contacts else 0)
