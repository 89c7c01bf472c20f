"""A user's conditions or rules: a YAML file of numbers, each of which replaces a default."""

from collections.abc import Collection, Mapping
from pathlib import Path

from micromouse.errors import InputError
from micromouse.resources import user_path
from micromouse.yaml_tree import Mistake, compose, entries, number, one_value, read_text, suggest

BASE = "based_on"  #: the key that names the bundled settings to begin from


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
    text, base, numbers = read_text(path), None, {}
    try:
        for name, (key, value) in entries(compose(text), f"the {what}").items():
            if name == BASE:
                if (base := one_value(value, name).lower()) not in bundled:
                    raise Mistake(value, f"{BASE} must be one of {', '.join(bundled)}")
            elif name in ranges:
                low, high = ranges[name]
                whole = isinstance(low, int) and isinstance(high, int)
                numbers[name] = number(value, name, low, high, whole=whole)
            else:
                hint = suggest(name, [BASE, *ranges])
                raise Mistake(key, f"unknown key {name!r} in the {what}; {hint}")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return base, numbers
