"""Robots that are not as described: each is refused, stopped or slowed, and touches nothing."""

import json
import math
from dataclasses import replace

import pytest
from click.testing import CliRunner

from micromouse import InputError, load_robot
from micromouse.cli.main import main
from micromouse.mapping.pose_filter import CROSSTALK
from micromouse.maze.generator import generate
from micromouse.maze.geometry import cell_at
from micromouse.sim.conditions import MISHAPS, Mishap
from micromouse.sim.contest_run import ContestRun

MAZE = generate(8, 8, 5)


def raced(name, mishap, seed=0, **options):
    contest = ContestRun(MAZE, load_robot(name), mishap, seed, **options)
    result = contest.run()
    assert (result.contacts, result.wrong_walls) == (0, 0), result.message
    return contest, result


def hit(contest):
    tampering = contest.simulator.tampering
    return contest.stack.robot.sensors[tampering.sensor].name, ("left", "right")[tampering.wheel]


@pytest.mark.parametrize("name", ["club", "tof"])
@pytest.mark.parametrize(
    ("mishap", "words"),
    [
        ("gyro-reversed", "the gyro's sign is reversed"),
        ("gyro-scale", "the gyro reads 0.12"),
        (Mishap(gyro_gain=math.degrees(1)), "which is in rad/s"),
        (Mishap(gyro_gain=0.0), "the gyro does not feel the robot turn"),
        ("sensors-swapped", "IR sensors are swapped"),
        ("sides-swapped", "the left and right wheels are swapped"),
        ("encoder-reversed", "the {side} wheel turns or counts backward"),
        ("motor-reversed", "the {side} wheel turns or counts backward"),
        ("wrong-way", "faces the wrong way, or is not at the start: its cell is open on its right"),
        (Mishap(start_turn=math.pi), "its cell is open behind it"),
        (Mishap(start_turn=0.6), "degrees askew"),
        (Mishap(wheel_size=0.5), "check wheel_radius, encoder_counts and track"),
        (Mishap(wheel_size=2.0), "check wheel_radius, encoder_counts and track"),
        (Mishap(range_gain=1000.0), "give their ranges in metres"),
    ],
)
def test_a_mistake_of_wiring_or_units_is_named_in_the_start_cell(name, mishap, words):
    contest, result = raced(name, mishap, seed=len(words))
    assert words.format(side=hit(contest)[1]) in result.message
    assert cell_at(*contest.simulator.pose[:2], 0.18) == MAZE.start and result.simulated_s < 4


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "mishap", "part", "words"),
    [
        ("club", "gyro-saturates", "gyro", "saturates at 250 degrees a second"),
        ("club", "gyro-dies", "gyro", "has stopped responding"),
        ("club", Mishap(gyro_gain=1.2), "gyro", "of the true rate"),
        ("tof", "ranges-long", "front", "mm long"),
        ("club", "ranges-scale", "left", "of the true range"),
        ("club", "sensor-blind", "{sensor}", "sees nothing where there is a wall"),
        ("club", "sensor-sticks", "{sensor}", "is stuck at one value"),
        ("tof", "low-battery", "pace", "is the battery low?"),
        ("club", Mishap(grip=0.6), "pace", "the wheels skid"),
        ("pico", Mishap(track_size=1.2), "wheels", "as far as described"),
        ("tof", "stalls", "timing", "stalls for"),
    ],
)
def test_what_can_be_allowed_for_is_named_and_the_race_finishes(name, mishap, part, words):
    contest, result = raced(name, mishap)
    assert result.finished
    assert words in result.findings[part.format(sensor=hit(contest)[0])]


@pytest.mark.long
@pytest.mark.parametrize("mishap", ["floor-seam", "worn-wheels", "worn-wheel"])
def test_a_worn_robot_or_maze_is_raced_to_the_end(mishap):
    assert raced("club", mishap)[1].finished


@pytest.mark.parametrize("name", ["pico", "ukmarsbot"])
def test_a_dusty_floor_is_found_without_a_gyro(name):
    _, result = raced(name, "dusty-floor")
    assert result.finished and "the wheels skid" in result.findings["pace"]


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "raspimouse"])
@pytest.mark.parametrize("share", [0.0, 0.05])
def test_it_learns_how_much_of_their_neighbours_light_the_sensors_see(name, share):
    contest, result = raced(name, Mishap(crosstalk=share))
    assert result.finished
    assert contest.stack.mapper._mean[CROSSTALK] == pytest.approx(share, rel=0.5, abs=0.003)


@pytest.mark.long
@pytest.mark.parametrize("mishap", ["sensor-blind", "sensor-sticks"])
def test_it_goes_on_without_one_side_but_not_without_its_view_ahead(mishap):
    outcomes = {}
    for seed in range(5):
        contest, result = raced("tof", mishap, seed)
        sensor, _ = hit(contest)
        outcomes[sensor == "front"] = result.finished
        assert sensor in result.findings if result.finished else "sensor front" in result.message
    assert outcomes == {True: False, False: True}


def test_it_learns_how_much_the_walls_differ():
    even, patchy = (ContestRun(MAZE, load_robot("club"), c) for c in ("standard", "patchy-walls"))
    assert even.run().finished and patchy.run().finished
    scales = [contest.stack.mapper._fusion[0].shade_scale for contest in (even, patchy)]
    assert scales[0] < 1.5 and scales[1] > 3


@pytest.mark.parametrize(
    ("name", "mishap", "words"),
    [
        ("club", "encoder-freezes", "the {side} wheel's encoder has frozen"),
        ("pico", "encoder-freezes", "the {side} wheel's encoder has frozen"),
        ("lab", "lamp", "a lamp blinds them"),
    ],
)
def test_a_part_that_it_cannot_do_without_is_named_and_the_map_stays_right(name, mishap, words):
    contest, result = raced(name, mishap)
    sensor, side = hit(contest)
    assert words.format(sensor=sensor, side=side) in result.message


@pytest.mark.long
@pytest.mark.parametrize("name", ["club", "ukmarsbot", "tof", "lab"])
def test_nothing_is_found_wrong_with_a_sound_robot(name):
    _, result = raced(name, "standard")
    assert result.finished and result.findings == {}


def test_every_mishap_changes_something():
    assert Mishap() not in MISHAPS.values()


def test_the_actual_robot_is_simulated_while_the_stack_believes_the_other(tmp_path):
    (tmp_path / "wide.yaml").write_text("based_on: club\ntrack: 0.08\nwidth: 0.085\n")
    answer = CliRunner().invoke(
        main, ["race", "small-1", "--actual", f"{tmp_path}/wide.yaml", "--json"]
    )
    figures = json.loads(answer.stdout)
    assert figures["finished"] and "turn the robot 8" in figures["findings"]["wheels"]


def test_an_actual_robot_is_read_by_its_sensors_names():
    club = load_robot("club")
    assert raced("club", "standard", actual=replace(club, sensors=club.sensors[::-1]))[1].finished
    with pytest.raises(InputError, match="tof has no sensor diagonal_left"):
        ContestRun(MAZE, club, actual=load_robot("tof"))
