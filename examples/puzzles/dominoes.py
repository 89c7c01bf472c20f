"""Lay all the dominoes in one chain: by search, and by a test that makes search needless."""

from collections import Counter

from micromouse.search import Problem, bfs, dfs

TILES = [(1, 2), (2, 3), (3, 1), (3, 3), (3, 4), (4, 5), (5, 3), (1, 6)]


class Chain(Problem):
    """A state is the number at the chain's open end and the tiles that are left."""

    def __init__(self, tiles):
        self.initial = (None, tuple(sorted(tiles)))

    def successors(self, state):
        end, tiles = state
        for i, tile in enumerate(tiles):
            for near, far in (tile, tile[::-1]):
                if end in (None, near):
                    yield (near, far), (far, tiles[:i] + tiles[i + 1 :]), 1

    def is_goal(self, state):
        return not state[1]


class Numbers(Problem):
    """The graph whose points are numbers and whose edges are tiles."""

    def __init__(self, tiles):
        self.tiles, self.initial = tiles, tiles[0][0]

    def successors(self, number):
        return [(tile, sum(tile) - number, 1) for tile in self.tiles if number in tile]

    def is_goal(self, number):
        return False


def has_chain(tiles):
    """A chain is an Euler path: the graph is in one piece, and at most two numbers are odd."""
    counts = Counter(number for tile in tiles for number in tile)
    joined = not tiles or set(bfs(Numbers(tiles)).states()) == set(counts)
    return joined and sum(count % 2 for count in counts.values()) <= 2


if __name__ == "__main__":
    for tiles in (TILES, [*TILES, (2, 4)]):
        result = dfs(Chain(tiles)).solve()
        print(f"Euler says {has_chain(tiles)}. Search, after {result.expanded} nodes, says:")
        print("   ", result.outcome.value, *result.actions)
