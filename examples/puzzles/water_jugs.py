"""With jugs of 4 and 3 litres and a tap, leave 2 litres in one and the other empty."""

from micromouse.search import Problem, iterative_deepening


class Jugs(Problem):
    """A state is the litres in the big jug and in the small one."""

    initial = (0, 0)

    def __init__(self, big=4, small=3, wanted=2):
        self.big, self.small, self.wanted = big, small, wanted

    def successors(self, state):
        big, small = state
        down, up = min(big, self.small - small), min(small, self.big - big)
        yield "fill the big jug", (self.big, small), 1
        yield "fill the small jug", (big, self.small), 1
        yield "empty the big jug", (0, small), 1
        yield "empty the small jug", (big, 0), 1
        yield "pour big into small", (big - down, small + down), 1
        yield "pour small into big", (big + up, small - up), 1

    def is_goal(self, state):
        return sorted(state) == [0, self.wanted]


if __name__ == "__main__":
    result = iterative_deepening(Jugs()).solve()
    for action, state in zip(result.actions, result.states[1:], strict=True):
        print(f"{action:20}", state)
