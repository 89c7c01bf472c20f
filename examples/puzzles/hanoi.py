"""The towers of Hanoi, searched from both ends."""

from itertools import permutations

from micromouse.search import Problem, bidirectional


class Hanoi(Problem):
    """A state names the peg of each disc, from the smallest to the largest."""

    def __init__(self, discs):
        self.initial, self.goal = "A" * discs, "C" * discs

    def successors(self, pegs):
        for source, target in permutations("ABC", 2):
            disc = pegs.find(source)  # the smallest on that peg
            if disc >= 0 and target not in pegs[:disc]:
                yield source + target, pegs.replace(source, target, 1), 1

    def is_goal(self, pegs):
        return pegs == self.goal

    def goal_states(self):
        return [self.goal]

    def predecessors(self, pegs):
        return [(move[::-1], before, cost) for move, before, cost in self.successors(pegs)]


if __name__ == "__main__":
    result = bidirectional(Hanoi(4)).solve()
    print(f"{result.cost} moves:", *result.actions)
