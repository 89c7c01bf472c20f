"""Users' own code in the nodes."""

import re
import shutil
from pathlib import Path

import pytest
from micromouse_msgs.msg import RaceStatus
from micromouse_msgs.srv import Plan

from micromouse.plugins.registry import PARTS
from micromouse.ros.node import LATCHED
from micromouse_testing import ros_scenarios as scenarios
from micromouse_testing.ros_rig import SHORT, Rig

TOP = Path(__file__).parents[4]
EXAMPLES = {point.kind: str(TOP / "examples" / f"{point.kind}.py") for point in PARTS}
needs_launch = pytest.mark.skipif(not shutil.which("ros2"), reason="needs launch and ros2cli")


@pytest.mark.slow
def test_a_race_with_every_plugin(ros):
    rig = Rig(ros, SHORT, **EXAMPLES)
    status = rig.status(rig.race())
    assert status.finished and not rig.simulator.contacts, status.message


@pytest.mark.slow
def test_a_broken_file_stops_the_robot_and_its_mended_self_is_raced(ros, tmp_path):
    file, sound = tmp_path / "mine.py", Path(EXAMPLES["explorer"]).read_text()
    file.write_text(sound.replace("x, y = maze.start", "x, y = maze.start[: 2 - cell[0] // 2]"))
    rig = Rig(ros, SHORT, explorer=str(file))
    assert "raised ValueError" in rig.status(rig.race()).message
    rig.until_at_rest()
    file.write_text(sound)
    status = rig.status(rig.race(explorer=str(file), runs=0))
    assert status.finished and not rig.simulator.contacts, status.message


@pytest.mark.slow
def test_each_race_has_a_new_controller_and_a_nan_stops_the_robot(ros, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "class Tiring:\n    ticks = 0\n    def command(self, reference, pose):\n"
        "        self.ticks += reference.v > 0  # it gets through the opening spin\n"
        "        return reference.v, reference.w if self.ticks < 40 else float('nan')\n"
    )
    rig = Rig(ros, controller=str(file))
    for _ in range(2):
        before = rig.simulator.pose[0]
        assert "the controller returned a NaN" in rig.status(rig.race()).message
        rig.until_at_rest()
        assert rig.simulator.pose[0] > before + 0.01 and not rig.simulator.contacts


def test_a_request_cannot_have_any_code_run(ros, tmp_path):
    mark, script = tmp_path / "mark", tmp_path / "script.py"
    script.write_text(f"open({str(mark)!r}, 'w')\ndef next_cells(*question): return []")
    rig = Rig(ros, SHORT, spin=False)
    for explorer in f"mms:touch {mark}", str(script), "os:getpid":
        assert "a request cannot name" in rig.status(rig.race(explorer=explorer)).message
    answer = ros.call(Plan, "planner/plan", planner=str(script), use_start=True)
    assert answer.outcome == answer.UNKNOWN_PLANNER and not mark.exists()


@needs_launch
def test_the_tutorials_explorer_races_through_the_launch_file(ros, tmp_path, monkeypatch):
    page = (TOP / "docs" / "tutorial.md").read_text(encoding="utf-8")
    (tmp_path / "mine.py").write_text(re.search(r"# mine\.py\n.*?(?=```)", page, re.DOTALL)[0])
    monkeypatch.chdir(tmp_path)
    command = re.search(r"ros2 launch .*", page)[0].split()
    maze = f"maze:={scenarios.write_maze(tmp_path)}"  # which is quicker
    process = ros.run("launch", [*command, maze, "real_time_factor:=0"])
    statuses = ros.listen(RaceStatus, "race/status", LATCHED)
    ros.wait_until(lambda: statuses and not statuses[-1].running, "the contest to end")
    assert statuses[-1].finished, process.log


@needs_launch
def test_a_node_can_be_left_out(ros):
    command = ["ros2", "launch", "-n", "micromouse", "stack.launch.py", "without:=motion,planner"]
    process = ros.run("launch", command)
    ros.wait_until(lambda: "[race]: ready" in process.log, "the stack")
    assert re.findall(r"\[(\w+)\]: ready", process.log) == ["mapper", "race"]
