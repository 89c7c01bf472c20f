"""Run a user's Python file, and find the files beside it that it depends on."""

import ast
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from types import ModuleType


def run_file(path: Path) -> ModuleType:
    """Under its own name where that is free, so that its helpers and its pools can import it."""
    path = path.resolve()
    root = root_of(path)
    for folder in (root, path.parent):
        import_from(folder)
    *packages, stem = path.relative_to(root).with_suffix("").parts
    name, top = ".".join([*packages, stem]), [*packages, stem][0]
    spec = find_spec(top) if top.isidentifier() and top not in sys.modules else None
    if not (spec and spec.origin and Path(spec.origin).is_relative_to(root)):
        name = f"micromouse_user_{stem}".replace(".", "_")
    module = ModuleType(name)
    module.__file__, module.__package__ = str(path), ".".join(packages)
    sys.modules[name] = module  # dataclasses look a class's module up
    exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    return module


def root_of(path: Path) -> Path:
    """The file's folder or, if that is part of a package, the folder that holds the package."""
    return next((folder for folder in path.parents if not _is_package(folder)), path.parent)


def _is_package(folder: Path) -> bool:
    return folder.name.isidentifier() and (folder / "__init__.py").is_file()


def import_from(folder: Path) -> None:
    """Let imports find this folder, after the installed packages."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def sources(path: Path, within: Path | None = None) -> list[Path]:
    """The file, then those under its root, or `within`, that it imports or names in quotes."""
    found, root = {path: None}, root_of(path)
    waiting = [path]
    for file in waiting:
        if file.suffix.lower() == ".py":
            for other in _mentioned(file, [root, path.parent, file.parent]):
                with suppress(OSError, ValueError):  # most text is not even a possible name
                    if ".." in other.parts or (within or root) not in other.parents:
                        continue
                    # A folder may be one that it adds to `sys.path`.
                    for each in sorted(other.glob("*.py")) if other.is_dir() else [other]:
                        if each not in found and each.is_file():
                            found[each] = None
                            waiting.append(each)
    return waiting


def parsed(file: Path) -> ast.Module | None:
    """None if it is not Python, as running it will say."""
    try:
        return ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _mentioned(file: Path, folders: list[Path]) -> Iterator[Path]:
    for node in ast.walk(parsed(file) or ast.Pass()):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node.value.strip("./"):
                yield file.parent / node.value
        elif isinstance(node, ast.Import | ast.ImportFrom):
            level, package = getattr(node, "level", 0), getattr(node, "module", None) or ""
            places = {file.joinpath(*[".."] * level).resolve()} if level else set(folders)
            for alias, place in product(node.names, sorted(places)):
                yield place / "__init__.py"
                for part in filter(None, f"{package}.{alias.name}".split(".")):
                    yield place / f"{part}.py"
                    place /= part
                    yield place / "__init__.py"
