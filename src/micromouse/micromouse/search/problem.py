"""What a search needs to know about a problem."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

State = Any  #: anything hashable
Action = Any
Move = tuple[Action, State, float]  #: what is done, the state it leads to, and its cost


class Problem(ABC):
    """Set `initial`, and write `successors` and `is_goal`. The rest is optional."""

    initial: State

    @abstractmethod
    def successors(self, state: State) -> Iterable[Move]:
        """The moves from a state, the preferred one first. No cost may be negative."""

    @abstractmethod
    def is_goal(self, state: State) -> bool: ...

    def heuristic(self, state: State) -> float:
        """A guess at the cost from here to a goal. A* is optimal if it never guesses too high."""
        return 0

    def goal_states(self) -> Iterable[State]:
        """Every goal, for a search that also works backwards."""
        raise NotImplementedError(
            f"to be searched backwards, {type(self).__name__} needs goal_states"
        )

    def predecessors(self, state: State) -> Iterable[Move]:
        """The moves into a state, each with the state that it comes from."""
        raise NotImplementedError(
            f"to be searched backwards, {type(self).__name__} needs predecessors"
        )
