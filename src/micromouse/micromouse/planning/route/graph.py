"""Least-time search over straights and diagonals.

Any route is a series of *zigzags* joined by *straights*. A zigzag is a run of cells that turn left
and right by turns: one cell is a 90 degree corner, and more are a diagonal, entered and left by 45
degrees. Two zigzags with no cell between them turn the same way twice, which makes the 135 and 180
degree turns and the 90 between diagonals. Each run is one edge of the search, so that it can be
priced whole, with its acceleration and braking.

A state is a cell, a heading and a hand (LEFT or RIGHT), in one of two layers:

    LEAVING     has just turned that hand in the cell, and leaves it on that heading
    ENTERING    enters the cell on that heading, and is about to turn that hand

Straights lead from the first layer to the second, and zigzags lead back.
"""

import math

import numpy as np
from numpy.typing import NDArray

from micromouse.jit import kernel
from micromouse.maze.geometry import Floats
from micromouse.maze.walls import OPEN, Lattice

Ints = NDArray[np.int64]

LEFT, RIGHT = 0, 1
LEAVING, ENTERING = 0, 1
GOAL = 16  #: beside a bit for each open heading, in a cell's exits

# The rows of a table of prices, in seconds. The column is the run's length in cells.
OPPOSITE, SAME = 0, 1  #: a straight, by whether the turns at its ends are of one hand
ZIGZAG = 2
START = 3  #: getting under way; here the column is the quarter turns to spin first
FINISH = 4  #: a straight into the goal; the next rows are for each further cell of room to stop
MOST_ROOM = 8
SETTLED = 3  #: the length from which a run's price grows steadily


@kernel
def search(
    lattice: Lattice,
    goals: Ints,
    start_x: int,
    start_y: int,
    facing: int,
    prices: Floats,
    backward: bool,
    reach: float,
) -> tuple[Ints, float, int, Floats, NDArray[np.int32], Ints]:
    """Dijkstra's search from the start, to `reach` times the best route's time.

    Or `backward` from the goal, to `reach` seconds.

    Returns the best route's cells (none if there is no route, or going backward) and time, the
    number of states expanded, every state's time and parent, and every cell's exits.
    """
    width = lattice.shape[1] // 2
    exits = _exits(lattice, goals)
    states = 16 * len(exits)
    time, parent = np.empty(states), np.empty(states, np.int32)
    for state in range(states):
        time[state] = math.inf

    # Dial's queue: a ring of buckets, each a doubly linked list whose head follows the states.
    # No edge is as short as a bucket, so the order within one does not matter.
    least_run, straight_pace, zigzag_pace = _bounds(prices, backward)
    bucket_time = 0.99 * least_run
    longest = prices[FINISH, -1] + prices[SAME, -1] + prices[ZIGZAG, -1] + prices[START, 2]
    ring = 16
    while ring < longest / bucket_time + 2:
        ring *= 2
    links = np.empty((states + ring, 2), np.int32)
    for head in range(states, states + ring):
        links[head, 0] = links[head, 1] = head

    waiting = 0
    for i in range(len(goals) if backward else 1):
        cell = goals[i, 1] * width + goals[i, 0] if backward else start_y * width + start_x
        for way in range(8):
            heading, state = way >> 1, 16 * cell + way
            if exits[cell] >> heading & 1:
                spin = min((heading - facing) & 3, (facing - heading) & 3)
                time[state], parent[state] = 0.0 if backward else prices[START, spin], -1
                _link(links, state, states + int(time[state] / bucket_time))
                waiting += 1

    best, last_state, last_cell = math.inf, -1, -1
    bucket = expanded = 0
    while waiting and bucket * bucket_time < (reach if backward else best * reach):
        head = states + (bucket & (ring - 1))
        origin = int(np.int64(links[head, 0]))
        if origin == head:
            bucket += 1
            continue
        _unlink(links, origin)
        waiting -= 1
        expanded += 1

        cell, heading, last_hand = origin >> 4, origin >> 1 & 3, origin & 1
        step = cell_step(heading, width)
        from_goal = FINISH + room(exits, cell, heading ^ 2, width) if exits[cell] & GOAL else 0
        last_straight = prices.shape[1]
        for straight in range(prices.shape[1]):
            cell += step
            if exits[cell] & GOAL:
                total = time[origin] + prices[FINISH + room(exits, cell, heading, width), straight]
                if total < best and not backward:
                    best, last_state, last_cell = total, origin, cell
                break
            for first_hand in range(2):
                if not exits[cell] >> turned(heading, first_hand) & 1:
                    continue
                row = from_goal if from_goal else SAME if first_hand == last_hand else OPPOSITE
                entered = time[origin] + prices[row, straight]
                entry = 16 * cell + 8 * ENTERING + 2 * heading + first_hand
                if entered >= time[entry]:
                    continue
                time[entry], parent[entry] = entered, origin

                # An ENTERING state has one zigzag ahead of it, so it skips the queue.
                corner, way, hand, last_zigzag = cell, heading, first_hand, prices.shape[1]
                for zigzag in range(1, prices.shape[1]):
                    way = turned(way, hand)
                    if exits[corner] & (GOAL | 1 << way) != 1 << way:
                        break
                    state, total = 16 * corner + 2 * way + hand, entered + prices[ZIGZAG, zigzag]
                    corner += cell_step(way, width)
                    # With only the opposite turn ahead, or none, the zigzag cannot end here.
                    onward = GOAL | 1 << way | 1 << turned(way, hand)
                    if total < time[state] and (backward or exits[corner] & onward):
                        if time[state] < math.inf:
                            _unlink(links, state)
                        else:
                            waiting += 1
                        time[state], parent[state] = total, entry
                        _link(links, state, states + (int(total / bucket_time) & (ring - 1)))
                    hand ^= 1
                    if zigzag == last_zigzag:
                        break
                    rival = time[16 * corner + (entry & 15)]  # as for straights, below
                    if hand == first_hand and rival < entered + zigzag * zigzag_pace:
                        last_zigzag = min(last_zigzag, zigzag + SETTLED)
            if straight == last_straight or not exits[cell] >> heading & 1:
                break
            # A state ahead that is reached sooner than this straight could pass it will do better
            # from there on. Giving way to it keeps the search linear in a maze with few walls.
            if time[16 * cell + (origin & 7)] < time[origin] + (straight + 1) * straight_pace:
                last_straight = min(last_straight, straight + SETTLED)
    return trace(parent, last_state, last_cell, width), best, expanded, time, parent, exits


@kernel
def trace(parent: NDArray[np.int32], last_state: int, last_cell: int, width: int) -> Ints:
    """The (x, y) of each cell from the search's root to `last_cell`.

    That cell is `last_state`'s own or, from a LEAVING state, any straight ahead of it.
    """
    cells = np.empty(len(parent) // 2, np.int64)
    count, state, cell = 0, last_state, last_cell
    heading = hand = 0
    while state >= 0:
        if not state & 8 * ENTERING:
            heading, hand = state >> 1 & 3, state & 1
        while cell != state >> 4:
            if state & 8 * ENTERING:  # walk back down the zigzag
                hand ^= 1
                heading = turned(heading, hand)
            cells[count] = cell
            count += 1
            cell -= cell_step(heading, width)
        state = int(np.int64(parent[state]))
    cells[count] = cell
    count += last_state >= 0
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
def room(exits: Ints, cell: int, heading: int, width: int) -> int:
    """How many more goal cells lie straight ahead of this one."""
    count = 0
    while count < MOST_ROOM and exits[cell] >> heading & 1:
        cell += cell_step(heading, width)
        if not exits[cell] & GOAL:
            break
        count += 1
    return count


@kernel
def _bounds(prices: Floats, backward: bool) -> tuple[float, float, float]:
    """The least price of a straight with a zigzag, and the least that a cell adds to each."""
    straight = zigzag = straight_pace = zigzag_pace = math.inf
    last = prices.shape[1] - 1
    for row in range(len(prices)):
        if row == ZIGZAG:
            for run in range(1, last + 1):
                zigzag = min(zigzag, prices[row, run])
                if run >= SETTLED + 2:
                    zigzag_pace = min(zigzag_pace, (prices[row, run] - prices[row, run - 2]) / 2)
        elif row != START:
            # Each further cell adds no more than the one before, since the robot is faster.
            straight_pace = min(straight_pace, prices[row, last] - prices[row, last - 1])
            for run in range(last + 1 if backward or row < FINISH else 0):
                straight = min(straight, prices[row, run])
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


@kernel
def _link(links: NDArray[np.int32], state: int, head: int) -> None:
    following = links[head, 0]
    links[state, 0], links[state, 1] = following, head
    links[following, 1] = links[head, 0] = state


@kernel
def _unlink(links: NDArray[np.int32], state: int) -> None:
    following, preceding = links[state, 0], links[state, 1]
    links[preceding, 0], links[following, 1] = following, preceding
