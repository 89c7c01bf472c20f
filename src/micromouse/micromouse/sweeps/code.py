"""A user's code as it was when a sweep began: its files, and a digest that an edit changes."""

import ast
import glob
import hashlib
import os
import re
import secrets
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from micromouse.errors import InputError
from micromouse.plugins.files import import_from, parsed, root_of, sources
from micromouse.plugins.program import command_words
from micromouse.plugins.registry import MMS, PluginPoint, split_arguments

_LARGEST_SENT = 20_000_000  # bytes in one file
_LARGEST_SCRIPT = 200_000  # bytes
_WORD = re.compile(r"[\w.*/\\~+-]+")
#: Compilers and virtual machines find a file's neighbours of these kinds without being told
_COMPILED = {".c", ".cc", ".cpp", ".h", ".hpp", ".java", ".class", ".rs", ".go", ".js", ".ino"}


@dataclass(frozen=True)
class Code:
    """One choice for a plug-in point."""

    name: str
    digest: str = ""  #: none for a built-in one
    folder: Path = Path()
    ending: str = ""  #: of the name, after its file's
    #: By their paths in the folder, with the main file first. Empty for a module or a command.
    files: tuple[tuple[str, bytes], ...] = field(default=(), compare=False, repr=False)
    given: Any = field(default=None, compare=False, repr=False)  #: an object, in place of a name

    def choice(self) -> Any:
        """What to race here: the name of a copy, if the files are elsewhere or have changed."""
        if not self.files:
            return self.name if self.given is None else self.given
        paths = ((self.folder / name, content) for name, content in self.files)
        is_here = all(path.is_file() and path.read_bytes() == content for path, content in paths)
        folder = self.folder if is_here else Path(_unpacked(self).name)
        return f"{folder / self.files[0][0]}{self.ending}"


def snapshot(point: PluginPoint, name: str, choice: Any = None) -> Code:
    """Reads the files, and runs none. An object, as `choice`, never passes for unchanged."""
    if choice is not None:
        return Code(name, secrets.token_hex(), given=choice)
    if point.is_built_in(name):
        return Code(name)
    if point.is_command(name):
        return Code(name, _digest(_files_of_command(name.removeprefix(MMS))))
    source = point.locate(name)
    if source.file is None:
        return Code(name, _digest(_files_of_module(source.module)))
    main, *others = paths = sources(source.file.resolve())
    root, sent = root_of(main), [path for path in others if path.stat().st_size <= _LARGEST_SENT]
    packages = [folder / "__init__.py" for folder in main.parents if root in folder.parents]
    sent = list(dict.fromkeys([main, *sent, *packages]))
    files = tuple((path.relative_to(root).as_posix(), path.read_bytes()) for path in sent)
    ending = f":{source.attribute}".removesuffix(":") + split_arguments(name)[1]
    return Code(name, _digest([*paths, *packages]), root, ending, files)


def _files_of_module(module: str) -> list[Path]:
    import_from(Path.cwd())
    top, *below = module.split(".")
    if (spec := find_spec(top)) is None:
        raise InputError(f"there is no module {top}")
    if spec.submodule_search_locations is None:
        if not (spec.has_location and spec.origin):
            return []
        file = Path(spec.origin).resolve()
        return sources(file) if file.parent == Path.cwd() else [file]
    package = Path(next(iter(spec.submodule_search_locations))).resolve()
    place = package.joinpath(*below)
    files = filter(Path.is_file, (place.with_suffix(".py"), place / "__init__.py"))
    return [path for file in files for path in sources(file, within=package)]


def _files_of_command(command: str) -> list[Path]:
    """What its words name, and what the words of those files name, as in a script or a Makefile."""
    waiting = list(dict.fromkeys(_named(command_words(command), [Path.cwd()])))
    for file in waiting:
        if file.suffix.lower() == ".py":
            others = sources(file)
        elif file.suffix in _COMPILED:
            others = sorted(path for path in file.parent.iterdir() if path.suffix in _COMPILED)
        elif file.stat().st_size <= _LARGEST_SCRIPT and b"\0" not in (text := file.read_bytes()):
            words = _WORD.findall(text.decode("utf-8", "replace"))
            others = list(_named(words, [Path.cwd(), file.parent]))
        else:
            others = []
        waiting += [
            path for path in dict.fromkeys(others) if path not in waiting and path.is_file()
        ]
    return waiting


def _named(words: list[str], folders: list[Path]) -> Iterator[Path]:
    """A word may be a path, a pattern, a class or a module, or a folder that the rest are in."""
    words = [part for word in dict.fromkeys(words) for part in (word, *_WORD.findall(word))]
    words += [word.partition("/")[2] for word in words]  # as in `$HERE/Main.py`
    places = [folder / word for folder in folders for word in words if word.strip("/")]
    for folder in dict.fromkeys([*folders, *filter(os.path.isdir, places)]):
        for word in words:
            module = word.replace(".", "/")
            names = [word, f"{word}.class", f"{module}.class", f"{module}.py"]
            for name in [*names, "Makefile"] if word == "make" else names:
                paths = glob.glob(name, root_dir=folder) if "*." in name else [name]
                for path in sorted(paths):
                    if os.path.isfile(folder / path):
                        yield (folder / path).resolve()


def _digest(paths: list[Path]) -> str:
    """With the packages that they import, of which one may be installed later."""
    imported = {name for path in paths if path.suffix.lower() == ".py" for name in _imports(path)}
    digest = hashlib.sha256()
    for name in sorted(imported - set(sys.stdlib_module_names) - {"micromouse"}):
        with suppress(ValueError, OSError):
            if spec := find_spec(name):
                digest.update(name.encode() + Path(spec.origin or os.devnull).read_bytes())
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 20):
                digest.update(hashlib.sha256(block).digest())
        digest.update(b"\0")
    return digest.hexdigest()


def _imports(file: Path) -> Iterator[str]:
    for node in ast.walk(parsed(file) or ast.Pass()):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


@cache
def _unpacked(code: Code) -> "tempfile.TemporaryDirectory[str]":
    folder = tempfile.TemporaryDirectory(prefix="micromouse-")  # removed when the process ends
    for name, content in code.files:
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return folder
