"""What the stack's nodes cost in a whole contest of sim.launch.py. Source the workspace first.

python3 benchmarks/ros_load.py robot:=racer                    # share of a core, and memory
python3 benchmarks/ros_load.py real_time_factor:=0             # times real time
python3 benchmarks/ros_load.py use_composition:=false
"""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil

STACK = {"stack", "mapper", "planner", "motion", "race"}


def programs(launch):
    """The package's processes, by the names of their executables."""
    children = psutil.Process(launch.pid).children()
    return {
        Path(child.cmdline()[1]).name: child for child in children if "python" in child.cmdline()[0]
    }


def cpu_times(processes):
    return {name: sum(process.cpu_times()[:2]) for name, process in processes.items()}


def main(arguments):
    launched = time.monotonic()
    command = ["ros2", "launch", "-n", "micromouse", "sim.launch.py", *arguments]
    launch = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    try:
        lines = iter(launch.stdout)
        next(line for line in lines if ", search: " in line)
        processes, began = programs(launch), time.monotonic()
        before = cpu_times(processes)
        for line in lines:
            if phase := re.search(r": ([\d.]+) s, ", line):
                simulated, wall = float(phase[1]), time.monotonic() - began
                used = {name: t - before[name] for name, t in cpu_times(processes).items()}
            if "; search " in line or "failed" in line:
                break
        memory = sum(p.memory_info().rss for name, p in processes.items() if name in STACK)
    finally:
        launch.send_signal(signal.SIGINT)
        launch.communicate()
    print(line.rpartition("]: ")[2].strip())
    print(f"racing {began - launched:.1f} s after the launch")
    print(f"until the last phase: {simulated:.1f} s simulated, {simulated / wall:.1f} x real time")
    print("share of a core:", ", ".join(f"{name} {t / simulated:.1%}" for name, t in used.items()))
    share = sum(t for name, t in used.items() if name in STACK) / simulated
    print(f"the stack: {share:.1%} of a core, {memory / 1e6:.0f} MB resident")


if __name__ == "__main__":
    main(sys.argv[1:])
