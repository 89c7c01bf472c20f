"""`micromouse calibrate`"""

from __future__ import annotations

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from micromouse import outputs
from micromouse.cli.options import OutputFile, force_option
from micromouse.errors import InputError

if TYPE_CHECKING:
    from micromouse.calibration.by_hand import CurveFit
    from micromouse.calibration.routine import Calibration
    from micromouse.robot.description import Robot

_ROS_ARGS = "--ros-args"


@click.group()
def calibrate() -> None:
    """Measure a robot, and put the results in its description.

    Each command shows what it found, and then changes those values in the robot's file and
    nothing else.
    """


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        force_option,
        click.option("--yes", "-y", is_flag=True, help="Write the fit without asking."),
        click.option("--out", type=OutputFile(), help="Write the description here instead."),
        click.option("--robot", required=True, help="The robot's YAML file, or a bundled name."),
    ):
        command = option(command)
    return command


def _table_argument(command: Callable[..., None]) -> Callable[..., None]:
    def required(context: click.Context, _: click.Parameter, csv: Path | None) -> Path:
        if csv is None:
            raise InputError("give a CSV file of measurements, or use `micromouse calibrate auto`")
        return csv

    kind = click.Path(True, dir_okay=False, path_type=Path)
    return click.argument("csv", required=False, type=kind, callback=required, metavar="CSV")(
        command
    )


@calibrate.command(context_settings={"ignore_unknown_options": True})
@_shared_options
@click.option("--port", help="The serial port or udp://ADDRESS, if not the robot's own.")
@click.argument("ros_args", nargs=-1, type=click.UNPROCESSED, metavar=f"[{_ROS_ARGS} ...]")
def auto(port: str | None, ros_args: tuple[str, ...], **options: Any) -> None:
    """Let the robot measure its sensors, wheels, gyro, motors and grip.

    Put it in the middle of a start cell, facing the way out. It sets off at once, and takes about
    a minute. Ctrl-C brakes. With --ros-args it drives a ROS base, and not a serial one.
    """
    if ros_args and ros_args[0] != _ROS_ARGS:
        raise click.UsageError(f"No such option or argument: {ros_args[0]}")
    if ros_args and port:
        raise InputError(f"--port is for a serial base, and {_ROS_ARGS} for any other: choose one")
    job = _Job(**options)
    from micromouse.calibration.report import report

    with ThreadPoolExecutor(1) as fitter:
        calibration = (_under_ros if ros_args else _on_board)(job.robot, port or "", fitter)
    if not calibration.findings:
        click.echo(f"Not calibrated: {calibration.message}", err=True)
        raise SystemExit(1)
    click.echo(f"\n{report(calibration.findings)}")
    if ros_args:
        click.echo("Give your base the new wheel_radius and track too.")
    job.save(calibration.findings.robot)


def _on_board(robot: Robot, port: str, fitter: ThreadPoolExecutor) -> Calibration:
    from micromouse.calibration.on_board import BoardCalibration
    from micromouse.cli.race_robot import stopped_by_signals
    from micromouse.hardware.driver import port_for

    link = port_for(robot, port)
    run = BoardCalibration(robot, link, fitter)
    click.echo(f"Waiting for the board on {link.name}")
    with stopped_by_signals(run.stop):
        run.run(lambda stage: click.echo(stage.capitalize()))
    return run.calibration


def _under_ros(robot: Robot, _: str, fitter: ThreadPoolExecutor) -> Calibration:
    if not find_spec("rclpy"):
        raise InputError(f"{_ROS_ARGS} needs ROS 2: source your workspace first")
    from micromouse.ros.nodes import calibrate as node

    return node.calibrate(robot, fitter)


@calibrate.command()
@_table_argument
@_shared_options
@click.option("--sensor", "names", multiple=True, help="Only this sensor; repeatable.")
@click.option("--plot", type=OutputFile(".png", ".svg"), help="Draw the points and curves.")
def ir(csv: Path, names: tuple[str, ...], plot: Path | None, **options: Any) -> None:
    """Fit each IR sensor's curve to a table of measurements.

    CSV has a column of distance (in metres), distance_cm or distance_mm, and a column of readings
    under each sensor's name.
    """
    from micromouse.calibration.by_hand import fit_curve
    from micromouse.calibration.measurements import read_points

    job = _Job(plot=plot, **options)
    sensors = {sensor.name: sensor for sensor in job.robot.sensors}
    if unknown := set(names) - set(sensors):
        raise InputError(f"no sensor {min(unknown)!r}: choose from {', '.join(sensors)}")
    points = read_points(csv, job.robot)
    fits = [_show(fit_curve(sensors[name], points.get(name, []))) for name in names or points]
    if plot:
        _plot(plot, fits)
    sensors |= {fit.sensor.name: replace(fit.sensor, curve=fit.curve) for fit in fits}
    job.save(replace(job.robot, sensors=tuple(sensors.values())))


@calibrate.command()
@_table_argument
@_shared_options
def wheels(csv: Path, **options: Any) -> None:
    """Fit the wheels' radius and track to a table of measurements.

    CSV has the columns left and right (encoder counts), and on each row a distance (in metres,
    or distance_mm) for a straight run or an angle (in radians, or angle_deg) for a spin.
    """
    from micromouse.calibration.by_hand import fit_wheels
    from micromouse.calibration.measurements import read_runs

    job = _Job(**options)
    fit = fit_wheels(job.robot, read_runs(csv))
    click.echo(f"{'left':>9}{'right':>9}{'measured':>14}{'off the fit':>13}")
    for run, error in zip(fit.runs, fit.errors, strict=True):
        angle = math.degrees(run.angle or 0)
        measured = f"{run.distance * 1000:.1f} mm" if run.distance else f"{angle:.1f} deg"
        click.echo(f"{run.left:9.0f}{run.right:9.0f}{measured:>14}{error:+13.2%}")
    click.echo(f"wheel_radius {job.robot.wheel_radius:g} -> {fit.wheel_radius:g} m")
    click.echo(f"track        {job.robot.track:g} -> {fit.track:g} m")
    job.save(replace(job.robot, wheel_radius=fit.wheel_radius, track=fit.track))


class _Job:
    """The robot being calibrated. Checks where the result will go before any work is done."""

    def __init__(
        self,
        robot: str,
        out: Path | None,
        yes: bool,
        force: bool,
        plot: Path | None = None,
    ) -> None:
        from micromouse.resources import ROBOTS, find, user_path

        self._source = find(robot, ROBOTS)
        _, self.robot = self._read()
        self.robot.check_complete()
        self._target, self._yes = out or self._source, yes
        if not out and not user_path(robot).is_file():
            raise InputError(f"{robot} is a bundled robot: name your own copy with --out")
        in_place = self._target.exists() and self._target.samefile(self._source)
        description = outputs.OutputKind("the robot given as --robot", lambda path: in_place)
        outputs.check((self._target, description), (plot, outputs.PICTURE), force=force)

    def _read(self) -> tuple[str, Robot]:
        from micromouse.calibration.findings import BLANKS
        from micromouse.robot.reader import parse_robot
        from micromouse.yaml_tree import read_text

        text = read_text(self._source)
        return text, parse_robot(text, self._source, BLANKS)

    def save(self, fitted: Robot) -> None:
        from micromouse.calibration.rewrite import with_calibration

        if not (self._yes or click.confirm(f"Write this to {self._target}?", default=True)):
            return
        text, robot = self._read()
        if robot != self.robot:
            raise InputError(f"{self._source} has changed meanwhile; copy the fit in by hand")
        outputs.write(self._target, with_calibration(text, self._source, fitted, self._target))
        click.echo(f"Wrote {self._target}")


def _show(fit: CurveFit) -> CurveFit:
    curve = fit.curve
    click.echo(
        f"{fit.sensor.name}: gain {curve.gain:g}, offset {curve.offset:g}, "
        f"shift {curve.shift:g}, power {curve.power:g}"
    )
    click.echo(f"{'distance':>12}{'reading':>9}{'off the fit':>13}")
    for (distance, reading), error in zip(fit.points, fit.errors, strict=True):
        click.echo(f"{distance * 1000:9.1f} mm{reading:9g}{error * 1000:+10.1f} mm")
    for distance, reading in fit.left_out:
        click.echo(f"{distance * 1000:9.1f} mm{reading:9g}   left out: beyond the sensor's range")
    return fit


def _plot(path: Path, fits: list[CurveFit]) -> None:
    import numpy as np
    from matplotlib.figure import Figure

    from micromouse.hardware.curves import reading_at

    figure = Figure(figsize=(7, 4.5), layout="constrained")
    axes = figure.subplots()
    for fit in fits:
        distances, readings = np.array(fit.points).T
        along = np.linspace(distances.min(), distances.max(), 200)
        curve = [reading_at(fit.curve, distance) for distance in along]
        (line,) = axes.plot(1000 * along, curve, label=fit.sensor.name)
        axes.plot(1000 * distances, readings, "o", color=line.get_color())
    axes.set(xlabel="distance (mm)", ylabel="reading (counts)", ylim=(0, None))
    axes.grid(alpha=0.3)
    axes.legend()
    outputs.save_figure(figure, path)
