"""The shortest tour of a few towns, beside the tour that greed finds."""

from math import dist

from micromouse.search import Problem, astar, greedy

TOWNS = {"A": (0, 0), "B": (2, 7), "C": (3, 2), "D": (6, 6), "E": (8, 0), "F": (11, 5), "G": (5, 3)}


class Tour(Problem):
    """A state is the present town and the set of those still to visit. Home is visited last."""

    def __init__(self, towns):
        self.towns, self.home = towns, min(towns)
        self.initial = (self.home, frozenset(towns))

    def successors(self, state):
        here, left = state
        for town in sorted(left - {self.home} or left):
            yield town, (town, left - {town}), dist(self.towns[here], self.towns[town])

    def is_goal(self, state):
        return not state[1]

    def heuristic(self, state):
        """Each town that is left must be entered, at best from the nearest one possible."""
        here, left = state
        sources = left - {self.home} | {here}
        return sum(
            min((dist(self.towns[a], self.towns[b]) for a in sources - {b}), default=0)
            for b in sorted(left)
        )


if __name__ == "__main__":
    for strategy in (astar, greedy):
        result = strategy(Tour(TOWNS)).solve()
        print(f"{strategy.__name__}: A", *result.actions, f"is {result.cost:.2f} long")
