"""`micromouse calibrate`"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from micromouse import outputs
from micromouse.cli.options import OutputFile, force_option
from micromouse.errors import InputError

if TYPE_CHECKING:
    from micromouse.hardware.calibration import CurveFit, Point, Trial
    from micromouse.hardware.rig import Rig
    from micromouse.robot.description import Robot, Sensor

_DISTANCES = 7
_SPINS = 5


@click.group()
def calibrate() -> None:
    """Fit a robot's IR curves and wheel geometry.

    Each command guides you through measuring the robot, or takes a CSV file of measurements. It
    shows the fit, and then changes those values in the robot's file and nothing else.
    """


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        force_option,
        click.option("--yes", "-y", is_flag=True, help="Write the fit without asking."),
        click.option("--out", type=OutputFile(), help="Write the description here instead."),
        click.option("--port", help="The serial port, if not the one in the robot's file."),
        click.option("--robot", required=True, help="The robot's YAML file, or lab to start from."),
        click.argument(
            "csv", required=False, type=click.Path(True, dir_okay=False, path_type=Path)
        ),
    ):
        command = option(command)
    return command


@calibrate.command()
@_shared_options
@click.option("--sensor", "names", multiple=True, help="Only this sensor; repeatable.")
@click.option("--plot", type=OutputFile(".png", ".svg"), help="Draw the points and curves.")
def ir(csv: Path | None, names: tuple[str, ...], plot: Path | None, **options: Any) -> None:
    """Fit each IR sensor's curve.

    CSV has a column of distance (in metres), distance_cm or distance_mm, and a column of readings
    under each sensor's name.
    """
    from micromouse.hardware.calibration import fit_curve
    from micromouse.hardware.measurements import read_points

    job = _Job(plot=plot, **options)
    sensors = {sensor.name: sensor for sensor in job.robot.sensors}
    if unknown := set(names) - set(sensors):
        raise InputError(f"no sensor {min(unknown)!r}: choose from {', '.join(sensors)}")
    if csv:
        points = read_points(csv, job.robot)
        fits = [_show(fit_curve(sensors[name], points.get(name, []))) for name in names or points]
    else:
        with job.rig() as rig:
            guided = [_guide_sensor(rig, sensors[name]) for name in names or sensors]
        fits = [fit for fit in guided if fit]
    if not fits:
        raise InputError("no sensor was fitted")
    if plot:
        _plot(plot, fits)
    sensors |= {fit.sensor.name: replace(fit.sensor, curve=fit.curve) for fit in fits}
    job.save(replace(job.robot, sensors=tuple(sensors.values())))


@calibrate.command()
@_shared_options
def wheels(csv: Path | None, **options: Any) -> None:
    """Fit the wheels' radius and track.

    CSV has the columns left and right (encoder counts), and on each row a distance (in metres,
    or distance_mm) for a straight run or an angle (in radians, or angle_deg) for a spin.
    """
    from micromouse.hardware.calibration import fit_wheels
    from micromouse.hardware.measurements import read_runs

    job = _Job(**options)
    if csv:
        runs = read_runs(csv)
    else:
        with job.rig() as rig:
            runs = _guide_wheels(rig, job.robot)
    fit = fit_wheels(job.robot, runs)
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
        port: str | None,
        out: Path | None,
        yes: bool,
        force: bool,
        plot: Path | None = None,
    ) -> None:
        from micromouse.resources import ROBOTS, find, user_path
        from micromouse.robot.reader import load_robot

        self._source = find(robot, ROBOTS)
        self.robot = load_robot(self._source, complete=True)
        self._port, self._target, self._yes = port, out or self._source, yes
        if not out and not user_path(robot).is_file():
            raise InputError(f"{robot} is a bundled robot: name your own copy with --out")
        in_place = self._target.exists() and self._target.samefile(self._source)
        description = outputs.OutputKind("the robot given as --robot", lambda path: in_place)
        outputs.check((self._target, description), (plot, outputs.PICTURE), force=force)

    @contextmanager
    def rig(self) -> Iterator[Rig]:
        from micromouse.hardware.driver import Driver, port_for
        from micromouse.hardware.rig import Rig

        port = port_for(self.robot, self._port or "")
        with closing(Driver(self.robot, port)) as driver:
            click.echo(f"Waiting for the board on {port.name}")
            rig = Rig(driver)
            rig.connect()
            yield rig

    def save(self, fitted: Robot) -> None:
        from micromouse.hardware.rewrite import with_calibration
        from micromouse.robot.reader import parse_robot
        from micromouse.yaml_tree import read_text

        if not (self._yes or click.confirm(f"Write this to {self._target}?", default=True)):
            return
        text = read_text(self._source)
        if parse_robot(text, self._source) != self.robot:
            raise InputError(f"{self._source} has changed meanwhile; copy the fit in by hand")
        outputs.write(self._target, with_calibration(text, self._source, fitted, self._target))
        click.echo(f"Wrote {self._target}")


def _guide_sensor(rig: Rig, sensor: Sensor) -> CurveFit | None:
    from micromouse.hardware.calibration import Point, fit_curve

    # Evenly spaced in ratio, since the curve bends most close by.
    near, far = max(1.1 * sensor.min_range, 0.05 * sensor.max_range), 0.9 * sensor.max_range
    steps = (near * (far / near) ** (i / (_DISTANCES - 1)) for i in range(_DISTANCES))
    distances = [5 * math.ceil(200 * step) for step in steps]
    while True:
        click.echo(
            f"\nSensor {sensor.name}: stand a maze wall square to its beam, at each distance"
        )
        click.echo("from its face, and press Enter. If you use another distance, type it first.")
        points: list[Point] = []
        for suggested in distances:
            distance = click.prompt("  mm", suggested, type=click.FloatRange(1, 10_000)) / 1000
            points.append(Point(distance, rig.reading(sensor)))
            click.echo(f"  reads {points[-1].reading:g}")
        try:
            return _show(fit_curve(sensor, points))
        except InputError as error:  # which must not cost the other sensors' measurements
            click.echo(error)
            if not click.confirm("Measure this sensor again?", default=True):
                return None


def _guide_wheels(rig: Rig, robot: Robot) -> list[Trial]:
    from micromouse.hardware.calibration import Trial

    planned = 5 * robot.cell
    click.echo(f"\nPut the robot on the floor with {1.5 * planned:.1f} m clear ahead.")
    click.confirm("Mark where its axle is. Drive forward now?", abort=True)
    counts = rig.drive(planned)
    plausible = click.FloatRange(500 * planned, 2000 * planned)
    distance = click.prompt("How far did it go, in mm", type=plausible) / 1000
    click.confirm(f"Mark which way it points. Spin left {_SPINS} times now?", abort=True)
    # By the radius just measured, so that it ends near the mark and no whole turn is in doubt.
    spin_counts = rig.spin(_SPINS * math.tau * planned / distance)
    question = "How many degrees past the mark did it stop (negative if short)"
    past = click.prompt(question, type=click.FloatRange(-720, 720))
    return [Trial(*counts, distance), Trial(*spin_counts, None, math.radians(360 * _SPINS + past))]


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
