import math
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from micromouse import load_maze, load_robot
from micromouse.calibration import drive
from micromouse.calibration.corridor import MOMENT, WALLS, Beams, Corridor
from micromouse.calibration.findings import BLANKS
from micromouse.calibration.report import report
from micromouse.calibration.rewrite import with_calibration
from micromouse.calibration.routine import STOPPED, Calibration
from micromouse.cli import calibrate as command
from micromouse.cli.main import main
from micromouse.hardware.curves import distance_at, reading_at
from micromouse.hardware.emulator import model_of
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.resources import ROBOTS, find
from micromouse.robot.description import Curve, Kind
from micromouse.robot.reader import parse_robot
from micromouse.sim.conditions import Mishap
from micromouse.sim.simulator import Simulator
from micromouse_testing.plausible_robots import plausible_robot
from micromouse_testing.rough_robots import as_built, by_ruler, calibrate, calibrate_on_board, race
from micromouse_testing.serial_bench import Cable

TOF = load_robot("tof")
SMALL = load_maze("small-1")


def corridor(cells):
    """Closed all round."""
    maze = Maze.filled(2, cells + 1, WALL)
    lattice = maze.lattice.copy()
    lattice[2 : 2 * cells : 2, 1] = OPEN
    return replace(maze, lattice=lattice)


@pytest.mark.parametrize("kind", Kind)
def test_the_corridor_reads_as_the_simulator_does(kind):
    sensors = tuple(replace(s, kind=kind, period=0.0, min_range=0.001) for s in TOF.sensors)
    sim = Simulator(corridor(3), replace(TOF, sensors=sensors), "ideal")
    model = Corridor(TOF.cell, TOF.wall, 3, set(range(8)))
    ahead, left, aim, beam = np.array([(s.x, s.y, s.yaw, s.beam) for s in sensors]).T
    for x, y, yaw in np.random.default_rng(0).uniform((0, -0.01, -3), (0.36, 0.01, 3), (40, 3)):
        sim.place((0.09 - y, 0.09 + x, yaw + math.pi / 2))
        place = complex(x, y) + (ahead + 1j * left) * np.exp(1j * yaw)
        beams = Beams(model, place.real, place.imag, yaw + aim, beam)
        ranges = beams.ranges(np.full(3, MOMENT[kind]), np.ones(WALLS), 1.0)
        assert ranges == pytest.approx(sim.ranges, rel=0.04)


@pytest.mark.parametrize("grip", [1.0, 3.0, 5.0])
def test_a_slide_gives_the_grip(grip):
    time = np.arange(0, 1, 0.002)
    speed = np.clip(1 - 8 * (time - 0.3), 0, 1)
    slid = 1 / (2 * grip) - 1 / 16
    assert drive.hardest_stop(time, np.cumsum(speed) * 0.002, slid) == pytest.approx(grip, rel=0.06)
    time = np.arange(0, 2, 0.002)
    rolled = np.cumsum(np.clip(8 * (time - 0.1), 0, 1)) * 0.002
    assert drive.grip_in_start(time, rolled, -slid) == pytest.approx(grip, rel=0.06)


@pytest.mark.long
@pytest.mark.parametrize("seed", [1, 2, 3])  # a robot of each kind of sensor
def test_a_random_robot_measures_itself_and_races(seed):
    actual = as_built(plausible_robot(seed), seed)
    calibration, sim = calibrate(SMALL, actual, by_ruler(actual, seed), seed=seed)
    assert calibration.findings and not sim.contacts, calibration.message
    assert sim.time < 120
    assert sim.pose[:2] == pytest.approx((0.09, 0.09), abs=0.004)
    assert math.sin(sim.pose[2]) > 0.995
    fitted = calibration.findings.robot
    # The simulator's own errors are on top of the description: 1% and 2%, and 2 degrees.
    assert fitted.wheel_radius == pytest.approx(actual.wheel_radius, rel=0.025)
    assert fitted.track == pytest.approx(actual.track, rel=0.035)
    assert 0.85 < fitted.accel / actual.accel < 1.05
    assert 0.7 < fitted.yaw_accel / actual.yaw_accel < 1.05
    for ours, true in zip(fitted.sensors, actual.sensors, strict=True):
        assert ours.yaw == pytest.approx(true.yaw, abs=math.radians(3))
        for distance in (0.05, 0.09, 0.15):
            read = distance_at(ours.curve, reading_at(true.curve, distance))
            assert read == pytest.approx(distance, rel=0.1)
    assert race(SMALL, actual, fitted, seed).finished


@pytest.mark.long
@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        (Mishap(sides_swapped=True), "turns right when told to turn left"),
        (Mishap(encoder_gain=0.0), "its encoder is frozen"),
        (Mishap(encoder_gain=-1.0), "encoder counts backwards"),
        (Mishap(encoder_gain=-1.0, motor_gain=-1.0), "goes straight when told to turn"),
        (Mishap(wheel_size=2.0), "turns 2 times as far"),
        (Mishap(sensor_blind=True), "does not follow the walls"),
        (Mishap(sensors_swapped=True), "reads as if its yaw|turns right when"),
        (Mishap(start_turn=math.pi / 2), "facing the way out"),
    ],
)
def test_a_mistake_is_named_before_it_does_harm(mishap, words):
    calibration, sim = calibrate(SMALL, TOF, TOF, mishap, raw=False)
    assert not (calibration.findings or sim.contacts)
    assert any(word in calibration.message for word in words.split("|")), calibration.message


@pytest.mark.long
def test_what_a_description_cannot_hold_is_reported():
    mishap = Mishap(gyro_gain=0.5, gyro_range=math.radians(110), range_offset=0.02)
    calibration, _ = calibrate(corridor(2), TOF, TOF, mishap, raw=False)
    text = report(calibration.findings)
    assert calibration.findings.gyro.scale == pytest.approx(0.5, rel=0.02)
    assert "saturates at 11" in text and "set gyro to false" in text
    for number in range(3):
        assert distance_at(calibration.findings.survey.curve(number), 0.1) == pytest.approx(
            0.08, abs=0.004
        )
    assert [s.curve for s in calibration.findings.robot.sensors] == [s.curve for s in TOF.sensors]


@pytest.mark.long
@pytest.mark.parametrize("stage", ["spinning", "corridor", "harder stops", "harder spins"])
def test_it_can_be_stopped_at_speed(stage):
    sim, calibration = Simulator(corridor(2), TOF), Calibration(TOF, raw=False)
    while not calibration.done:
        readings = sim.odometry, sim.yaw_rate, sim.stamps, sim.ranges
        v, w = calibration.step(sim.time, *readings)
        if stage in calibration.message and (abs(v) > 0.15 or abs(w) > 2):
            calibration.stop()
        sim.step(v, w)
    assert (calibration.message, calibration.findings, sim.contacts) == (STOPPED, None, 0)
    assert sim.truth[3:] == pytest.approx((0, 0), abs=1e-3)


@pytest.mark.long
def test_the_motors_are_measured_through_ros_arduino_bridge():
    actual = replace(load_robot("lab"), no_load_speed=0.6, stall_force=3.0)
    calibration, sim = calibrate_on_board(corridor(3), actual, by_ruler(actual, 0))
    assert calibration.findings and not sim.contacts, calibration.message
    fitted = calibration.findings.robot
    assert fitted.no_load_speed == pytest.approx(0.6, rel=0.08)
    assert fitted.stall_force == pytest.approx(3.0, rel=0.2)


@pytest.mark.long
def test_the_command_completes_a_description(tmp_path, monkeypatch):
    lines = find("tof", ROBOTS).read_text().splitlines(keepends=True)
    text = "".join(line for line in lines if line.partition(":")[0] not in BLANKS)
    (path := tmp_path / "mine.yaml").write_text(text)
    sensors = tuple(replace(s, curve=Curve(0.001, 25.0, 0.0, -1.0)) for s in TOF.sensors)
    actual = replace(TOF, sensors=sensors, board=replace(TOF.board, gyro_reversed=True))
    board = model_of(corridor(3), actual)
    monkeypatch.setattr("micromouse.hardware.driver.port_for", lambda *_: Cable(board))
    # The board's time would race on while another thread fitted.
    monkeypatch.setattr(command, "ThreadPoolExecutor", lambda _: nullcontext())
    result = CliRunner().invoke(main, ["calibrate", "auto", "--robot", str(path)], "y\n")
    assert result.exit_code == 0 and not board.simulator.contacts, result.output
    fitted = load_robot(path)
    assert fitted.board.gyro_reversed
    assert fitted.accel == pytest.approx(3.0, rel=0.1)  # the emulator's tyres
    for sensor in fitted.sensors:
        assert distance_at(sensor.curve, 125) == pytest.approx(0.1, abs=0.004)
    assert all(line in path.read_text() for line in lines if line.startswith("#"))


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "lab", "tof", "ukmarsbot"])
@pytest.mark.parametrize("is_variant", [False, True])
def test_every_finding_is_written(name, is_variant):
    text = f"based_on: {name}\n" if is_variant else find(name, ROBOTS).read_text()
    old = parse_robot(text, path := Path("r.yaml"))
    curve = Curve(2.0, 1.0, 0.01, 1.4)  # which would imply another kind
    sensors = tuple(replace(s, yaw=0.123, beam=0.07, curve=curve) for s in old.sensors)
    board = replace(old.board, friction=0.2, gyro_reversed=True)
    new = replace(old, accel=2.5, stall_force=1.5, no_load_speed=3.0, sensors=sensors, board=board)
    assert parse_robot(with_calibration(text, path, new), path) == new


@pytest.mark.parametrize(
    ("words", "cause"),
    [("--prot x", "No such option or argument: --prot"), ("--port x --ros-args", "choose one")],
)
def test_bad_options_are_refused(words, cause):
    result = CliRunner().invoke(main, ["calibrate", "auto", "--robot", "lab", *words.split()])
    assert result.exit_code == 2 and cause in result.output
