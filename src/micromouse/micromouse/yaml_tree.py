"""YAML as a tree of nodes, so that a mistake can be given its line."""

import difflib
import re
import reprlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from micromouse.errors import InputError

MAX_BYTES = 100_000


class KeyValue(NamedTuple):
    """One `key: value` of a mapping."""

    key: Node
    value: Node


class Mistake(InputError):
    def __init__(self, node: Node, cause: str) -> None:
        super().__init__(f"line {node.start_mark.line + 1}: {cause}")


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file's text, with its line ends as they are."""
    if path.stat().st_size > limit:
        raise InputError(f"{path}: too large; the limit is {limit:,} bytes")
    try:
        return path.read_bytes().decode("utf-8")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}: line {line}: not UTF-8 text; save it as UTF-8") from None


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


def entries(node: Node, what: str) -> dict[str, KeyValue]:
    """A mapping's key and value nodes by name, with those that `<<: *anchor` brings in."""
    if not isinstance(node, MappingNode):
        raise Mistake(node, f"{what} must be lines of `key: value`")
    found: dict[str, KeyValue] = {}
    seen = set()
    sources = [node]
    while sources:  # depth first, and earlier sources win
        if id(source := sources.pop(0)) in seen:
            continue
        seen.add(id(source))
        own: dict[str, KeyValue] = {}
        merges: list[MappingNode] = []
        for key, value in source.value:
            name = one_value(key, "a key")
            merged = value.value if isinstance(value, SequenceNode) else [value]
            if name == "<<" and all(isinstance(item, MappingNode) for item in merged):
                merges += merged
            elif name in own:
                first = own[name].key.start_mark.line + 1
                raise Mistake(key, f"{name} is given twice, first on line {first}")
            else:
                own[name] = KeyValue(key, value)
        found, sources = own | found, merges + sources
    return found


def one_value(node: Node, name: str) -> str:
    if not isinstance(node, ScalarNode):
        raise Mistake(node, f"{name} must be one value, not a list or a mapping")
    if not node.value.strip():
        raise Mistake(node, f"{name} has no value")
    return node.value.strip()


def number(
    node: Node, name: str, low: float, high: float, unit: str = "", whole: bool = False
) -> float:
    """Such as 0.002, 1/30, .inf or 2e-3, which YAML itself takes for text."""
    text = one_value(node, name)
    plain = text.lower().replace("\N{MINUS SIGN}", "-").replace(".inf", "inf")
    above, is_fraction, below = plain.partition("/")
    try:
        value = float(above) / float(below) if is_fraction else float(above)
    except (ValueError, ZeroDivisionError):
        hint = "with a decimal point" if "," in text else f"in {unit or 'SI units'}"
        wanted = "a whole number in digits" if whole else f"a plain number {hint}"
        cause = f"{name} must be {wanted}, not {reprlib.repr(text)}"
        raise Mistake(node, cause) from None
    if not low <= value <= high or (whole and not value.is_integer()):
        span = f"from {low:g} to {high:g} {unit}".strip()
        allowed = f"a whole number {span}" if whole else span
        raise Mistake(node, f"{name} is {value:g}, but must be {allowed}")
    return int(value) if whole else value


def suggest(word: str, choices: Collection[str]) -> str:
    """What to say of a word that is none of the choices."""
    close = difflib.get_close_matches(word.lower(), choices, 1)
    return f"did you mean {close[0]}?" if close else f"choose from {', '.join(choices)}"
