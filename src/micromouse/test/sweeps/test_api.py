"""`micromouse.bench`, and sweeps over designs."""

import json
import runpy
from dataclasses import replace
from pathlib import Path

import pytest

import micromouse
from micromouse import InputError, load_maze, load_robot, race
from micromouse_testing.entrants import bench, hand_in, rows

EXAMPLES = Path(__file__).parents[4] / "examples"


def test_its_rows_are_those_of_the_command_and_each_resumes_the_other():
    first = micromouse.bench("small-1", explorer=["flood", "tarry"], jobs=1, out="r.csv")
    assert [{name: str(value) for name, value in row.items()} for row in first] == rows()
    assert bench("--explorer", "tarry").exit_code == 0 and len(rows()) == 2
    assert micromouse.bench("small-1", explorer=["flood", "tarry"], out="r.csv") == first


def test_it_takes_objects():
    maze, club = load_maze("small-1"), load_robot("club")
    mouse, robots = runpy.run_path(hand_in("m.py"))["Mouse"], [club, replace(club, speed=0.5)]
    quick, slow = micromouse.bench({"mine": maze}, robots, explorer=mouse)
    assert (quick["maze"], quick["explorer"], slow["robot"]) == ("mine", "Mouse", "club 2")
    assert slow["score_s"] > quick["score_s"] == race(maze, club, explorer="m.py").score_s


@pytest.mark.parametrize(
    "options", [{"seeds": 0}, {"explorer": "absent"}, {"robot": []}, {"explorer": []}, {"robot": 3}]
)
def test_bad_input(options):
    with pytest.raises(InputError):
        micromouse.bench("small-1", **options)


def test_a_folder_of_robots_is_one_table():
    Path("designs").mkdir()
    for speed in (0.5, 1.0):
        Path(f"designs/{speed}.yaml").write_text(f"based_on: club\nspeed: {speed}")
    done = bench("--robot", "designs")
    slow, quick = rows()
    assert float(slow["score_s"]) > float(quick["score_s"]) and done.stdout.count("finished") == 1


def test_each_set_of_arguments_is_an_entrant():
    Path("c.py").write_text(
        "from micromouse.control.controller import Kanayama\n"
        "def command(now, pose, share):\n"
        "    v, w = Kanayama(now.robot).command(now, pose)\n"
        "    return v, now.w + share * (w - now.w)\n"
    )
    done = bench("--controller", "c.py(share=1)", "--controller", "c.py(share=0.3)", "--json")
    errors = {r["controller"]: r["tracking_error_m"] for r in json.loads(done.stdout)["summary"]}
    assert errors["c.py(share=0.3)"] > errors["c.py(share=1)"] > 0


def test_a_whole_stack_is_ranked_beside_the_bundled_one():
    done = bench("--stack", str(EXAMPLES / "stack.py"), "--stack", "bundled", "--json")
    best, own = json.loads(done.stdout)["summary"]
    assert (best["stack"], own["finished"], own["tracking_error_m"]) == ("bundled", 1, None)
    assert 0 < own["points"] < 100 and 0 < own["pose_error_m"] < 0.01


def test_an_entrants_own_cpu_time_is_counted():
    burn = "began = time.process_time()\nwhile time.process_time() < began + 0.4: pass"
    assert micromouse.bench("small-1", explorer=hand_in("m.py", top=burn))[0]["cpu_s"] > 0.4
