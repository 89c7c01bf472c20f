"""A calibration's findings as text."""

import math
from dataclasses import astuple

from micromouse.calibration.corridor import END, MOST_CELLS
from micromouse.calibration.drive import Grip
from micromouse.calibration.findings import Findings
from micromouse.hardware.curves import distance_at


def report(found: Findings) -> str:
    return "\n\n".join("\n".join(part) for part in (_drive(found), _sensors(found), _notes(found)))


def _drive(found: Findings) -> list[str]:
    old, new = found.survey.robot, found.robot
    rows = [
        ("wheel_radius", "m", ""),
        ("track", "m", ""),
        ("accel", "m/s²", _how(found.straight)),
        ("lateral", "m/s²", "taken to be the same"),
        ("yaw_accel", "rad/s²", _how(found.spin)),
        ("stall_force", "N", ""),
        ("no_load_speed", "m/s", ""),
        ("speed", "m/s", ""),
        ("yaw_rate", "rad/s", ""),
        ("margin", "m", ""),
    ]
    lines = [f"{'':14}{'described':>10}{'now':>10}"]
    for name, unit, remark in rows:
        before, after = (_figure(getattr(robot, name)) for robot in (old, new))
        lines.append(f"{name:14}{before:>10}{after:>10} {unit:7}{remark}".rstrip())
    if new.board.friction != old.board.friction:
        lines.append(f"{'friction':14}{_figure(old.board.friction):>10}{new.board.friction:10g}")
    return lines


def _sensors(found: Findings) -> list[str]:
    survey, width = found.survey, max(len(s.name) for s in found.robot.sensors) + 2
    lines = [f"{'':{width}}{'yaw':>7}{'moved':>8}{'beam':>7}{'seen, mm':>11}{'scatter':>9}  curve"]
    for number, (old, new) in enumerate(
        zip(survey.robot.sensors, found.robot.sensors, strict=True)
    ):
        near, far = 1000 * survey.seen[number]
        if survey.raw and new.curve:
            curve = "gain {:g}, offset {:g}, shift {:g}, power {:g}".format(*astuple(new.curve))
        else:
            middle = survey.robot.cell / 2
            error = middle - distance_at(survey.curve(number), middle)
            curve = f"reads {1000 * error:+.0f} mm at {1000 * middle:.0f} mm"
        lines.append(
            f"{new.name:{width}}{new.yaw:7.3f}{math.degrees(new.yaw - old.yaw):+7.1f}°"
            f"{new.beam:7.3f}{f'{near:.0f}-{far:.0f}':>11}{survey.misses[number]:9.1%}  {curve}"
        )
    return lines


def _notes(found: Findings) -> list[str]:
    """What the description cannot hold."""
    survey, gyro = found.survey, found.gyro
    larger = 2 * survey.values["lopsided"][0]
    notes = [
        f"The wheels follow a command after {1000 * found.delay:.0f} ms. "
        f"The {'right' if larger > 0 else 'left'} one is {abs(larger):.1%} larger."
    ]
    if gyro:
        bias = math.degrees(gyro.bias)
        notes.append(f"The gyro reads {gyro.scale:.3f} times the turn, plus {bias:.2f}°/s.")
        if found.robot.board.gyro_reversed != survey.robot.board.gyro_reversed:
            notes.append("So gyro_reversed is changed.")
        elif not gyro.is_sound:
            notes.append("Mend its sign, its units or its wires, or set gyro to false.")
    if found.gyro_range < math.inf:
        limit = math.degrees(found.gyro_range)
        notes.append(f"The gyro saturates at {limit:.0f}°/s: set it to a wider range.")
    if not found.motors:
        notes.append(f"The motors kept up to {found.straight.speed:.2f} m/s, the fastest tried.")
    if END not in survey.corridor.standing:
        notes.append(f"A wall across the corridor within {MOST_CELLS} cells gives a truer radius.")
    if not survey.raw:
        notes.append("The base gives ranges and not counts, so no curve is written.")
    return notes


def _how(grip: Grip) -> str:
    return f"{'skids at' if grip.skidded else 'did not skid at'} {grip.accel:.3g}"


def _figure(value: float | None) -> str:
    return f"{value:g}" if value is not None and math.isfinite(value) else "-"
