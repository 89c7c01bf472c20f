"""Missionaries and cannibals cross a river. On neither bank may cannibals be the majority."""

from micromouse.search import Problem, bfs


class Crossing(Problem):
    """A state counts the missionaries, cannibals and boats on the near bank."""

    def __init__(self, each=3, seats=2):
        self.each, self.initial = each, (each, each, 1)
        self.loads = [(m, c) for m in range(seats + 1) for c in range(seats + 1 - m) if m + c]

    def successors(self, state):
        missionaries, cannibals, boat = state
        sign = -1 if boat else 1
        for load in self.loads:
            m, c = missionaries + sign * load[0], cannibals + sign * load[1]
            if safe(m, c) and safe(self.each - m, self.each - c):
                yield load, (m, c, 1 - boat), 1

    def is_goal(self, state):
        return state == (0, 0, 0)


def safe(missionaries, cannibals):
    return cannibals >= 0 and (missionaries == 0 or missionaries >= cannibals)


if __name__ == "__main__":
    result = bfs(Crossing()).solve()
    print(f"{result.cost} crossings, as (missionaries, cannibals):", *result.actions)
    print("With four of each:", bfs(Crossing(4)).solve().outcome.value)
