"""What a process of its own costs each kind of plug-in in a sweep, and how the ranking behaves.

Times are the CPU time of all processes.
"""

import time
import tracemalloc
from pathlib import Path

import numpy as np
import psutil

from micromouse import bench
from micromouse.plugins.registry import PLUGIN_POINTS
from micromouse.sweeps.ranking import points_of, standings

EXAMPLES = Path(__file__).parents[1] / "examples"
MAZES = [f"classic-{number}" for number in range(1, 6)]


def cpu_time():
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    return sum(sum(process.cpu_times()[:4]) for process in family)


def cost(**plugin):
    """Seconds for a race, once all is loaded, and the simulated seconds of one."""
    bench("small-1", seeds=2, jobs=1, **plugin)
    began = cpu_time()
    rows = bench(MAZES, jobs=1, **plugin)
    return (cpu_time() - began) / len(rows), np.mean([row["simulated_s"] for row in rows])


def processes():
    for point in PLUGIN_POINTS:
        name = str(EXAMPLES / f"{point.kind}.py")
        (here, simulated), (apart, _) = (cost(**{point.kind: c}) for c in (point.find(name), name))
        print(
            f"{point.kind:11} {here:5.2f} s a race as an object, {apart:5.2f} s by name: "
            f"{apart / here - 1:+5.0%}, or {1e4 * (apart - here) / simulated:4.0f} us a tick"
        )


def ranking(contests=1000):
    random, parted = np.random.default_rng(0), 0
    for _ in range(contests):
        places = standings(points_of(random.lognormal(0, 0.1, (30, 12, 1))))
        parted += any(each.places[0] > 1 for each in places)
    print(f"30 equals on 12 mazes: someone is surely not first in {parted} of {contests} contests")
    points, began = random.uniform(0, 100, (1000, 12)), time.process_time()
    standings(points)
    seconds = time.process_time() - began
    tracemalloc.start()
    standings(points)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    print(f"1,000 entrants on 12 mazes: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    processes()
    ranking()
