"""Every way to place eight queens so that none attacks another."""

from micromouse.search import Problem, dfs


class Queens(Problem):
    """A state is the column of the queen in each row that has one so far."""

    initial = ()

    def __init__(self, size=8):
        self.size = size

    def successors(self, queens):
        for column in range(self.size):
            rows_away = enumerate(reversed(queens), 1)
            if all(abs(column - other) not in (0, away) for away, other in rows_away):
                yield column, (*queens, column), 1

    def is_goal(self, queens):
        return len(queens) == self.size


if __name__ == "__main__":
    boards = [result.states[-1] for result in dfs(Queens(), tree=True).solutions()]
    print(len(boards), "solutions. The first:")
    for column in boards[0]:
        print(". " * column + "Q" + " ." * (7 - column))
