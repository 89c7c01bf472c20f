"""OPEN and CLOSED at each step of a search.

A trace stores what each step changed, so it grows with the search and not with its square.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from micromouse.search.node import Node

Rank = tuple[float, ...]  #: a node's place in OPEN: the least is taken first


@dataclass(slots=True)
class Step:
    """One node goes from OPEN to CLOSED. With no node, the search begins, or begins again."""

    taken: Node | None
    opened: dict[Node, Rank] = field(default_factory=dict)
    dropped: list[Node] = field(default_factory=list)  #: these leave whichever list they are in
    note: str = ""


class Snapshot(NamedTuple):
    taken: Node | None
    open: list[Node]  #: the next to be taken is first
    closed: list[Node]  #: in the order taken


class Trace(list[Step]):
    def snapshots(self) -> Iterator[Snapshot]:
        """The two lists as they stand after each step."""
        waiting: dict[Node, Rank] = {}
        closed: dict[Node, None] = {}
        for step in self:
            if step.taken is None:
                waiting, closed = {}, {}
            else:
                waiting.pop(step.taken, None)
                closed[step.taken] = None
            waiting.update(step.opened)
            for node in step.dropped:
                waiting.pop(node, None)
                closed.pop(node, None)
            yield Snapshot(step.taken, sorted(waiting, key=waiting.__getitem__), list(closed))
