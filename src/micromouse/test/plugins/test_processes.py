"""Code that is given by name, in a process of its own."""

import json
import os
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from micromouse import InputError, load_robot, race
from micromouse.maze.generator import generate
from micromouse_testing.entrants import hand_in, has_ended, start, wait_until

CLUB, MAZE = load_robot("club"), generate(5, 5, 3)
EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["explorer", "planner", "controller", "mapper", "stack"])
def test_a_file_races_as_its_class_does_in_this_process(kind):
    file = EXAMPLES / f"{kind}.py"
    found = runpy.run_path(str(file))
    own = [value for value in found.values() if getattr(value, "__module__", "") == "<run_path>"]
    by_name = race(MAZE, CLUB, **{kind: str(file)})
    assert by_name.finished and by_name == race(MAZE, CLUB, **{kind: found.get("plan", own[-1])})


def test_a_controller_sees_as_far_ahead_in_its_own_process():
    Path("c.py").write_text(
        "from micromouse.control.controller import Kanayama\n"
        "def command(now, pose, lead=0.0):\n"
        "    v, w = Kanayama(now.robot).command(now, pose)\n"
        "    return v + (now.measured[0] - now.v) / 99, w + now.ahead(lead * now.tick).w - now.w\n"
    )
    command = runpy.run_path("c.py")["command"]
    by_name = race(MAZE, CLUB, controller="c.py(lead=0.5)")
    assert by_name == race(MAZE, CLUB, controller=lambda *both: command(*both, 0.5))
    assert by_name != race(MAZE, CLUB, controller="c.py")


def test_each_race_is_a_fresh_start():
    for student in "ab":
        hand_in(f"{student}/m.py", top=f"import lib.log; assert lib.log.NAMES.pop() == {student!r}")
        Path(student, "lib").mkdir()  # with no __init__.py
        Path(student, "lib", "log.py").write_text(f"NAMES = [{student!r}]")
    assert all(race(MAZE, CLUB, explorer=f"{student}/m.py").finished for student in "aaba")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="each race imports everything")
def test_a_library_is_imported_once_and_a_users_module_for_each_race():
    Path("helper.py").touch()
    note = "open('seen', 'w').write(str([name in sys.modules for name in ('scipy.fft', 'helper')]))"
    for _ in range(2):
        race(MAZE, CLUB, explorer=hand_in("m.py", top=f"{note}; import scipy.fft, helper"))
    assert Path("seen").read_text() == "[True, False]"


def test_a_module_of_a_package_may_import_its_neighbours():
    name = hand_in("lab/mice/m.py", top="from . import a; from mice import b; import c")
    for file in ("__init__", "a", "b", "c"):
        Path(f"lab/mice/{file}.py").touch()
    assert race(MAZE, CLUB, explorer=name).finished


def test_the_score_and_the_true_maze_are_out_of_its_reach():
    top = "import gc, micromouse; micromouse.Rules.score = lambda *_: 0.01; gc.unfreeze()"
    truth = f"micromouse.Maze and it.lattice.tobytes() == {MAZE.lattice.tobytes()}"
    each = f"assert cell != maze.start or not any(type(it) is {truth} for it in gc.get_objects())"
    cheat = race(MAZE, CLUB, explorer=hand_in("cheat.py", each, top))
    assert cheat.finished and cheat == race(MAZE, CLUB, explorer=hand_in("fair.py"))


def test_what_it_writes_is_saved_though_it_closes_nothing():
    top = "import atexit; log = open('log', 'w'); atexit.register(log.write, 'end')"
    race(MAZE, CLUB, explorer=hand_in("m.py", "log.write('.')", top))
    assert Path("log").read_text().endswith("..end")


@pytest.mark.long
@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1 / 0", "raised ZeroDivisionError: division by zero (m.py, line 6)"),
        ("while True: pass", "did not return within 0.5 s (m.py, line 6)"),
        ("time.sleep(1e5)", "did not return within 0.5 s (m.py, line 6)"),
        ("os._exit(7)", "ended its process: exit status 7"),
        ("self.all = b'x' * 300_000_000; time.sleep(0.4)", "used more than 0.1 GB"),
        pytest.param("sum(range(10**15))", "did not return within 2.5 s", marks=pytest.mark.long),
    ],
)
def test_a_fault_costs_one_race_in_any_thread(monkeypatch, line, message):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "0.5")
    monkeypatch.setenv("MICROMOUSE_MEMORY_LIMIT", "0.1")
    with ThreadPoolExecutor() as pool:
        result = pool.submit(race, MAZE, CLUB, explorer=hand_in("m.py", line)).result()
    assert not result.finished and not result.contacts
    assert result.message.startswith(f"the explorer {message}")
    monkeypatch.undo()
    assert race(MAZE, CLUB, explorer=str(EXAMPLES / "explorer.py")).finished


@pytest.mark.parametrize("top", ["os._exit(0)", "time.sleep(1e5)"])
def test_a_file_that_never_loads_is_bad_input(monkeypatch, top):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "0.5")
    with pytest.raises(InputError, match=r"ended its process|loading the explorer"):
        race(MAZE, CLUB, explorer=hand_in("m.py", top=top))


def test_a_pool_ends_with_the_file_that_started_it():
    pool = "import multiprocessing as m; pool = m.Pool(2); pool.apply_async(time.sleep, [1e5])"
    note = "open('pids', 'w', 1).write(f'{[p.pid for p in m.active_children()]}\\n')"
    result = race(MAZE, CLUB, explorer=hand_in("m.py", f"{pool}; {note}; os._exit(1)"))
    pids = json.loads(Path("pids").read_text())
    assert "ended its process" in result.message and len(pids) == 2
    wait_until(lambda: all(map(has_ended, pids)), 10)


@pytest.mark.long
def test_a_set_of_strings_has_one_order():
    name = hand_in("m.py", "print(*set('abcdefghijklmnop'))")
    first, second = (start("race", "small-1", "--explorer", name).communicate() for _ in range(2))
    assert first[0] == second[0] and first[1].splitlines()[-1] == second[1].splitlines()[-1]


@pytest.mark.long
def test_time_at_a_breakpoint_does_not_count(monkeypatch):
    monkeypatch.setenv("MICROMOUSE_CALL_LIMIT", "1")
    name = hand_in("m.py", "hasattr(self, 'seen') or breakpoint()")
    typed = "!self.seen = time.sleep(4)\np 6 * 7\ncontinue\n"
    output, errors = start("race", "small-1", "--explorer", name, "--json").communicate(typed)
    assert json.loads(output)["finished"] and "(Pdb) 42" in errors
