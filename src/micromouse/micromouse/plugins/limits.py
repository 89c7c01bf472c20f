"""How much time and memory a user's code may take."""

import os
from collections.abc import Mapping

from micromouse.errors import InputError

SLOW = 20.0  #: s allowed for loading a file, making an object, or planning a speed run
_MEMORY = 2.0  # GB
_TIME_NAME, _MEMORY_NAME = "MICROMOUSE_CALL_LIMIT", "MICROMOUSE_MEMORY_LIMIT"


def time_limit(default: float, environment: Mapping[str, str] = os.environ) -> float:
    """Seconds for one call."""
    return _setting(environment, _TIME_NAME, "seconds", default)


def memory_limit(environment: Mapping[str, str] = os.environ) -> float:
    """Gigabytes for a plug-in's process, with all those that it starts."""
    return _setting(environment, _MEMORY_NAME, "gigabytes", _MEMORY)


def settings() -> dict[str, str]:
    """The variables that set the limits, checked, for a race that may run on another machine."""
    time_limit(SLOW), memory_limit()
    return {name: os.environ.get(name, "") for name in (_TIME_NAME, _MEMORY_NAME)}


def _setting(environment: Mapping[str, str], name: str, unit: str, default: float) -> float:
    text = environment.get(name, "")
    try:
        if (limit := float(text or default)) > 0:
            return limit
    except ValueError:
        pass
    raise InputError(f"{name} must be a number of {unit}, not {text!r}")
