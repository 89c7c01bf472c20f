"""Users' code in a sweep: a folder of it as a list of names, and each name's files."""

import glob
import hashlib
import os
import tempfile
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from micromouse.errors import InputError
from micromouse.plugins.files import import_from, sources
from micromouse.plugins.program import command_words
from micromouse.plugins.registry import MMS, PLANNER, PluginPoint
from micromouse.resources import user_path

_LARGEST_SENT = 20_000_000  # bytes in one file


@dataclass(frozen=True)
class Code:
    """One choice for a plug-in point, as it was when the sweep began."""

    name: str
    digest: str = ""  #: of its files; none for a built-in one
    folder: Path = Path()
    attribute: str = ""
    #: By their paths in the folder, with the main file first. Empty for a module or a command.
    files: tuple[tuple[str, bytes], ...] = field(default=(), compare=False, repr=False)

    def local_name(self) -> str:
        """Its name on this machine: that of a copy, if the files are elsewhere or have changed."""
        if not self.files:
            return self.name
        paths = ((self.folder / name, content) for name, content in self.files)
        is_here = all(path.is_file() and path.read_bytes() == content for path, content in paths)
        folder = self.folder if is_here else Path(_unpacked(self).name)
        return f"{folder / self.files[0][0]}:{self.attribute}".removesuffix(":")


def expand(point: PluginPoint, typed: str) -> list[str]:
    """A folder or a pattern stands for the Python files in it, less the helpers that they use."""
    pattern, colon, attribute = typed.rpartition(":") if ".py:" in typed else (typed, "", "")
    if point.is_built_in(typed) or point.is_command(typed) or user_path(pattern).is_file():
        return [typed]
    if user_path(pattern).is_dir() and typed not in point.installed():
        folder = user_path(pattern)
        paths = (path.relative_to(folder) for path in folder.rglob("*.py"))
        files = [folder / p for p in paths if not any(part[0] in "._" for part in p.parts)]
    elif any(sign in pattern for sign in "*?["):
        files = [Path(name) for name in glob.glob(str(user_path(pattern))) if name.endswith(".py")]
    else:
        return [typed]
    helpers = {helper for file in files for helper in sources(file.resolve())[1:]}
    mark = b"def plan" if point is PLANNER else point.methods[0].encode()
    files = [file for file in files if file.resolve() not in helpers or mark in file.read_bytes()]
    if not files:
        raise InputError(f"{typed} holds no Python files")
    return [f"{file}{colon}{attribute}" for file in sorted(files)]


def snapshot(point: PluginPoint, name: str) -> Code:
    """Reads the files, and runs none of them."""
    if point.is_built_in(name):
        return Code(name)
    if point.is_command(name):
        return Code(name, _digest(_files_of_command(name.removeprefix(MMS))))
    source = point.locate(name)
    if source.file is None:
        return Code(name, _digest(_files_of_module(source.module)))
    main, *others = paths = sources(source.file.resolve())
    sent = [main, *(path for path in others if path.stat().st_size <= _LARGEST_SENT)]
    files = tuple((str(path.relative_to(main.parent)), path.read_bytes()) for path in sent)
    return Code(name, _digest(paths), main.parent, source.attribute, files)


def _files_of_module(module: str) -> list[Path]:
    import_from(Path.cwd())
    top, *below = module.split(".")
    if (spec := find_spec(top)) is None:
        raise InputError(f"there is no module {top}")
    if spec.submodule_search_locations is None:
        return sources(Path(spec.origin)) if spec.has_location and spec.origin else []
    package = Path(next(iter(spec.submodule_search_locations)))
    place = package.joinpath(*below)
    files = filter(Path.is_file, (place.with_suffix(".py"), place / "__init__.py"))
    found = (path for file in files for path in sources(file))
    return [path for path in found if path.is_relative_to(package)]


def _files_of_command(command: str) -> list[Path]:
    """What its words name: `./mouse`, `Main.py` and its imports, or `Main` for `Main.class`."""
    found = []
    for word in command_words(command):
        for name in [word, *sorted(glob.glob(glob.escape(word) + "/*.class")), f"{word}.class"]:
            if os.path.isfile(name):
                found += sources(Path(name).resolve())
    return found


def _digest(paths: list[Path]) -> str:
    digests = (hashlib.sha256(path.read_bytes()).digest() for path in paths)
    return hashlib.sha256(b"".join(digests)).hexdigest()


@cache
def _unpacked(code: Code) -> "tempfile.TemporaryDirectory[str]":
    folder = tempfile.TemporaryDirectory(prefix="micromouse-")  # removed when the process ends
    for name, content in code.files:
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return folder
