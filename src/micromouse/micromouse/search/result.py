"""How a search ends."""

from dataclasses import dataclass
from enum import Enum

from micromouse.search.problem import Action, State
from micromouse.search.trace import Trace


class Outcome(Enum):
    FOUND = "found"
    NONE_EXISTS = "none exists"  #: every reachable state was tried
    CUT_OFF = "cut off"  #: a limit on nodes or depth ended the search
    STUCK = "stuck"  #: the strategy threw away choices, and those that it kept led nowhere


@dataclass(frozen=True)
class Result:
    outcome: Outcome
    states: list[State]  #: from the initial state to a goal, or to where it stuck; else empty
    actions: list[Action]
    cost: float  #: infinite unless a goal was found
    expanded: int  #: nodes whose successors were generated
    largest_frontier: int
    trace: Trace | None = None  #: if the search was asked to `record`

    @property
    def found(self) -> bool:
        return self.outcome is Outcome.FOUND
