"""Reading a parameters file before the nodes do, since ROS ignores a misspelt name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import yaml

from micromouse.errors import InputError
from micromouse.ros.start import STACK
from micromouse.yaml_tree import compose

_EVERY_NODE = ("**", "*")
#: Those of rclpy, and those that the launch gives, which config/params.yaml does not list.
_UNLISTED = {"use_sim_time", "start_type_description_service", "qos_overrides"}
_UNLISTED |= {"robot", "maze", "start", "goal", "autostart", "ir"}
_REPLACED = {"describe_robot": "the launch argument use_robot_state_pub"}


class Setting(NamedTuple):
    node: str  #: without its namespace
    name: str
    value: str
    line: int


def read_settings(file: Path) -> list[Setting]:
    if not file.is_file():
        raise InputError(f"{file}: no such parameters file")
    try:
        return list(_walk(compose(file.read_text(encoding="utf-8-sig")), ""))
    except (InputError, UnicodeError, RecursionError) as error:
        raise InputError(f"{file}: {error}") from None


def value_of(settings: list[Setting], node: str, name: str, default: str) -> str:
    found = (each for each in settings if each.node in (node, *_EVERY_NODE) and each.name == name)
    return [default, *(each.value for each in found)][-1]


def check_names(file: Path, reference: Path) -> list[str]:
    """Refuse a name that is not among the reference's. Gives warnings, for what may be meant."""
    known: dict[str, set[str]] = defaultdict(set, {name: set() for name in STACK})
    for setting in read_settings(reference):
        known[setting.node].add(setting.name)
    shared = known.pop("**") | _UNLISTED
    warnings = []
    for node, name, _, line in read_settings(file):
        where = f"{file}, line {line}"
        if node in known or node in _EVERY_NODE:
            names = shared.union(*([known[node]] if node in known else known.values()))
            if name in _REPLACED:
                warnings.append(f"{where}: {name} is ignored; use {_REPLACED[name]}")
            elif name.partition(".")[0] not in names:
                hint = _nearest(name, names)
                problem = (
                    f"{where}: {node if node in known else 'the stack'} has no parameter {name}"
                )
                if node in known or hint:
                    raise InputError(problem + hint)
                warnings.append(problem)  # it may be for another package's node
        elif (hint := _nearest(node, known)) and any(name in names for names in known.values()):
            raise InputError(f"{where}: there is no node {node}{hint}")
    return warnings


def _nearest(word: str, choices: Iterable[str]) -> str:
    nearest = get_close_matches(word.lower(), sorted(choices), 1, 0.75)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def _walk(tree: yaml.Node, node: str) -> Iterator[Setting]:
    """Namespaces may be nested, and a node may have several sections."""
    for key, branch in tree.value if isinstance(tree, yaml.MappingNode) else ():
        if key.value == "ros__parameters" and isinstance(branch, yaml.MappingNode):
            for name, value in branch.value:
                yield Setting(node, str(name.value), str(value.value), name.start_mark.line + 1)
        else:
            yield from _walk(branch, str(key.value).rpartition("/")[2])
