"""Run a user's Python file, and find the files beside it that it depends on."""

import ast
import importlib
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import ModuleType

_folders: set[Path] = set()  # that have been added to sys.path


def run_file(path: Path) -> ModuleType:
    """A new module each time, so that no race sees the globals that another left."""
    path = path.resolve()
    import_from(path.parent)
    for helper in sources(path)[1:]:
        _forget(helper.relative_to(path.parent).parts[0].removesuffix(".py"))
    module = ModuleType(f"micromouse_user_{path.stem}".replace(".", "_"))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module  # dataclasses look a class's module up
    exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


def import_from(folder: Path) -> None:
    """Let imports find this folder: before other users' folders, but after installed packages."""
    if folder in _folders or str(folder) not in sys.path:
        _folders.add(folder)
        ours = [str(folder), *(str(other) for other in _folders if other != folder)]
        sys.path[:] = [entry for entry in sys.path if entry not in ours] + ours
    importlib.invalidate_caches()


def sources(path: Path, root: Path | None = None) -> list[Path]:
    """The file, then those under its folder, or `root`, that it imports or names in quotes."""
    found, root = [path], root or path.parent
    for file in found:
        if file.suffix == ".py":
            for other in _mentioned(file, root):
                with suppress(OSError, ValueError):  # most text is not even a possible name
                    inside = ".." not in other.parts and other.is_relative_to(root)
                    if inside and other not in found and other.is_file():
                        found.append(other)
    return found


def _mentioned(file: Path, root: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # running it will say so
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield file.parent / node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            for alias in node.names:
                place = file.joinpath(*[".."] * level).resolve() if level else root
                for part in filter(None, f"{package}.{alias.name}".split(".")):
                    yield place / f"{part}.py"
                    place /= part
                    yield place / "__init__.py"


def _forget(package: str) -> None:
    """Two students may each have a `helper.py`."""
    file = getattr(sys.modules.get(package), "__file__", None)
    if file and not _folders.isdisjoint(Path(file).parents[:2]):
        for name in [name for name in sys.modules if name.partition(".")[0] == package]:
            del sys.modules[name]
