"""Libraries that are too old. pip would refuse them, but rosdep installs what the system has."""

import re
from importlib import metadata

#: Those of pyproject.toml's that the nodes import.
LEAST_VERSIONS = {
    "numba": "0.59",
    "numpy": "1.26",
    "Pillow": "10.2",
    "pyserial": "3.5",
    "PyYAML": "6.0",
    "scipy": "1.11",
}


def outdated() -> str:
    """A warning that names them, or ""."""
    found = []
    for name, least in LEAST_VERSIONS.items():
        try:
            version = metadata.version(name)
        except metadata.PackageNotFoundError:  # numba is optional, and the others' imports will say
            continue
        if _release(version) < _release(least):
            found.append(f"{name} is {version}, and {least} or later is needed")
    return "; ".join(found)


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]
