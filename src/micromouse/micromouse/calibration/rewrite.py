"""Putting fitted values into a robot's file, and keeping its comments and layout."""

import io
import os
import re
from dataclasses import asdict, fields
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.representer import SafeRepresenter

from micromouse.calibration.findings import BLANKS
from micromouse.errors import InputError
from micromouse.robot.description import Robot
from micromouse.robot.reader import parse_robot
from micromouse.yaml_tree import tidied

#: What stands before the first key. ruamel.yaml would drop the comments above a `---`.
_PREAMBLE = re.compile(r"\ufeff?(?:(?:[ \t]*(?:#.*)?|%.*|---[ \t]*(?:#.*)?)\r?\n)*")


def with_calibration(text: str, path: Path, wanted: Robot, target: Path | None = None) -> str:
    """The description `text`, changed to have the measured values of `wanted`.

    It was read from `path`, and is to be saved there or at `target`.
    """
    body = _PREAMBLE.sub("", text, count=1)
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    # A `null` takes an inherited key away, so it must not be written as nothing.
    yaml.representer.add_representer(type(None), SafeRepresenter.represent_none)
    try:
        tree = yaml.load(tidied(body).replace("\r\n", "\n"))
    except YAMLError as error:
        raise InputError(f"{path} cannot be rewritten; copy the fit in by hand: {error}") from None
    mounts = tree.get("sensors", CommentedMap())  # they may all be in its base
    if mounts and not mounts.fa.flow_style():
        yaml.indent(mapping=max(next(iter(mounts.lc.data.values()))[1] - tree.lc.col, 1))

    def written() -> str:
        file = io.StringIO(newline="\r\n" if "\r\n" in text else "\n")
        yaml.dump(tree, file)
        return text.removesuffix(body) + file.getvalue()

    def read() -> Robot:
        return parse_robot(written(), path, BLANKS)

    _put_changes(tree, read(), wanted)
    if (board := read().board) != wanted.board:
        _put_changes(tree.setdefault("board", CommentedMap()), board, wanted.board)
    # Through an anchor, one edit may change later sensors too. So each looks at the file afresh.
    earlier: list[object] = []
    for index, sensor in enumerate(wanted.sensors):
        mount = mounts.get(sensor.name, CommentedMap())
        if read().sensors[index] != sensor and sensor.name not in mounts:
            tree.setdefault("sensors", mounts)[sensor.name] = mount
        if sensor.curve and read().sensors[index].curve != sensor.curve:
            curve = dict(mount.non_merged_items()).get("curve")
            if not isinstance(curve, CommentedMap) or any(curve is other for other in earlier):
                curve = CommentedMap()
                curve.fa.set_flow_style()
                _put(mount, "curve", curve)
            for name, value in asdict(sensor.curve).items():
                _put_number(curve, name, value)
        # Its kind and its beam may follow from the new curve, and its beam from its kind.
        for _ in range(2):
            _put_changes(mount, read().sensors[index], sensor)
        earlier.append(mount.get("curve"))

    if read() != wanted:
        raise InputError(f"{path}: an alias ties a calibrated value to another; write both out")
    if target and "based_on" in tree and (base := path.parent / tree["based_on"]).is_file():
        tree["based_on"] = os.path.relpath(base.resolve(), target.parent.resolve())
    return written()


def _put_changes(mapping: CommentedMap, old: Any, new: Any) -> None:
    """Each plain field of a dataclass that differs."""
    for name in (field.name for field in fields(new)):
        if (value := getattr(new, name)) == getattr(old, name):
            continue
        if isinstance(value, bool | Enum):
            _put(mapping, name, value.value if isinstance(value, Enum) else value)
        elif isinstance(value, float):
            _put_number(mapping, name, value)


def _put(mapping: CommentedMap, name: str, value: object) -> None:
    if not mapping or name in mapping or mapping.fa.flow_style() or mapping.merge:
        mapping[name] = value
    elif "track" in mapping:  # among the drive's figures
        mapping.insert([*mapping].index("track"), name, value)
    else:  # before the last key, which carries the comments that follow the mapping
        mapping.insert(len(mapping) - 1, name, value)


def _put_number(mapping: CommentedMap, name: str, value: float) -> None:
    spelt = np.format_float_positional(value, trim="0")  # to other readers of YAML, 1e-05 is text
    _put(mapping, name, YAML().load(spelt))
    if name in mapping.ca.items and (comment := mapping.ca.items[name][2]):
        comment.column = max(comment.column, mapping.lc.value(name)[1] + len(spelt) + 2)
