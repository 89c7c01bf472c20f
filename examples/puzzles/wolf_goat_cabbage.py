"""Ferry a wolf, a goat and a cabbage over a river, one at a time, with nothing eaten."""

from micromouse.search import Problem, bfs

EVERYONE = frozenset({"farmer", "wolf", "goat", "cabbage"})
MEALS = ({"wolf", "goat"}, {"goat", "cabbage"})


class River(Problem):
    """A state is the set of those on the near bank."""

    initial = EVERYONE

    def successors(self, near):
        bank = near if "farmer" in near else EVERYONE - near
        for passenger in sorted(bank):  # the farmer as his own passenger crosses alone
            boat = {"farmer", passenger}
            if not any(meal <= bank - boat for meal in MEALS):
                yield passenger, near ^ boat, 1

    def is_goal(self, near):
        return not near


if __name__ == "__main__":
    result = bfs(River()).solve()
    print(f"{result.cost} crossings:", ", ".join(result.actions))
    print(len(list(bfs(River()).states())), "states can be reached")
