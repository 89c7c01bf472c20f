"""Least-time search over straights and diagonals.

Any route is a series of *zigzags* joined by *straights*. A zigzag is a row of cells that turn left
and right by turns: one cell is a 90 degree corner, and more are a diagonal, entered and left by 45
degrees. Two zigzags with no cell between them turn the same way twice, which makes the 135 and 180
degree turns and the 90 between diagonals. Each straight or zigzag is one edge of the search,
so that its cost includes its acceleration and braking.

A state is a cell, a heading and a hand (LEFT or RIGHT), in one of two layers:

    LEAVING     has just turned that hand in the cell, and leaves it on that heading
    ENTERING    enters the cell on that heading, and is about to turn that hand

Straights lead from the first layer to the second, and zigzags lead back.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, Lattice
from micromouse.planning.bucket_queue import new_queue, pop, push, remove

Ints = NDArray[np.int64]

LEFT, RIGHT = 0, 1
LEAVING, ENTERING = 0, 8  #: what its layer adds to the number of a state
STATES = 16  #: in a cell
GOAL = 16  #: beside a bit for each open heading, in a cell's exits

# The rows of a table of costs, in seconds. The column is the edge's length in cells.
OPPOSITE, SAME = 0, 1  #: a straight, by whether the turns at its ends are of one hand
ZIGZAG = 2
START = 3  #: getting under way; here the column is the quarter turns to spin first
FINISH = 4  #: a straight into the goal; the next rows are for each further cell to stop in
MOST_DEPTH = 8
SETTLED = 3  #: the length from which an edge's cost grows steadily


class Tree(NamedTuple):
    """What a search found."""

    cells: Ints  #: of the best route; none if there is no route, or going backward
    best: float  #: that route's time
    expanded: int
    time: Floats  #: of each state
    parent: NDArray[np.int32]  #: of each state, or -1 at a root and where the search never came
    exits: Ints  #: of each cell


@kernel
def search(
    lattice: Lattice,
    goals: Ints,
    start_x: int,
    start_y: int,
    facing: int,
    costs: Floats,
    backward: bool,
    reach: float,
) -> tuple[Ints, float, int, Floats, NDArray[np.int32], Ints]:
    """Dijkstra's search from the start, to `reach` times the best route's time.

    Or `backward` from the goal, to `reach` seconds. It returns the fields of a `Tree`, as a plain
    tuple because numba is slow to hand back a named one.
    """
    width, longest = lattice.shape[1] // 2, costs.shape[1]
    exits = _exits(lattice, goals)
    states = STATES * len(exits)
    time, parent = np.empty(states), np.empty(states, np.int32)
    for state in range(states):
        time[state], parent[state] = math.inf, -1

    # No edge is as short as a bucket, so the order within one does not matter.
    shortest_edge, straight_pace, zigzag_pace = _bounds(costs, backward)
    bucket_time = 0.99 * shortest_edge
    longest_edge = costs[FINISH, -1] + costs[SAME, -1] + costs[ZIGZAG, -1] + costs[START, 2]
    queue, ring = new_queue(states, longest_edge / bucket_time)

    waiting = 0
    for i in range(len(goals) if backward else 1):
        cell = goals[i, 1] * width + goals[i, 0] if backward else start_y * width + start_x
        for state in range(STATES * cell, STATES * cell + ENTERING):
            _, heading, _ = unpack(state)
            if exits[cell] >> heading & 1:
                quarter_turns = min((heading - facing) & 3, (facing - heading) & 3)
                time[state], parent[state] = 0.0 if backward else costs[START, quarter_turns], -1
                push(queue, ring, state, int(time[state] / bucket_time))
                waiting += 1

    best, last_state, last_cell = math.inf, -1, -1
    bucket = expanded = 0
    while waiting and bucket * bucket_time < (reach if backward else best * reach):
        origin = pop(queue, ring, bucket)
        if origin < 0:
            bucket += 1
            continue
        waiting -= 1
        expanded += 1

        cell, heading, last_hand = unpack(origin)
        step = cell_step(heading, width)
        from_goal = exits[cell] & GOAL  # going backward, the first straight is the finish
        finish_row = FINISH + goal_depth(exits, cell, heading ^ 2, width) if from_goal else FINISH
        last_straight = longest
        for straight in range(longest):
            cell += step
            if exits[cell] & GOAL:
                row = FINISH + goal_depth(exits, cell, heading, width)
                total = time[origin] + costs[row, straight]
                if total < best and not backward:
                    best, last_state, last_cell = total, origin, cell
                break
            for first_hand in range(2):
                if not exits[cell] >> turned(heading, first_hand) & 1:
                    continue
                row = SAME if first_hand == last_hand else OPPOSITE
                entered = time[origin] + costs[finish_row if from_goal else row, straight]
                entry = pack(cell, heading, first_hand) + ENTERING
                if entered >= time[entry]:
                    continue
                time[entry], parent[entry] = entered, origin

                # An ENTERING state has one zigzag ahead of it, so it skips the queue.
                corner, way, hand, last_zigzag = cell, heading, first_hand, longest
                for zigzag in range(1, longest):
                    way = turned(way, hand)
                    if exits[corner] & GOAL or not exits[corner] >> way & 1:
                        break
                    state, total = pack(corner, way, hand), entered + costs[ZIGZAG, zigzag]
                    corner += cell_step(way, width)
                    # With only the opposite turn ahead, or none, the zigzag cannot end here.
                    onward = GOAL | 1 << way | 1 << turned(way, hand)
                    if total < time[state] and (backward or exits[corner] & onward):
                        if time[state] < math.inf:
                            remove(queue, state)
                        else:
                            waiting += 1
                        time[state], parent[state] = total, entry
                        push(queue, ring, state, int(total / bucket_time))
                    hand ^= 1
                    if zigzag == last_zigzag:
                        break
                    # Give way to a rival, as straights do below.
                    rival = time[pack(corner, heading, first_hand) + ENTERING]
                    if hand == first_hand and rival < entered + zigzag * zigzag_pace:
                        last_zigzag = min(last_zigzag, zigzag + SETTLED)
            if straight == last_straight or not exits[cell] >> heading & 1:
                break
            # A state ahead that is reached sooner than this straight could pass it will do better
            # from there on. Giving way to it keeps the search linear in a maze with few walls.
            rival = time[pack(cell, heading, last_hand)]
            if rival < time[origin] + (straight + 1) * straight_pace:
                last_straight = min(last_straight, straight + SETTLED)
    return trace(parent, last_state, last_cell, width), best, expanded, time, parent, exits


@kernel
def pack(cell: int, heading: int, hand: int) -> int:
    """The number of a LEAVING state. Add ENTERING for the other layer's."""
    return STATES * cell + 2 * heading + hand


@kernel
def unpack(state: int) -> tuple[int, int, int]:
    """A state's cell, heading and hand."""
    return state >> 4, state >> 1 & 3, state & 1


@kernel
def trace(parent: NDArray[np.int32], last_state: int, last_cell: int, width: int) -> Ints:
    """The (x, y) of each cell from the search's root to `last_cell`.

    That cell is `last_state`'s own or, from a LEAVING state, any straight ahead of it.
    """
    cells = np.empty(len(parent) // 2, np.int64)
    count, state, cell = 0, last_state, last_cell
    heading = hand = 0
    while state >= 0:
        if not state & ENTERING:
            _, heading, hand = unpack(state)
        while cell != state // STATES:
            if state & ENTERING:  # walk back down the zigzag
                hand ^= 1
                heading = turned(heading, hand)
            cells[count] = cell
            count += 1
            cell -= cell_step(heading, width)
        state = int(np.int64(parent[state]))
    if last_state >= 0:
        cells[count] = cell
        count += 1
    route = np.empty((count, 2), np.int64)
    for i in range(count):
        route[i, 0], route[i, 1] = cells[count - 1 - i] % width, cells[count - 1 - i] // width
    return route


@kernel
def turned(heading: int, hand: int) -> int:
    return (heading + 1 + 2 * hand) & 3


@kernel
def cell_step(heading: int, width: int) -> int:
    """What a move on that heading adds to a cell's number, y * width + x."""
    return (width if heading & 1 else 1) * (1 - (heading & 2))


@kernel
def goal_depth(exits: Ints, cell: int, heading: int, width: int) -> int:
    """How many more goal cells lie straight ahead of this one."""
    count = 0
    while count < MOST_DEPTH and exits[cell] >> heading & 1:
        cell += cell_step(heading, width)
        if not exits[cell] & GOAL:
            break
        count += 1
    return count


@kernel
def _bounds(costs: Floats, backward: bool) -> tuple[float, float, float]:
    """The least cost of a straight with a zigzag, and the least that a cell adds to each."""
    straight = zigzag = straight_pace = zigzag_pace = math.inf
    last = costs.shape[1] - 1
    for row in range(len(costs)):
        if row == ZIGZAG:
            for length in range(1, last + 1):
                zigzag = min(zigzag, costs[row, length])
                if length >= SETTLED + 2:
                    zigzag_pace = min(
                        zigzag_pace, (costs[row, length] - costs[row, length - 2]) / 2
                    )
        elif row != START:
            # Each further cell adds no more than the one before, since the robot is faster.
            straight_pace = min(straight_pace, costs[row, last] - costs[row, last - 1])
            for length in range(last + 1 if backward or row < FINISH else 0):
                straight = min(straight, costs[row, length])
    return straight + zigzag, straight_pace, zigzag_pace


@kernel
def _exits(lattice: Lattice, goals: Ints) -> Ints:
    """A bit for each heading that leads from each cell to another, and the GOAL bit."""
    height, width = lattice.shape[0] // 2, lattice.shape[1] // 2
    exits = np.empty(width * height, np.int64)
    for y in range(height):
        for x in range(width):
            row, column = 2 * y + 1, 2 * x + 1
            exits[y * width + x] = (
                ((lattice[row, column + 1] == OPEN) & (x < width - 1))
                + 2 * ((lattice[row + 1, column] == OPEN) & (y < height - 1))
                + 4 * ((lattice[row, column - 1] == OPEN) & (x > 0))
                + 8 * ((lattice[row - 1, column] == OPEN) & (y > 0))
            )
    for i in range(len(goals)):
        exits[goals[i, 1] * width + goals[i, 0]] |= GOAL
    return exits
