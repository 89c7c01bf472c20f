"""Putting fitted values into a robot's file, and leaving every other character as it is."""

import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
from yaml import MappingNode, Node

from micromouse.errors import InputError
from micromouse.robot.description import Robot
from micromouse.robot.reader import parse_robot
from micromouse.yaml_tree import compose, entries

_ANCHOR = re.compile(r"(&[\w-]+\s+)?")
_ALIAS = re.compile(r"\s*:\s*(\*[\w-]+)")

Value = float | dict[str, float]


def with_calibration(text: str, path: Path, wanted: Robot) -> str:
    """The description `text`, changed to have the wheels and curves of `wanted`.

    YAML anchors let one edit change later sensors too, so each step looks at the file afresh.
    """
    for name in ("wheel_radius", "track"):
        if getattr(parse_robot(text, path), name) != getattr(wanted, name):
            text = _put(text, compose(text), name, getattr(wanted, name))
    for index, sensor in enumerate(wanted.sensors):
        if sensor.curve and parse_robot(text, path).sensors[index].curve != sensor.curve:
            mounts = entries(compose(text), "")["sensors"][1]
            text = _put(text, entries(mounts, "")[sensor.name][1], "curve", asdict(sensor.curve))
    if parse_robot(text, path) != wanted:
        raise InputError(f"{path}: an alias ties a calibrated value to another; write both out")
    return text


def _put(text: str, mapping: Node, name: str, value: Value) -> str:
    assert isinstance(mapping, MappingNode)
    own = {key.value: (key, old) for key, old in mapping.value}
    if name not in own:
        last = mapping.value[-1][0].start_mark
        newline = "\r\n" if "\r\n" in text else "\n"
        gap = ", " if mapping.flow_style else newline + " " * last.column
        return f"{text[: last.index]}{name}: {_spell(value)}{gap}{text[last.index :]}"
    key, old = own[name]
    if alias := _ALIAS.match(text, key.end_mark.index):
        return text[: alias.start(1)] + _spell(value) + text[alias.end(1) :]
    if isinstance(old, MappingNode) and isinstance(value, dict):
        for part, number in value.items():  # one by one, to keep the comments between them
            text = _put(text, _mapping_at(text, old.start_mark.index), part, number)
        return text
    anchor = _ANCHOR.match(text, old.start_mark.index)
    assert anchor
    return text[: anchor.end()] + _spell(value) + text[old.end_mark.index :]


def _mapping_at(text: str, index: int) -> Node:
    """The mapping that starts at that character, in text that has changed further on."""
    pending, seen = [compose(text)], set()
    while (node := pending.pop()).start_mark.index != index:
        seen.add(id(node))
        pending += [v for _, v in node.value if isinstance(v, MappingNode) and id(v) not in seen]
    return node


def _spell(value: Value) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{name}: {_spell(part)}" for name, part in value.items()) + "}"
    return np.format_float_positional(value, trim="0")  # to other readers of YAML, 1e-05 is text
