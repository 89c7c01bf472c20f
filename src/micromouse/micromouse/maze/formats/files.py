"""Finding a file that another names."""

import os
from pathlib import Path, PureWindowsPath

from micromouse.errors import InputError


def beside(path: Path, name: str) -> Path:
    """The file that `path` calls `name`. The folders in a name may be those of another machine."""
    for candidate in (os.path.expanduser(name), PureWindowsPath(name).name):
        if os.path.isfile(path.parent / candidate):
            return path.parent / candidate
    raise InputError("no such file")
