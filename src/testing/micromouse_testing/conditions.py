"""Conditions with one error at a time, so that its size can be measured."""

from dataclasses import replace

from micromouse.sim.conditions import Conditions, named_conditions


def only(*standard, **given):
    """Ideal conditions, but for those named, which are standard, and those given."""
    given |= {name: getattr(Conditions(), name) for name in standard}
    return replace(named_conditions("ideal"), **given)
