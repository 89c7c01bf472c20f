"""The course's starter assignment, as an autograder runs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

EXAMPLES = Path(__file__).parents[4] / "examples"


def passes(*options, **settings):
    shutil.copytree(EXAMPLES / "assignment", ".", dirs_exist_ok=True)
    command = [sys.executable, "-m", "pytest", "--junitxml", "report.xml", *options]
    subprocess.run(command, env=os.environ | settings, capture_output=True)
    return [len(case) == 0 for case in ElementTree.parse("report.xml").iter("testcase")]


@pytest.mark.long
def test_the_starter_passes_the_first_test_and_the_example_all():
    assert passes("-k", "small_maze") == [True]
    assert passes("-k", "small_maze", MOUSE="test_mouse.py") == [False]
    assert passes(MOUSE=str(EXAMPLES / "explorer.py")) == [True] * 4
