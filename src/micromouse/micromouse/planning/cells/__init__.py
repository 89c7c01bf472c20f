"""Planners that go from cell to cell: flood fill, A* and the textbook walkers."""
