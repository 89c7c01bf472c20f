"""`micromouse emulate`"""

import shlex
import signal
import tempfile
from pathlib import Path
from threading import Event

import click

from micromouse.cli.options import (
    Point,
    seed_option,
    start_option,
    with_ends,
)
from micromouse.cli.plugin_options import conditions_option
from micromouse.resources import user_path


@click.command()
@click.argument("maze", default="small-1")
@click.option("--robot", default="lab", show_default=True, help="lab, ukmarsbot, tof or a file.")
@click.option(
    "--port",
    metavar="PORT",
    default=str(Path(tempfile.gettempdir(), "micromouse-port")),
    show_default=True,
    help="The name to give the serial port, or udp://127.0.0.1 to be a board on Wi-Fi.",
)
@start_option
@conditions_option()
@seed_option
def emulate(
    maze: str, robot: str, port: str, start: Point | None, conditions: str, seed: int
) -> None:
    """Be a robot's board, to rehearse without hardware.

    The board is on a serial port, and the robot stands in MAZE in the built-in simulator. Runs
    until Ctrl-C; the exit status is 1 if it touched a wall.
    """
    from micromouse import load_maze, load_robot
    from micromouse.hardware.emulator import Emulator, WifiEmulator, model_of
    from micromouse.hardware.sketch.frames import WifiPort

    body = load_robot(robot, complete=True)
    firmware = model_of(with_ends(load_maze(maze, body), start, ()), body, conditions, seed)
    simulator = firmware.simulator
    stop = Event()
    for number in (signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGINT)):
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

    on_wifi = port.startswith(WifiPort.SCHEME)
    emulator = WifiEmulator(firmware, port) if on_wifi else Emulator(firmware, user_path(port))
    try:
        click.echo(f"{body.name} is on {port}. Ctrl-C ends. To drive it, either:")
        ends = ["--start", "{:g},{:g}".format(*start)] if start else []
        race = ["micromouse", "race", maze, "--robot", robot, "--port", port, *ends]
        click.echo("  " + shlex.join(race))
        launch = ["ros2", "launch", "micromouse", "robot.launch.py"]
        launch += [f"robot:={robot}", f"maze:={maze}", f"port:={port}"]
        launch += ["start:={:g},{:g}".format(*start)] if start else []
        click.echo("  " + shlex.join(launch))
        emulator.run(stop, narrate)
    finally:
        emulator.unplug()
    raise SystemExit(1 if simulator.contacts else 0)
