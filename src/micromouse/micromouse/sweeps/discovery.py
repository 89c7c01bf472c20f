"""Which files of a folder or a pattern are entrants. They are read, and none is run.

Each Python file directly in the folder is a submission, and so is each folder in it, such as a
clone of a repository.
"""

import ast
import glob
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from micromouse.errors import InputError
from micromouse.plugins.files import parsed, sources
from micromouse.plugins.registry import PLANNER, PluginPoint, split_arguments
from micromouse.resources import user_path

_TESTS = {"test", "tests", "conftest.py"}
_TOOLS = {"setup.py", "__main__.py", "site-packages", "node_modules", "build", "dist"}
_LITTER = {"__pycache__", "__MACOSX"}
_UNLIKELY, _POSSIBLE, _SURE = range(3)  # that a file defines the interface


class Found(NamedTuple):
    names: list[str]
    left_out: dict[Path, str]  #: with the reason


def expand(point: PluginPoint, typed: str) -> Found:
    """The names that a folder or a pattern stands for. Any other name stands for itself."""
    if point.is_built_in(typed) or point.is_command(typed):
        return Found([typed], {})
    name, arguments = split_arguments(typed)
    pattern, colon, attribute = name.rpartition(":") if ".py:" in name.lower() else (name, "", "")
    if (path := user_path(pattern)).is_dir() and name not in point.installed():
        submissions = list(_visible(path))
    elif not path.is_file() and any(sign in pattern for sign in "*?["):
        submissions = sorted(map(Path, glob.glob(str(path))))
    else:
        return Found([typed], {})
    left_out: dict[Path, str] = {}
    files = {each: list(_python_files(each, left_out, is_top=True)) for each in submissions}
    # A file that a test or a script of the same submission imports is no mere helper.
    users = {
        helper: (each, file)
        for each in submissions
        for file in files[each]
        for helper in sources(file.resolve())[1:]
    }
    shared = {path: file for path, (each, file) in users.items() if not _holds(each, path)}
    chosen = [
        file for each in submissions for file in _choose(point, files[each], shared, left_out)
    ]
    if not chosen:
        raise InputError(f"{typed} holds no Python files that could be {point.kind}s")
    return Found([f"{file}{colon}{attribute}{arguments}" for file in chosen], left_out)


def _holds(submission: Path, path: Path) -> bool:
    return path.is_relative_to(submission.resolve())


def _visible(folder: Path) -> Iterator[Path]:
    """Editors, notebooks and git keep their copies in hidden files and folders."""
    paths = sorted(folder.iterdir())
    return (path for path in paths if not path.name.startswith(".") and path.name not in _LITTER)


def _python_files(path: Path, left_out: dict[Path, str], is_top: bool = False) -> Iterator[Path]:
    name = path.name.lower()
    if name in _TESTS or (not is_top and (name.startswith("test_") or name.endswith("_test.py"))):
        left_out[path] = "tests"
    elif name in _TOOLS or (path / "pyvenv.cfg").is_file():
        left_out[path] = "packaging"
    elif path.is_dir() and (is_top or not path.is_symlink()):
        files = [file for each in _visible(path) for file in _python_files(each, left_out)]
        if is_top and not files:
            left_out[path] = "no Python files in it"
        yield from files
    elif name.endswith(".py") and path.is_file():
        yield path
    elif is_top:
        left_out[path] = "not a Python file"


def _choose(
    point: PluginPoint, files: list[Path], shared: dict[Path, Path], left_out: dict[Path, str]
) -> list[Path]:
    """The entrants of one submission. With no sure one, the likeliest races, and shows why not."""
    trees = {file: parsed(file) for file in files}
    bases = {entry.target.partition(":")[2] for entry in point.built_in.values()}
    for _ in files:  # a class may inherit the interface through any number of files
        if (
            more := {name for tree in trees.values() for name in _defined(point, tree, bases)}
        ) <= bases:
            break
        bases |= more
    odds = {file: _odds(point, file, tree, bases) for file, tree in trees.items()}
    sure = [file for file in files if odds[file] == _SURE]
    used = {helper: file for file in sure for helper in sources(file.resolve())[1:]}
    chosen = [file for file in sure if file.resolve() not in used] or sure[:1]
    if not chosen:
        own = [file for file in files if file.resolve() not in shared and not _is_aside(file)]
        chosen = sorted(own, key=lambda file: (-odds[file], len(file.parts)))[:1]
    for file in files:
        if file not in chosen and (file.name != "__init__.py" or odds[file]):
            user = used.get(file.resolve()) or shared.get(file.resolve())
            left_out[file] = f"a helper of {user.name}" if user else f"no {point.kind} in it"
    return chosen


def _is_aside(file: Path) -> bool:
    name = file.name.lower()
    return name == "__init__.py" or name.startswith("test_") or name.endswith("_test.py")


def _odds(point: PluginPoint, file: Path, tree: ast.Module | None, bases: set[str]) -> int:
    if tree is None:  # a syntax error must not hand the race to another file
        mark = "def plan" if point is PLANNER else f"def {point.methods[0]}"
        return _SURE if mark.encode() in file.read_bytes() else _POSSIBLE
    if any(_defined(point, tree, bases)):
        return _SURE
    wanted = ast.FunctionDef if point is PLANNER else ast.ClassDef
    is_possible = any(isinstance(node, wanted) and node.name != "main" for node in tree.body)
    return _POSSIBLE if is_possible else _UNLIKELY


def _defined(point: PluginPoint, tree: ast.Module | None, bases: set[str]) -> Iterator[str]:
    """The names of a file's classes and functions that have the interface."""
    for node in tree.body if tree else ():
        if isinstance(node, ast.ClassDef):
            methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
            parents = {ast.unparse(base).rpartition(".")[2] for base in node.bases}
            if methods >= set(point.methods) or parents & bases:
                yield node.name
        elif isinstance(node, ast.FunctionDef):
            takes = [argument.arg for argument in node.args.args[:2]]
            is_planner = node.name == "plan" or takes == ["maze", "robot"]
            if is_planner if point is PLANNER else (node.name,) == point.methods:
                yield node.name
