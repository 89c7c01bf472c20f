import math
from functools import partial
from itertools import islice, pairwise

import numpy as np
import pytest
from scipy.sparse.csgraph import csgraph_from_dense, dijkstra

from micromouse import search
from micromouse.search import Frontier, Outcome, Problem, Search, cheaper

CHEAPEST = [search.uniform_cost, search.astar, search.bidirectional]
FEWEST = [search.bfs, search.iterative_deepening]
COMPLETE = [
    *CHEAPEST,
    *FEWEST,
    search.dfs,
    search.greedy,
    partial(search.weighted_astar, weight=3),
    partial(search.depth_limited, limit=100),
    partial(search.beam, width=10**6),
]
EVERY = [
    *COMPLETE,
    search.hill_climbing,
    partial(search.beam, width=2),
    partial(search.depth_limited, limit=2),
]


class Graph(Problem):
    def __init__(self, edges, initial, goals, guesses=None):
        self.edges, self.initial, self.goals, self.guesses = edges, initial, goals, guesses or {}

    def successors(self, state):
        return [((a, b), b, cost) for (a, b), cost in self.edges.items() if a == state]

    def predecessors(self, state):
        return [((a, b), a, cost) for (a, b), cost in self.edges.items() if b == state]

    def is_goal(self, state):
        return state in self.goals

    def goal_states(self):
        return self.goals

    def heuristic(self, state):
        return self.guesses.get(state, 0)


def lettered(text, **guesses):
    """From S to G, by edges such as "SA2": from S to A at a cost of 2."""
    return Graph({(e[0], e[1]): int(e[2:] or 1) for e in text.split()}, "S", ["G"], guesses)


class Counting(Problem):
    """An endless line of whole numbers."""

    initial = 0

    def __init__(self, goal=None):
        self.goal = goal

    def successors(self, n):
        return [("+", n + 1, 1)]

    def predecessors(self, n):
        return [("+", n - 1, 1)]

    def is_goal(self, n):
        return n == self.goal

    def goal_states(self):
        return [self.goal]

    def heuristic(self, n):
        return abs(self.goal - n)


def random_graphs(count, most=25):
    """Directed, with loops and free edges. The heuristic is admissible and seldom consistent."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(1, most))
        costs = rng.integers(0, 9, (n, n)) * rng.choice([1, 0.1])
        costs = np.where(rng.random((n, n)) < rng.uniform(1, 3.5) / n, costs, np.inf)
        goals = sorted(set(rng.integers(0, n, rng.integers(1, 3)).tolist()))
        sparse = csgraph_from_dense(costs, null_value=np.inf)
        cost, moves = (dijkstra(sparse, unweighted=flag) for flag in (False, True))
        left = cost[:, goals].min(axis=1)
        guesses = dict(enumerate(np.minimum(left, 50) * rng.random(n)))
        edges = {(a, b): costs[a, b] for a, b in np.argwhere(costs < np.inf).tolist()}
        yield Graph(edges, 0, goals, guesses), left[0], moves[0]


def check_path(graph, result):
    assert result.states[0] == graph.initial and result.states[-1] in graph.goals
    assert result.actions == list(pairwise(result.states))
    assert result.cost == pytest.approx(sum(graph.edges[edge] for edge in result.actions))


@pytest.mark.parametrize("tree", [False, True])
def test_strategies_keep_their_promises_on_random_graphs(tree):
    for graph, cheapest, moves in random_graphs(300, 9 if tree else 25):
        for strategy in EVERY:
            if tree and strategy is search.bidirectional:
                continue
            result = strategy(graph, tree=tree).solve()
            if result.found:
                check_path(graph, result)
            if strategy in COMPLETE:
                assert result.outcome is (
                    Outcome.FOUND if cheapest < math.inf else Outcome.NONE_EXISTS
                )
            if result.outcome is Outcome.NONE_EXISTS:
                assert cheapest == math.inf
            if strategy in CHEAPEST:
                assert result.cost == pytest.approx(cheapest)
            if strategy in FEWEST and result.found:
                assert len(result.actions) == moves[graph.goals].min()


def test_bounds_hold_on_random_graphs():
    for graph, cheapest, moves in random_graphs(300):
        assert search.weighted_astar(graph, 1.5).solve().cost <= 1.5 * cheapest + 1e-9
        for limit in range(5):
            result = search.depth_limited(graph, limit).solve()
            assert result.found == (moves[graph.goals].min() <= limit)
            assert len(result.actions) <= limit
            if not result.found:
                deeper = moves[moves < np.inf].max() > limit
                assert result.outcome is (Outcome.CUT_OFF if deeper else Outcome.NONE_EXISTS)


def test_every_reachable_state_is_listed_once():
    for graph, _, moves in random_graphs(100):
        for strategy in COMPLETE:
            assert sorted(strategy(graph).states()) == np.flatnonzero(moves < np.inf).tolist()


def test_a_tree_search_lists_every_path_without_a_cycle():
    def paths(graph, path):
        if path[-1] in graph.goals:
            yield path
        for _, state, _ in graph.successors(path[-1]):
            if state not in path:
                yield from paths(graph, [*path, state])

    for graph, _, _ in random_graphs(150, 9):
        for strategy in (search.dfs, search.bfs, search.iterative_deepening, search.astar):
            listed = [result.states for result in strategy(graph, tree=True).solutions()]
            assert sorted(listed) == sorted(paths(graph, [0]))


def test_listing_is_lazy_and_says_if_it_was_cut_off():
    assert list(islice(search.bfs(Counting(-1)).states(), 3)) == [0, 1, 2]
    limited = search.bfs(Counting(2), max_nodes=10)
    assert [result.cost for result in limited.solutions()] == [2]
    assert limited.ending is Outcome.CUT_OFF


@pytest.mark.parametrize("strategy", COMPLETE)
def test_the_node_limit_ends_an_endless_search(strategy):
    result = strategy(Counting(-1), max_nodes=50).solve()
    assert (result.outcome, result.expanded, result.states) == (Outcome.CUT_OFF, 50, [])


@pytest.mark.parametrize("tree", [False, True])
def test_depth_is_not_limited_by_recursion(tree):
    assert search.dfs(Counting(30_000), tree=tree).solve().cost == 30_000


def test_astar_reopens_a_state_when_the_heuristic_is_inconsistent():
    result = search.astar(lettered("SA1 SB3 AB1 BG3", A=4), record=True).solve()
    assert (result.states, result.cost) == (list("SABG"), 5)
    assert [step.taken.state for step in result.trace[1:]] == list("SBABG")
    after_a = list(result.trace.snapshots())[3]
    assert [node.state for node in after_a.closed] == list("SA")


def test_a_trace_has_open_and_closed_at_each_step():
    def lists(strategy):
        trace = strategy(lettered("SA SB AC BG"), record=True).solve().trace
        return [
            "|".join("".join(n.state for n in nodes) for nodes in step[1:])
            for step in trace.snapshots()
        ]

    assert lists(search.bfs) == ["S|", "AB|S", "BC|SA", "CG|SAB", "G|SABC", "|SABCG"]
    assert lists(search.dfs) == ["S|", "AB|S", "CB|SA", "B|SAC", "G|SACB", "|SACBG"]


def test_the_trace_agrees_with_the_search():
    for graph, _, _ in random_graphs(60):
        for strategy in EVERY:
            result = strategy(graph, record=True).solve()
            steps = list(result.trace.snapshots())
            assert max(len(step.open) for step in steps) == result.largest_frontier
            for before, after in pairwise(steps):
                if after.taken and strategy is not search.bidirectional:
                    assert after.taken is before.open[0]


def test_a_new_strategy_is_a_new_frontier():
    def dearest_guess_first(problem, **options):
        return Search(problem, Frontier(lambda node: (-node.h,)), cheaper, **options)

    assert dearest_guess_first(lettered("SA SB AG BG", B=1, G=2)).solve().states == list("SBG")


@pytest.mark.parametrize("cost", [-1, math.nan])
def test_a_cost_that_could_make_a_search_endless_is_refused(cost):
    with pytest.raises(ValueError, match="not zero or more"):
        search.uniform_cost(Graph({(0, 1): cost, (1, 0): cost}, 0, [2])).solve()


class TestKnownWeaknesses:
    def test_dfs_takes_the_first_way_however_long(self):
        assert search.dfs(lettered("SA AB BC CG SG")).solve().states == list("SABCG")

    @pytest.mark.parametrize("strategy", FEWEST)
    def test_counting_moves_ignores_costs(self, strategy):
        assert strategy(lettered("SG9 SA AG")).solve().cost == 9

    def test_depth_limited_misses_a_deeper_goal(self):
        assert search.depth_limited(lettered("SA AB BG"), 2).solve().outcome is Outcome.CUT_OFF

    def test_iterative_deepening_repeats_itself(self):
        assert search.iterative_deepening(Counting(20)).solve().expanded == 20 * 21 // 2 + 20

    def test_hill_climbing_stops_in_a_hollow(self):
        result = search.hill_climbing(lettered("SA AB BG", S=3, A=1, B=2)).solve()
        assert (result.outcome, result.states) == (Outcome.STUCK, list("SA"))

    def test_greedy_is_lured_onto_a_dear_road(self):
        assert search.greedy(lettered("SA AG9 SB BG2", A=1, B=2)).solve().cost == 10

    def test_a_beam_drops_the_only_way(self):
        graph = lettered("SA SB SC CG", C=1)
        assert search.beam(graph, 2).solve().outcome is Outcome.STUCK
        assert search.beam(graph, 3).solve().found

    def test_weighted_astar_settles_for_less(self):
        graph = lettered("SG5 SA AG3", A=3)
        assert (search.weighted_astar(graph, 2).solve().cost, search.astar(graph).solve().cost) == (
            5,
            4,
        )
