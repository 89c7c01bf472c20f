"""What each node's executable calls."""

import os
import sys
from pkgutil import resolve_name

from micromouse.errors import InputError
from micromouse.ros.distro import require_supported_distro
from micromouse.ros.libraries import outdated
from micromouse.ros.signals import on_signals

#: The stack, in the order in which a tick passes through it.
STACK = {
    "mapper": "micromouse.ros.nodes.mapper:MapperNode",
    "planner": "micromouse.ros.nodes.planner:PlannerNode",
    "motion": "micromouse.ros.nodes.motion:MotionNode",
    "race": "micromouse.ros.nodes.race:RaceNode",
}
_GUESTS = {"sim": "micromouse.ros.nodes.sim:SimNode"}


def start(*nodes: str) -> None:
    """Run the nodes, each given as `module:Class`. Until they are ready, a signal ends them."""
    # Nothing moves yet. An exception would not do: imports and numba garble or swallow it.
    on_signals(lambda *_: os._exit(0))
    try:
        require_supported_distro()
    except InputError as error:
        _refuse(str(error))
    if warning := outdated():  # before their imports, which may be the first to fail
        print(f"warning: {warning}", file=sys.stderr)
    from micromouse.ros.process import run

    run(*map(resolve_name, nodes))


def start_stack() -> None:
    """Run the nodes that the command line names, or all four, in this one process."""
    words = [*sys.argv[1:], "--ros-args"]
    names = words[: words.index("--ros-args")] or list(STACK)
    known = _GUESTS | STACK
    if unknown := set(names) - set(known):
        _refuse(f"the stack has no node {min(unknown)!r}: choose from {', '.join(known)}")
    start(*(node for name, node in known.items() if name in names))


def _refuse(reason: str) -> None:
    print(f"error: {reason}", file=sys.stderr)
    sys.exit(2)
