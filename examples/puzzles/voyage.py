"""Rebuild a ship's voyage from each port's log of where it sailed next. The logs have no dates."""

from micromouse.search import Problem, dfs

LOGS = {
    "Bergen": ["Hull", "Riga"],
    "Hull": ["Bergen", "Cadiz"],
    "Riga": ["Hull"],
    "Cadiz": ["Bergen"],
}


class Voyage(Problem):
    """A state is the ship's port and the departures not yet accounted for."""

    def __init__(self, logs, first_port):
        legs = sorted((port, bound) for port, log in logs.items() for bound in log)
        self.initial = (first_port, tuple(legs))

    def successors(self, state):
        port, legs = state
        for leg in sorted(set(legs)):  # two like entries in a log make one choice
            if leg[0] == port:
                i = legs.index(leg)
                yield leg[1], (leg[1], legs[:i] + legs[i + 1 :]), 1

    def is_goal(self, state):
        return not state[1]


def voyages(logs, first_port):
    """Many paths end in the same state, so only a tree search finds them all."""
    for result in dfs(Voyage(logs, first_port), tree=True).solutions():
        yield [first_port, *result.actions]


if __name__ == "__main__":
    for ports in voyages(LOGS, "Bergen"):
        print(" - ".join(ports))
