"""Imports run one way, and only the ROS layer knows of ROS."""

import ast
from pathlib import Path

import pytest

import micromouse

PACKAGE = Path(micromouse.__file__).parent
#: A folder may import from those in earlier layers. The package's other files come before all.
LAYERS = [
    {"robot", "plugins"},
    {"maze"},
    {"search", "trajectory"},
    {"mapping", "control", "planning"},
    {"driving"},
    {"exploration"},
    {"contest"},
    {"pipeline"},
    {"stack.py"},
    {"sim"},
    {"hardware", "mms", "envs", "warm_up.py"},
    {"sweeps", "calibration"},
    {"recording"},
    {"viz"},
    {"ros"},
    {"cli"},
]
DEPTH = {folder: depth for depth, layer in enumerate(LAYERS) for folder in layer}
SOURCES = [path for path in PACKAGE.rglob("*.py") if not path.name.startswith("__main")]


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


def folder_of(path):
    return path.relative_to(PACKAGE).parts[0]


def test_every_folder_has_a_layer():
    assert {folder_of(path) for path in SOURCES if path.parent != PACKAGE} == set(DEPTH) - {
        "stack.py",
        "warm_up.py",
    }


@pytest.mark.parametrize("folder", [*DEPTH, "loose files"])
def test_imports_run_one_way(folder):
    paths = [
        path
        for path in SOURCES
        if folder == (folder_of(path) if folder_of(path) in DEPTH else "loose files")
        and path != PACKAGE / "__init__.py"
    ]
    backward = [
        f"{path.name} imports {'.'.join(name)}"
        for path in paths
        for name in imports(path)
        if name[0] == "micromouse"
        for part in (name[1], f"{name[1]}.py")
        if part in DEPTH and part != folder and DEPTH[part] >= DEPTH.get(folder, -1)
    ]
    assert paths and not backward


def test_only_the_ros_layer_imports_ros():
    users = {
        folder_of(path)
        for path in SOURCES
        for name in imports(path)
        if name[0] in ("rclpy", "launch", "launch_ros") or name[0].endswith(("_msgs", "_srvs"))
    }
    assert users == {"ros"}
