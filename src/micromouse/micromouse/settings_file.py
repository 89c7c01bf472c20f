"""A user's conditions or rules: a YAML file of numbers, each of which replaces a default."""

import difflib
import reprlib
from collections.abc import Collection, Mapping
from pathlib import Path

from yaml import Node

from micromouse.errors import InputError
from micromouse.resources import user_path
from micromouse.yaml_tree import Mistake, compose, entries, one_value

BASE = "based_on"  #: the key that names the bundled settings to begin from
_MAX_BYTES = 100_000


def read_settings(
    typed: str | Path,
    what: str,
    bundled: Collection[str],
    ranges: Mapping[str, tuple[float, float]],
) -> tuple[str | None, dict[str, float]]:
    """The name under `based_on`, and the numbers. A range of two ints takes whole numbers only."""
    path = user_path(typed)
    if not path.is_file():
        raise InputError(
            f"unknown {what} {str(typed)!r}: choose from {', '.join(bundled)}, or name a YAML file"
        )
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(f"{path}: too large; the limit is {_MAX_BYTES:,} bytes")
    base, numbers = None, {}
    try:
        found = entries(compose(path.read_text(encoding="utf-8-sig")), f"the {what}")
        for name, (key, value) in found.items():
            if name == BASE:
                if (base := one_value(value, name).lower()) not in bundled:
                    raise Mistake(value, f"{BASE} must be one of {', '.join(bundled)}")
            elif name in ranges:
                numbers[name] = _number(value, name, *ranges[name])
            else:
                close = difflib.get_close_matches(name.lower(), [BASE, *ranges], 1)
                hint = f"did you mean {close[0]}?" if close else f"choose from {', '.join(ranges)}"
                raise Mistake(key, f"unknown key {name!r} in the {what}; {hint}")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return base, numbers


def _number(node: Node, name: str, low: float, high: float) -> float:
    """Such as 0.002, 2e-3, 1/30 or .inf."""
    text = one_value(node, name)
    above, _, below = text.lower().replace(".inf", "inf").partition("/")
    try:
        value = float(above) / float(below or 1)
    except (ValueError, ZeroDivisionError):
        hint = "with a decimal point" if "," in text else "in SI units"
        raise Mistake(
            node, f"{name} must be a plain number {hint}, not {reprlib.repr(text)}"
        ) from None
    whole = isinstance(low, int) and isinstance(high, int)
    if not low <= value <= high or (whole and not value.is_integer()):
        allowed = f"{'a whole number ' * whole}from {low:g} to {high:g}"
        raise Mistake(node, f"{name} is {value:g}, but must be {allowed}")
    return int(value) if whole else value
