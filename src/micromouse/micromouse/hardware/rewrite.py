"""Putting fitted values into a robot's file, and keeping its comments and layout."""

import io
import os
import re
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.representer import SafeRepresenter

from micromouse.errors import InputError
from micromouse.robot.description import Robot
from micromouse.robot.reader import parse_robot
from micromouse.yaml_tree import tidied

#: What stands before the first key. ruamel.yaml would drop the comments above a `---`.
_PREAMBLE = re.compile(r"\ufeff?(?:(?:[ \t]*(?:#.*)?|%.*|---[ \t]*(?:#.*)?)\r?\n)*")


def with_calibration(text: str, path: Path, wanted: Robot, target: Path | None = None) -> str:
    """The description `text`, changed to have the wheels and curves of `wanted`.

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

    for name in ("wheel_radius", "track"):
        if getattr(parse_robot(text, path), name) != getattr(wanted, name):
            _put_number(tree, name, getattr(wanted, name))
    # Through an anchor, one edit may change later sensors too. So each looks at the file afresh.
    earlier: list[object] = []
    for index, sensor in enumerate(wanted.sensors):
        mount = mounts.get(sensor.name, CommentedMap())
        if sensor.curve and parse_robot(written(), path).sensors[index].curve != sensor.curve:
            if sensor.name not in mounts:
                tree.setdefault("sensors", mounts)[sensor.name] = mount
            curve = dict(mount.non_merged_items()).get("curve")
            if not isinstance(curve, CommentedMap) or any(curve is other for other in earlier):
                curve = CommentedMap()
                curve.fa.set_flow_style()
                _put(mount, "curve", curve)
            for name, value in asdict(sensor.curve).items():
                _put_number(curve, name, value)
        earlier.append(mount.get("curve"))

    # A sensor's kind and beam, where the file does not give them, follow from its new curve.
    got = parse_robot(written(), path)
    pairs = zip(wanted.sensors, got.sensors, strict=True)
    sensors = tuple(replace(sensor, kind=new.kind, beam=new.beam) for sensor, new in pairs)
    if got != replace(wanted, sensors=sensors):
        raise InputError(f"{path}: an alias ties a calibrated value to another; write both out")
    if target and "based_on" in tree and (base := path.parent / tree["based_on"]).is_file():
        tree["based_on"] = os.path.relpath(base.resolve(), target.parent.resolve())
    return written()


def _put(mapping: CommentedMap, name: str, value: object) -> None:
    if not mapping or name in mapping or mapping.fa.flow_style() or mapping.merge:
        mapping[name] = value
    else:  # before the last key, which carries the comments that follow the mapping
        mapping.insert(len(mapping) - 1, name, value)


def _put_number(mapping: CommentedMap, name: str, value: float) -> None:
    spelt = np.format_float_positional(value, trim="0")  # to other readers of YAML, 1e-05 is text
    _put(mapping, name, YAML().load(spelt))
    if name in mapping.ca.items and (comment := mapping.ca.items[name][2]):
        comment.column = max(comment.column, mapping.lc.value(name)[1] + len(spelt) + 2)
