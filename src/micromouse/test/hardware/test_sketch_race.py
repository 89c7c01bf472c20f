"""Whole contests over the sketch's link, and `micromouse race --port`."""

import json
import math
import signal
from dataclasses import replace

import pytest
from click.testing import CliRunner

import micromouse
from micromouse import load_maze, load_robot
from micromouse.cli import race_robot
from micromouse.cli.main import main
from micromouse.hardware.emulator import model_of
from micromouse.maze.formats import draw_maze, parse_maze
from micromouse.maze.geometry import cell_at
from micromouse_testing import avr_board
from micromouse_testing.linked_race import GAPS, LinkedRace
from micromouse_testing.serial_bench import Cable

UKMARSBOT, TOF, MAZE = load_robot("ukmarsbot"), load_robot("tof"), load_maze("small-1")
TINY = parse_maze("o---o---o\n|     G |\no   o   o\n| S |   |\no---o---o\n")
KNOWN = replace(MAZE.unexplored(), lattice=MAZE.lattice)


@pytest.mark.long
@pytest.mark.skipif(not avr_board.AVAILABLE, reason=f"needs {avr_board.PACKAGES}")
def test_the_sketch_itself_finishes_a_contest_with_gaps_and_damage():
    race = LinkedRace(MAZE, UKMARSBOT, kind=avr_board.AvrBoard)
    race.damage = 0.01
    outcome = race.race(gap_every=3)
    assert (outcome.finished, outcome.contacts) == (True, 0), outcome.message


@pytest.mark.long
@pytest.mark.parametrize("robot", [UKMARSBOT, TOF], ids=["ukmarsbot", "tof"])
def test_a_contest_survives_gaps_and_damage(robot):
    race = LinkedRace(MAZE, robot)
    race.damage = 0.01
    outcome = race.race(gap_every=1.5)
    assert (outcome.finished, outcome.contacts) == (True, 0), outcome.message
    assert race.run.driver.protocol.bad_replies > 10 and race.run.longest_gap > 0.15


@pytest.mark.long
@pytest.mark.parametrize("kind", GAPS)
def test_a_speed_run_goes_on_after_a_stop_in_a_long_gap(kind):
    race = LinkedRace(MAZE, TOF, known=KNOWN)
    while not (race.on_speed_run and abs(race.simulator.truth[3] * race.simulator.truth[4]) > 1):
        assert race.tick()
    race.gap(1.5, kind)
    outcome = race.race()
    assert outcome.finished and len(race.stack.speed_runs) == 1, outcome.message


def test_a_planner_may_take_its_time():
    race = LinkedRace(TINY, TOF)
    plan = race.stack.navigator.plan

    def slow(request):
        race.bench.sleep(0.05 if race.stack.follower.busy else 1.0)
        return plan(request)

    race.stack.navigator.plan = slow
    outcome = race.race()
    assert outcome.finished, outcome.message


@pytest.fixture
def rehearse(monkeypatch, tmp_path):
    """Runs the command on a board in simulated time, which calls `meanwhile` at each step."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.txt").write_text(draw_maze(TINY))

    def run(name, *words, meanwhile=lambda board: None, real=None):
        board = model_of(TINY, real or load_robot(name))
        turn = board.turn

        def watched_turn(left, right):
            turn(left, right)
            meanwhile(board)
            assert board.time < 200

        board.turn = watched_turn
        monkeypatch.setattr(race_robot, "port_for", lambda robot, port: Cable(board))
        command = ["race", "tiny.txt", "--robot", name, "--port", "cable", *words]
        result = CliRunner().invoke(main, command, catch_exceptions=False)
        board.advance(board.time + 0.5)
        assert (board.simulator.contacts, board.simulator.truth[3]) == (
            0,
            pytest.approx(0, abs=1e-6),
        )
        return result, board

    return run


@pytest.mark.long
@pytest.mark.parametrize("name", ["tof", "lab"])
def test_the_command_races_and_records(rehearse, name):
    result, board = rehearse(name, "--json", "--record", "bag", "--save-map", "map.yaml")
    figures = json.loads(result.stdout.splitlines()[-1])
    assert (result.exit_code, figures["finished"]) == (0, True)
    assert cell_at(*board.simulator.pose[:2], 0.18) in TINY.goals
    recording = micromouse.load_recording("bag")
    assert recording.setup.robot == load_robot(name) and recording.setup.true_maze is None
    assert math.dist(recording.estimate[-1].tolist()[1:3], board.simulator.pose[:2]) < 0.015
    assert load_maze("map.yaml").width == 2


@pytest.mark.long
def test_ctrl_c_brakes_along_the_path_and_keeps_the_recording(rehearse):
    pressed, handler = [], signal.getsignal(signal.SIGINT)

    def press(board):
        if board.simulator.truth[3] > 0.4 and not pressed:
            pressed.append(board.time)
            signal.raise_signal(signal.SIGINT)

    result, board = rehearse("ukmarsbot", "--record", "bag", meanwhile=press)
    assert result.exit_code == 1 and "Failed: stopped" in result.output
    assert board.time < pressed[0] + 1.5
    assert len(micromouse.load_recording("bag").estimate) > 100
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.long
def test_with_a_hand_start_it_waits_for_the_hand(rehearse):
    set_off = []

    def show_hand(board):
        if 6 < board.time < 6.5:
            board.simulator.ranges[1:3] = 0.04
        if any(board.powers) and not set_off:
            set_off.append(board.time)

    result, _ = rehearse("ukmarsbot", "--hand-start", meanwhile=show_hand)
    assert result.exit_code == 0 and 7.5 < set_off[0] < 8.5


@pytest.mark.long
def test_a_board_that_restarts_or_lacks_a_chip_is_named(rehearse):
    result, _ = rehearse("tof", real=replace(TOF, gyro=False))
    assert result.exit_code == 2 and "the MPU6050 does not answer" in result.output

    def brown_out(board):
        if board.simulator.truth[3] > 0.2 and board.awake_at < 2:
            board.reset()

    result, _ = rehearse("tof", meanwhile=brown_out)
    assert result.exit_code == 1 and "restarted under way" in result.output


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--port x", "needs the --robot"),
        ("--port x --robot tof --seed 1", "--seed is for the simulator"),
        ("--port x --robot tof --plot race.png", "--plot race.html"),
        ("--port x --robot club", "club gives no pin"),
        ("--port udp://127.0.0.1 --robot lab", "has no Wi-Fi"),
        ("--hand-start", "give its --port"),
    ],
)
def test_options_that_do_not_go_together_are_refused(words, said):
    result = CliRunner().invoke(main, ["race", *words.split()])
    assert result.exit_code == 2 and said in result.output
