import pytest

from micromouse import load_robot
from micromouse.faults import Cause
from micromouse.pipeline.clock_check import ClockCheck

CLUB = load_robot("club")


def fault_after(offsets):
    check = ClockCheck("odom", CLUB)
    for tick, offset in enumerate(offsets):
        if check.is_due(stamp := 100 + tick / 100 + offset):
            check.observe(stamp, 100 + tick / 100)
    return check.fault


@pytest.mark.parametrize(
    ("offset", "words"),
    [(0.15, "0.15 s ahead of"), (-0.15, "0.15 s behind"), (-60, "60.00 s behind")],
)
def test_an_offset_is_named_while_it_lasts(offset, words):
    fault = fault_after([offset] * 100)
    assert fault.cause is Cause.CLOCK_OFFSET and f"odom is stamped {words}" in fault.text
    assert not fault_after([offset] * 100 + [0.0] * 12)


def test_a_delay_or_a_backlog_is_no_offset():
    assert not fault_after([-0.06] * 100)
    assert not fault_after([0.0] * 50 + [-0.3] * 20)
