"""A Pac-Man that can go forward or turn, and must eat all the food."""

from micromouse.search import Problem, astar

BOARD = """
#######
#>  #.#
# #   #
#.  #.#
#######
"""
HEADINGS = {">": (1, 0), "v": (0, 1), "<": (-1, 0), "^": (0, -1)}


class PacMan(Problem):
    """A state is its place, its heading, and the food that is left."""

    def __init__(self, board):
        marks = {(x, y): c for y, row in enumerate(board.splitlines()) for x, c in enumerate(row)}
        self.floor = {place for place, mark in marks.items() if mark != "#"}
        food = frozenset(place for place, mark in marks.items() if mark == ".")
        (start,) = (place for place, mark in marks.items() if mark in HEADINGS)
        self.initial = (start, HEADINGS[marks[start]], food)

    def successors(self, state):
        (x, y), (dx, dy), food = state
        if (ahead := (x + dx, y + dy)) in self.floor:
            yield "forward", (ahead, (dx, dy), food - {ahead}), 1
        yield "left", ((x, y), (dy, -dx), food), 1
        yield "right", ((x, y), (-dy, dx), food), 1

    def is_goal(self, state):
        return not state[2]

    def heuristic(self, state):
        """It must at least get to the farthest food."""
        (x, y), _, food = state
        return max((abs(x - fx) + abs(y - fy) for fx, fy in food), default=0)


if __name__ == "__main__":
    result = astar(PacMan(BOARD)).solve()
    print(f"{result.cost} moves:", *result.actions)
