"""Files on disk: finding one that another names, and writing one whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path, PureWindowsPath

from micromouse.errors import InputError


def beside(path: Path, name: str) -> Path:
    """The file that `path` calls `name`. The folders in a name may be those of another machine."""
    for candidate in (os.path.expanduser(name), PureWindowsPath(name).name):
        if os.path.isfile(path.parent / candidate):
            return path.parent / candidate
    raise InputError("no such file")


def refuse_existing(*paths: Path) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise InputError(f"{path} exists already: choose another name, or add --force")


def write_atomically(path: Path, content: bytes | str) -> None:
    """After a crash or a full disk, `path` has its old content or all of the new."""
    target = path.resolve()  # a symbolic link stays one
    draft = target.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.is_file():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
