import math
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from micromouse import InputError, load_robot
from micromouse.calibration.by_hand import Point, Trial, fit_curve, fit_wheels
from micromouse.calibration.measurements import read_points, read_runs
from micromouse.calibration.rewrite import with_calibration
from micromouse.cli.main import main
from micromouse.hardware.curves import distance_at, reading_at
from micromouse.resources import ROBOTS, find
from micromouse.robot.description import Curve
from micromouse.robot.reader import CURVES, parse_robot
from micromouse_testing.serial_bench import LAB

TEXT = find("lab", ROBOTS).read_text()
SHARP = LAB.sensors[0]
IR = "distance,left,front\n0.05,470,430\n0.08,305,275\n0.12,208,187\n0.18,143,128\n0.26,103,92\n"
WHEELS = "left,right,distance_mm,angle_deg\n20000,20010,1000,\n-29000,29000,,1800\n"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"mine.yaml": TEXT, "ir.csv": IR, "wheels.csv": WHEELS}.items():
        Path(name).write_text(text)
    return tmp_path


def calibrate(line, typed=None):
    return CliRunner().invoke(main, ["calibrate", *line.split()], typed, catch_exceptions=False)


@pytest.mark.parametrize("seed", range(12))
def test_a_curve_is_recovered_from_noisy_readings(seed):
    chance, sharp = random.Random(seed), seed % 2 == 0
    sensor = replace(SHARP, folds_back=sharp, curve=None)
    true = Curve(chance.uniform(18, 28), chance.uniform(-20, 30), chance.uniform(0, 0.01))
    if not sharp:
        true = Curve(chance.uniform(2, 3), chance.uniform(0, 9), 0.04, chance.uniform(1.7, 2.2))
    distances = np.geomspace(0.045, 0.27, 7)
    points = [Point(d, reading_at(true, d * chance.gauss(1, 0.005))) for d in distances]
    fitted = fit_curve(sensor, points).curve
    for distance in np.linspace(0.05, 0.26, 9):
        assert distance_at(fitted, reading_at(true, distance)) == pytest.approx(distance, rel=0.02)


def test_points_in_the_fold_back_are_left_out_and_a_bad_point_is_named():
    points = [Point(d, reading_at(SHARP.curve, d)) for d in (0.05, 0.07, 0.1, 0.14, 0.2, 0.28)]
    fit = fit_curve(SHARP, [Point(0.02, 300), *points])
    assert fit.left_out == [Point(0.02, 300)]
    assert max(map(abs, fit.errors)) < 1e-4
    with pytest.raises(InputError, match=r"reading of 321 at 0\.12 m disagrees"):
        fit_curve(SHARP, [*points, Point(0.12, 321)])
    with pytest.raises(InputError, match="check its pin"):
        fit_curve(SHARP, [Point(d, 500) for d, _ in points])
    with pytest.raises(InputError, match="4 or more distances"):
        fit_curve(SHARP, points[:3] * 2)


def test_wheels_are_fitted_and_nonsense_is_refused():
    fit = fit_wheels(LAB, [Trial(-29000, 29000, None, 10 * math.pi), Trial(20000, 20000, 1.0)])
    assert fit.wheel_radius == pytest.approx(3200 / 20000 / math.tau, rel=1e-4)
    assert fit.track == pytest.approx(58000 / 20000 / (10 * math.pi), rel=1e-4)
    assert fit_wheels(LAB, [Trial(20000, 20000, 1.0)]).track == LAB.track
    with pytest.raises(InputError, match="check their units"):
        fit_wheels(LAB, [Trial(20000, 20000, 1000.0)])
    with pytest.raises(InputError, match="runs disagree"):
        fit_wheels(LAB, [Trial(20000, 20000, 1.1), Trial(20000, 20000, 0.9)])


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + IR.replace("\n", "\r\n"),
        IR.replace("\n", "\r"),
        IR.replace(",", ";").replace(".", ","),
        IR.replace(",", "\t"),
        IR.replace("front", "front,Remarks").replace("430", "430,lamp on") + "# the end\n",
        "Bench test, Tuesday\n\n" + IR.replace(",", " , ").replace("\n", ",\n,,\n"),
        IR.replace("distance,left", '"Distance (cm)",LEFT').replace("0.", ""),
    ],
)
def test_a_csv_file_as_people_save_it(folder, saved):
    Path("saved.csv").write_bytes(saved.encode())
    clean, read = (read_points(Path(name), LAB) for name in ("ir.csv", "saved.csv"))
    assert list(read) == ["left", "front"]
    assert np.array(list(read.values())) == pytest.approx(np.array(list(clean.values())))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line of headings"),
        (IR.replace("front", "frnt"), "line 1: unknown column 'frnt'"),
        (IR.replace("front", "left"), "line 1: there are two columns of left"),
        (IR.replace("distance", "distance_in"), "line 1: the unit"),
        (IR.replace("0.08", "80"), "line 3: .* distance_mm"),
        (IR.replace("0.08", "0,08"), "line 3: more cells than headings"),
        (IR.replace("0.08", "#DIV/0!"), "line 3: distance must be a plain number"),
        (IR.replace("305", "n/a"), "line 3: left must be a plain number"),
        (IR.replace("305", "1.005"), "line 3: left of 1.005 is ambiguous"),
    ],
)
def test_a_bad_csv_file_is_explained(folder, text, cause):
    Path("bad.csv").write_text(text)
    with pytest.raises(InputError, match=f"bad.csv: {cause}"):
        read_points(Path("bad.csv"), LAB)


def test_mutated_csv_files_give_a_fit_or_a_message(folder):
    chance, path, fitted = random.Random(0), Path("mutated.csv"), 0
    for text in [IR, WHEELS] * 100:
        at = chance.randrange(len(text))
        path.write_text(text[:at] + chance.choice('0.,;-e"\n\0 9') + text[at + 1 :])
        try:
            if text == IR:
                fit_curve(SHARP, read_points(path, LAB).get("left", []))
            else:
                fit_wheels(LAB, read_runs(path))
            fitted += 1
        except InputError:
            pass
    assert 10 < fitted < 190


def test_only_the_fitted_lines_change(folder):
    Path("mine.yaml").write_bytes(
        TEXT.replace("0.025", "0.025  # worn").replace("\n", "\r\n").encode()
    )
    before = Path("mine.yaml").read_bytes().split(b"\r\n")
    assert "off the fit" in calibrate("ir ir.csv --robot mine.yaml -y --plot fit.png").output
    assert "0.025 -> 0.025458" in calibrate("wheels wheels.csv --robot mine.yaml", "y\n").output
    after = Path("mine.yaml").read_bytes().split(b"\r\n")
    changed = [new for old, new in zip(before, after, strict=True) if old != new]
    assert changed[:2] == [b"track: 0.092287", b"wheel_radius: 0.025458  # worn"]
    assert len(changed) == 4
    left, _, right = load_robot("mine.yaml").sensors
    assert distance_at(left.curve, 208) == pytest.approx(0.12, abs=0.001)
    assert right.curve == CURVES["gp2d120"]
    assert Path("fit.png").read_bytes().startswith(b"\x89PNG")


def test_nothing_is_overwritten_unasked(folder):
    assert calibrate("wheels wheels.csv --robot mine.yaml", "n\n").exit_code == 0
    assert "bundled robot" in calibrate("wheels wheels.csv --robot lab -y").output
    assert "exists" in calibrate("wheels wheels.csv --robot lab --out mine.yaml -y").output
    assert calibrate("wheels ir.csv --robot mine.yaml -y").exit_code == 2
    assert Path("mine.yaml").read_text() == TEXT == find("lab", ROBOTS).read_text()
    calibrate("wheels wheels.csv --robot lab --out new.yaml -y")
    assert load_robot("new.yaml").track == 0.092287


MOUNT = "x: 0, y: 0, yaw: 0, min_range: 0.04, max_range: 0.3"
BLOCK = "".join(f"    {line}\n" for line in MOUNT.split(", "))


@pytest.mark.parametrize(
    "sensors",
    [
        f"  a: {{{MOUNT}}} # kept\n  b:\n{BLOCK}",
        f"  a: &sharp {{{MOUNT}, curve: gp2d120}} # kept\n  b: {{<<: *sharp, yaw: 1}}\n",
        f"  a: {{{MOUNT}, curve: &c 'gp2d120'}}\n  b:\n{BLOCK}    curve: *c # kept\n",
        f"  a:\n{BLOCK}    curve:\n      gain: 20 # kept\n  b: {{{MOUNT}, curve: {{gain: 3}}}}\n",
        f"  a: {{{MOUNT}, curve: &c {{gain: 3}}}} # kept\n  b: {{{MOUNT}, curve: *c}}\n",
    ],
)
@pytest.mark.parametrize("index", [0, 1])
def test_one_curve_is_changed_however_the_file_is_written(sensors, index):
    text, path = "\ufeff" + TEXT.partition("sensors:")[0] + "sensors:\n" + sensors, Path("r.yaml")
    robot = parse_robot(text, path)
    mounts = list(robot.sensors)
    mounts[index] = replace(mounts[index], curve=Curve(22.5, -3.0, 1e-5, 1.0))
    written = with_calibration(text, path, replace(robot, sensors=tuple(mounts)))
    assert list(parse_robot(written, path).sensors) == mounts
    assert "# kept" in written


@pytest.mark.parametrize("indent", ["  ", "    "])
@pytest.mark.parametrize("robot", ["lab", "club"])
def test_a_description_keeps_its_comments_and_layout(robot, indent):
    text = "---\n" + find(robot, ROBOTS).read_text().replace("  ", indent) + "# the end\n"
    path = Path("r.yaml")
    assert with_calibration(text, path, parse_robot(text, path)) == text


def test_comments_round_a_new_curve_are_kept():
    sensors = f"  a:\n{BLOCK}    curve: &c # one\n      gain: 20 # two\n\n"
    sensors += f"  # three\n  b:\n{BLOCK}# four\n"
    text, path = (
        "# zero\n---\n" + TEXT.partition("sensors:")[0] + "sensors:\n" + sensors,
        Path("r.yaml"),
    )
    robot = parse_robot(text, path)
    fitted = tuple(replace(sensor, curve=Curve(22.5, -3.0, 1e-5, 1.0)) for sensor in robot.sensors)
    written = with_calibration(text, path, replace(robot, sensors=fitted))
    assert all(f"# {word}\n" in written for word in ("zero", "one", "two", "three", "four"))
    assert "0.00001" in written


def test_a_sensor_that_reports_millimetres_gets_its_offset(folder):
    rows = "".join(f"{mm},{mm + 20}\n" for mm in (40, 60, 90, 120, 160, 200, 250))
    Path("tof.csv").write_text("distance_mm,left\n" + rows)
    assert calibrate("ir tof.csv --robot tof --out tof.yaml -y").exit_code == 0
    assert load_robot("tof.yaml").sensors[0].curve == Curve(0.001, 20.0, 0.0, -1.0)
    Path("tof.csv").write_text("distance_mm,left\n" + rows.replace(",140", ",240"))
    assert "240 at 0.12 m disagrees" in calibrate("ir tof.csv --robot tof.yaml -y").output


def test_a_sharp_whose_reading_rises_is_refused():
    with pytest.raises(InputError, match="much less far away"):
        fit_curve(SHARP, [Point(d, 1000 * d) for d in (0.05, 0.1, 0.15, 0.2)])


def test_a_table_is_asked_for(folder):
    result = calibrate("wheels --robot mine.yaml")
    assert result.exit_code == 2
    assert "calibrate auto" in result.output


def test_a_missing_port_is_named(folder):
    result = calibrate("auto --robot mine.yaml --port ./absent")
    assert result.exit_code == 2
    assert "cannot open ./absent: No such file or directory" in result.output
