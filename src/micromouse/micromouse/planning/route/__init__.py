"""The fastest discrete route, over straights and diagonals."""
