"""Where every test is meant to run, one that is skipped fails.

MICROMOUSE_MAY_SKIP switches that on. It lists, between commas, words of the reasons that are still
allowed, and may be empty.
"""

import os

import pytest


def _fail_if_skipped(report):
    allowed = os.environ.get("MICROMOUSE_MAY_SKIP")
    if allowed is None or not report.skipped or hasattr(report, "wasxfail"):
        return
    reason = report.longrepr[2]
    if not any(words.strip() in reason for words in allowed.split(",") if words.strip()):
        report.outcome = "failed"
        report.longrepr = f"{reason}, which MICROMOUSE_MAY_SKIP does not allow"


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    _fail_if_skipped((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    _fail_if_skipped((yield).get_result())
