import subprocess
import sys

import pytest

from micromouse.jit import numba

# In a process of its own, since other tests have loaded every kernel into this one.
SCRIPT = """
import sys
from micromouse import load_robot, warm_up
from micromouse.maze.generator import generate
from micromouse.planning.catalogue import EXPLORERS
from micromouse.exploration.navigator import Navigator
from micromouse.sim.contest_run import ContestRun

def loaded(package="micromouse."):
    modules = [module for name, module in sys.modules.items() if name.startswith("micromouse.")]
    kernels = {id(f): f for m in modules for f in vars(m).values() if hasattr(f, "twin")}
    ours = [f for f in kernels.values() if f.__module__.startswith(package)]
    return {(f.__name__, str(types)) for f in ours for types in f.func.signatures}

robot, requests = load_robot("racer"), []
warm_up.mapping(robot)
mapping = loaded("micromouse.mapping")
Navigator(robot).warm_up()
for explorer in EXPLORERS:
    contest = ContestRun(generate(6, 6, 39), robot, explorer=explorer, runs=2)
    plan = contest.stack.navigator.plan

    def watched(request):
        before, leg = loaded(), plan(request)
        assert not loaded() - before, loaded() - before
        requests.append(request)
        return leg

    contest.stack.navigator.plan = watched
    contest.run()
assert len(requests) > 100
assert loaded("micromouse.mapping") == mapping
"""


@pytest.mark.long
@pytest.mark.skipif(numba is None, reason="nothing compiles without numba")
def test_a_warm_navigator_and_mapper_compile_nothing_during_a_race():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
