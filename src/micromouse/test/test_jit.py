"""Compiling changes only speed, and is done anew if the cache is damaged or out of date."""

import json
import os
import runpy
import subprocess
import sys

import numpy as np
import pytest

from micromouse import jit, warm_up


@pytest.mark.parametrize(
    "statement",
    [
        "from micromouse.room.middle import DEPTH",
        "from micromouse.room import middle",
        "from micromouse.room import (\n    other,\n    middle as m,\n)",
        "import micromouse.room.middle",
        "from .room import middle",
    ],
)
def test_every_form_of_import_is_followed(tmp_path, monkeypatch, statement):
    def digest(depth):
        package = tmp_path / str(depth) / "micromouse"
        (package / "room").mkdir(parents=True)
        (package / "top.py").write_text(statement)
        (package / "room/middle.py").write_text("from ..deep import DEPTH")
        (package / "deep.py").write_text(f"import micromouse.top\nDEPTH = {int(depth)}")
        monkeypatch.setattr(jit, "_PACKAGE", package)
        return jit._digest(package / "top.py")

    assert digest(1) == digest(1.0) != digest(2)


@pytest.mark.parametrize("cores", range(1, 9))
def test_each_part_is_compiled_by_one_helper(monkeypatch, cores):
    done = []
    monkeypatch.setattr(warm_up, "PARTS", [lambda _, n=n: done.append(n) for n in range(7)])
    for helper in range(cores):
        warm_up.compile_share(helper, cores)
    assert sorted(done) == list(range(7))


def test_every_part_runs():
    """A helper's errors go unseen, and would only make the first race slow to start."""
    warm_up.compile_share(0, 1)
    with warm_up.on_all_cores():
        assert len(jit.before_compiling) == 1
    assert not jit.before_compiling


@pytest.mark.long
@pytest.mark.skipif(jit.numba is None, reason="there is nothing to compare without numba")
def test_a_race_is_the_same_uncompiled(tmp_path):
    """But for rounding, which can change the step at which a line's optimiser stops."""

    def race(uncompiled):
        trace = tmp_path / f"{uncompiled}.csv"
        command = [
            sys.executable,
            "-m",
            "micromouse",
            "race",
            "small-1",
            "--json",
            "--trace",
            trace,
        ]
        environment = os.environ | {"NUMBA_DISABLE_JIT": uncompiled}
        output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
        return json.loads(output), np.loadtxt(trace, delimiter=",", skiprows=1)

    (result, path), (plain_result, plain_path) = race("0"), race("1")
    assert result["finished"] and plain_result["finished"]
    assert plain_result["search_moves"] == result["search_moves"]
    searching = np.searchsorted(path[:, 0], result["search_s"])
    np.testing.assert_allclose(plain_path[:searching], path[:searching], rtol=0, atol=1e-4)
    assert plain_result["best_run_s"] == pytest.approx(result["best_run_s"], rel=0.005)


KERNELS = """
from micromouse.jit import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def answer(x):
    return double(x) + 2
"""


def zeros_in_the_middle(data):
    third = len(data) // 3
    return data[:third] + bytes(third) + data[2 * third :]


@pytest.mark.skipif(jit.numba is None, reason="nothing compiles without numba")
@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:99], zeros_in_the_middle])
def test_a_damaged_cache_is_compiled_again_once(tmp_path, monkeypatch, suffix, damage):
    def compiles():
        answer = runpy.run_path(str(tmp_path / "mine.py"), run_name=__name__)["answer"]
        assert answer(20) == 42
        return not answer.func.stats.cache_hits

    monkeypatch.setattr(jit.numba.config, "CACHE_DIR", str(tmp_path))
    (tmp_path / "mine.py").write_text(KERNELS)
    assert compiles()
    (file,) = tmp_path.rglob(f"*.{suffix}")  # a kernel that only others call has none
    file.write_bytes(damage(file.read_bytes()))
    assert compiles()
    assert not compiles()
