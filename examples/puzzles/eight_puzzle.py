"""The 8-puzzle, and how much work a better heuristic saves."""

from micromouse.search import Problem, astar

SOLVED = "12345678 "  # row by row
HARDEST = "8672543 1"  # one of the two boards that need 31 moves


def moves_apart(a, b):
    return abs(a // 3 - b // 3) + abs(a % 3 - b % 3)


NEIGHBOURS = [[b for b in range(9) if moves_apart(a, b) == 1] for a in range(9)]


def misplaced(board):
    """Each tile that is out of place needs at least one move."""
    return sum(tile not in (" ", wanted) for tile, wanted in zip(board, SOLVED, strict=True))


def manhattan(board):
    """Each tile needs at least the moves that would take it home on an empty board."""
    return sum(moves_apart(i, SOLVED.index(tile)) for i, tile in enumerate(board) if tile != " ")


class Puzzle(Problem):
    def __init__(self, board, guess=lambda board: 0):
        self.initial, self.guess = board, guess

    def successors(self, board):
        for place in NEIGHBOURS[board.index(" ")]:
            tile = board[place]
            yield tile, board.replace(tile, "_").replace(" ", tile).replace("_", " "), 1

    def is_goal(self, board):
        return board == SOLVED

    def heuristic(self, board):
        return self.guess(board)


if __name__ == "__main__":
    for guess in (manhattan, misplaced):
        result = astar(Puzzle("7245 6831", guess)).solve()
        print(f"{guess.__name__}: {result.cost} moves, {result.expanded:,} nodes expanded")
