"""Conditions from a user's YAML file."""

from dataclasses import asdict, replace
from pathlib import Path

from micromouse.settings_file import read_settings
from micromouse.sim.conditions import SEVERITY, Conditions, named_conditions

# Far beyond any robot that could race, and yet short of millimetres, degrees and percentages
_MOST = {"ir_faulty": 1.0, "misplacement": 0.01, "start_offset": 0.04, "reading_age_periods": 10.0}
_MOST_TICKS = 20.0


def load_conditions(choice: str | Path | Conditions) -> Conditions:
    """`ideal`, `standard`, `harsh`, or a file that gives the errors which are not standard."""
    if isinstance(choice, Conditions) or choice in SEVERITY:
        return named_conditions(choice if isinstance(choice, Conditions) else str(choice))
    ranges = {name: (0.0, _most(name, usual)) for name, usual in asdict(Conditions()).items()}
    base, numbers = read_settings(choice, "conditions", SEVERITY, ranges)
    return replace(named_conditions(base or "standard"), **numbers)


def _most(name: str, usual: float) -> float:
    return _MOST.get(name, _MOST_TICKS if "ticks" in name else min(max(25 * usual, 0.1), 0.9))
