"""The nodes of a search tree."""

import math
from dataclasses import dataclass, field

from micromouse.search.problem import Action, State


@dataclass(eq=False, slots=True)
class Node:
    """A state, and one path to it."""

    state: State
    parent: "Node | None" = field(default=None, repr=False)
    action: Action = None  #: what led here from the parent
    g: float = 0  #: the cost of the path
    h: float = 0  #: the heuristic's guess at the rest
    depth: int = 0  #: the moves in the path
    backward: bool = False  #: the path begins at a goal

    def path(self) -> list["Node"]:
        """The nodes from the root to this one."""
        nodes = [self]
        while nodes[-1].parent is not None:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]


def cheaper(new: Node, old: Node) -> bool:
    """The same costs added in another order differ in their last digits, which is no gain."""
    return new.g < old.g and not math.isclose(new.g, old.g, rel_tol=1e-13)


class Branch:
    """The states on the path to one node, which keep a tree search from walking in circles."""

    def __init__(self) -> None:
        self._nodes: list[Node] = []
        self.states: set[State] = set()

    def move_to(self, tip: Node) -> None:
        """Change only what differs from the last path: a depth-first step then takes no time."""
        nodes, new = self._nodes, []
        node: Node | None = tip
        while node is not None and (node.depth >= len(nodes) or nodes[node.depth] is not node):
            new.append(node)
            node = node.parent
        while nodes and nodes[-1] is not node:
            self.states.remove(nodes.pop().state)
        nodes += reversed(new)
        self.states.update(node.state for node in new)
