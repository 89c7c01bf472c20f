"""`version-1` is a crash that the first release of `race --record` wrote. Never make it anew."""

from pathlib import Path

import numpy as np
import pytest

from micromouse import load_recording

pytest.importorskip("rosbags")
pytest.importorskip("mcap")
#: The rows of each table, and the sum of its finite numbers, as that release loaded them
TABLES = {
    "odometry": (100, 62.5734),
    "gyro": (100, 48.9318),
    "commands": (100, 58.9189),
    "estimate": (100, 230.4186),
    "covariance": (11, 5.4948),
    "reference": (100, 186.0998),
    "motion": (100, 118.5992),
    "truth": (100, 236.7915),
    "walls": (4, 18.78),
    "beliefs": (88, 6832.0),
    "left": (100, 54.7203),
    "diagonal_left": (100, 61.5238),
    "front_left": (100, 50.3641),
    "front_right": (100, 49.5),
    "diagonal_right": (100, 63.7731),
    "right": (100, 55.9655),
}


def test_a_bag_of_version_1_opens_whole():
    run = load_recording(Path(__file__).parent / "version-1")
    tables = vars(run) | run.ranges
    for name, expected in TABLES.items():
        numbers = np.array(tables[name].tolist())
        found = len(numbers), numbers[np.isfinite(numbers)].sum()
        assert found == pytest.approx(expected, abs=1e-4), name
    assert [event.kind.value for event in run.events] == ["phase", "contact"]
    assert len(run.plans) == 2 and run.setup.title == "club in small-1"
    assert (run.setup.robot.control_rate, run.setup.true_maze.width) == (100, 5)
    assert run.failure.wall == "west wall of cell (0, 1)"
    assert run.failure.estimate_error_m == pytest.approx(0.049151, abs=1e-4)
