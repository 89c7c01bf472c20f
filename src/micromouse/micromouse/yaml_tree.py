"""YAML as a tree of nodes, so that a mistake can be given its line."""

import re

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from micromouse.errors import InputError


class Mistake(InputError):
    def __init__(self, node: Node, cause: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {cause}")


def tidied(text: str) -> str:
    """With spaces for the tabs that parsers refuse, though only one that indents is ambiguous."""
    text = re.sub(r"(?m)\S.*|^[ \t]+(?=#|\r?$)", lambda line: line[0].replace("\t", " "), text)
    return text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page


def compose(text: str) -> Node:
    """The root of the tree."""
    text = tidied(text)
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = ", ".join(filter(None, (error.context, error.problem)))
        if "'\\t'" in cause:
            cause = "YAML does not allow a tab here; use spaces"
        elif error.context_mark and mark and error.context_mark.line != mark.line:
            cause += f" (begun on line {error.context_mark.line + 1})"
        raise InputError(f"line {mark.line + 1 if mark else 1}: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise InputError(f"line {line}: a control character; save it as UTF-8 text") from None
    except RecursionError:
        raise InputError("nested too deeply") from None
    if root is None:
        raise InputError("the file is empty")
    return root


def entries(node: Node, what: str) -> dict[str, tuple[Node, Node]]:
    """A mapping's key and value nodes by name, with those that `<<: *anchor` brings in."""
    if not isinstance(node, MappingNode):
        raise Mistake(node, f"{what} must be lines of `key: value`")
    found: dict[str, tuple[Node, Node]] = {}
    seen = set()
    sources = [node]
    while sources:  # depth first, and earlier sources win
        if id(source := sources.pop(0)) in seen:
            continue
        seen.add(id(source))
        own: dict[str, tuple[Node, Node]] = {}
        merges: list[MappingNode] = []
        for key, value in source.value:
            name = one_value(key, "a key")
            merged = value.value if isinstance(value, SequenceNode) else [value]
            if name == "<<" and all(isinstance(item, MappingNode) for item in merged):
                merges += merged
            elif name in own:
                first = own[name][0].start_mark.line + 1
                raise Mistake(key, f"{name} is given twice, first on line {first}")
            else:
                own[name] = key, value
        found, sources = own | found, merges + sources
    return found


def one_value(node: Node, name: str) -> str:
    if not isinstance(node, ScalarNode):
        raise Mistake(node, f"{name} must be one value, not a list or a mapping")
    if not node.value.strip():
        raise Mistake(node, f"{name} has no value")
    return node.value.strip()
