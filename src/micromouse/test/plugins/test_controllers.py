"""Users' controllers, sound and broken."""

import math
import signal

import pytest

from micromouse import load_robot, race
from micromouse.control.controller import Kanayama
from micromouse.faults import Failure
from micromouse.maze.generator import generate
from micromouse.plugins.guard import Guard
from micromouse.sim.contest_run import ContestRun

CLUB, MAZE = load_robot("club"), generate(6, 6, 3)


def test_the_bundled_law_drives_the_same_as_a_users():
    assert race(MAZE, CLUB, controller=Kanayama(CLUB)) == race(MAZE, CLUB)


def spin():
    while True:
        pass


@pytest.mark.long
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "the controller raised ZeroDivisionError"),
        (lambda: (1.0, math.nan), "the controller returned a NaN"),
        (lambda: 1.0, "the controller returned 1.0, and not (v, w)"),
        (lambda: ("1", "2"), "and not (v, w)"),
        (spin, "the controller did not return within 1 s"),
    ],
)
def test_a_fault_at_speed_is_named_and_the_robot_brakes_clear_of_the_walls(fault, message):
    class Failing(Kanayama):
        def command(self, reference, pose):
            return fault() if reference.v > 0.9 else super().command(reference, pose)

    contest = ContestRun(MAZE, CLUB, controller=Failing(CLUB))
    result = contest.run()
    assert message in result.message and not result.finished and not result.contacts
    assert abs(contest.simulator.truth[3]) < 0.05


def test_one_that_never_moves_the_robot_fails_soon():
    result = race(MAZE, CLUB, controller=lambda reference, pose: (0, 0))
    assert not result.finished and not result.contacts and result.simulated_s < 30
    assert "your controller" in result.message


def test_a_hang_is_interrupted_in_a_background_job_which_still_ignores_ctrl_c():
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        guard = Guard("the controller", limit=0.1)
        with pytest.raises(Failure, match="did not return"):
            guard.call(spin)
        assert guard.call(signal.raise_signal, signal.SIGINT) is None
    finally:
        signal.signal(signal.SIGINT, before)
