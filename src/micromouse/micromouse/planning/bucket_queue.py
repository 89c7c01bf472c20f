"""Dial's priority queue (Communications of the ACM 12:11, 1969), for searches that are compiled.

States wait in a ring of buckets, one for each level of cost. Each bucket is a doubly linked list,
so that a state can be added, taken or moved to a cheaper bucket in constant time. The queue is one
array of links: a row for each state, and after those a row for the head of each bucket.
"""

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel

Links = NDArray[np.int32]
_NEXT, _PREVIOUS = 0, 1


@kernel
def new_queue(states: int, longest_edge: float) -> tuple[Links, int]:
    """An empty queue and its number of buckets: a power of two that no edge, in levels, can lap."""
    ring = 16
    while ring < longest_edge + 2:
        ring *= 2
    links = np.empty((states + ring, 2), np.int32)
    for head in range(states, states + ring):
        links[head, _NEXT] = links[head, _PREVIOUS] = head
    return links, ring


@kernel
def push(links: Links, ring: int, state: int, level: int) -> None:
    head = len(links) - ring + (level & (ring - 1))
    following = links[head, _NEXT]
    links[state, _NEXT], links[state, _PREVIOUS] = following, head
    links[following, _PREVIOUS] = links[head, _NEXT] = state


@kernel
def remove(links: Links, state: int) -> None:
    following, preceding = links[state, _NEXT], links[state, _PREVIOUS]
    links[preceding, _NEXT], links[following, _PREVIOUS] = following, preceding


@kernel
def pop(links: Links, ring: int, level: int) -> int:
    """Take the newest state of that level, or -1 if it has none."""
    head = len(links) - ring + (level & (ring - 1))
    state = int(np.int64(links[head, _NEXT]))
    if state == head:
        return -1
    remove(links, state)
    return state
