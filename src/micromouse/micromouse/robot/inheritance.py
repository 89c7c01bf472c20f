"""`based_on`: a description that gives only what differs from another."""

import os
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode

from micromouse.resources import ROBOTS, bundled, user_path
from micromouse.yaml_tree import KeyValue, Mistake, entries, one_value

KEY = "based_on"


def base_path(node: Node, path: Path) -> Path:
    """The file that the description at `path` names: from its own folder, or a bundled one."""
    name = one_value(node, KEY)
    beside, robots = path.parent / user_path(name), bundled(ROBOTS)
    if os.path.isfile(beside):
        return beside
    if name in robots:
        return robots[name]
    raise Mistake(node, f"{KEY}: no file {beside}, nor one of the bundled {', '.join(robots)}")


def merged(base: Node, own: Node) -> Node:
    """Mappings are merged key by key, at any depth. A key whose value is `null` is taken away."""
    if not (isinstance(base, MappingNode) and isinstance(own, MappingNode)):
        return own
    found = entries(base, "the base")
    for name, (key, value) in entries(own, "the description").items():
        if name not in found:
            found[name] = KeyValue(key, value)
        elif value.tag.endswith(":null") and value.value:  # a forgotten value is a mistake
            del found[name]
        else:
            found[name] = KeyValue(key, merged(found[name].value, value))
    return MappingNode(own.tag, list(found.values()), own.start_mark)


def placed_at(node: Node, place: Node) -> Node:
    """A copy whose mistakes are reported at another line, since its own are of another file."""
    if isinstance(node, ScalarNode):
        return ScalarNode(node.tag, node.value, place.start_mark)
    pairs = entries(node, "the base").values()
    copies = [(placed_at(key, place), placed_at(value, place)) for key, value in pairs]
    return MappingNode(node.tag, copies, place.start_mark)
