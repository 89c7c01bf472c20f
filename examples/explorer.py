"""An explorer that goes to and fro until it knows a shortest route.

micromouse race classic-1 --explorer examples/explorer.py
"""

from micromouse import flood, load_maze, load_robot, race


class ToAndFro:
    def __init__(self):
        self.homeward = False

    def next_cells(self, maze, cell, heading):
        if cell in maze.goals or cell == maze.start:
            self.homeward = cell in maze.goals
        x, y = maze.start
        if flood(maze)[y, x] == flood(maze, unknown_is_open=True)[y, x]:
            return []  # no unknown wall can hide a shorter route
        trip = maze.with_ends(goals=[maze.start]) if self.homeward else maze
        moves = flood(trip, unknown_is_open=True)
        ways = [other for _, other in maze.exits(cell, unknown_is_open=True)]
        return [cell, min(ways, key=lambda other: moves[other[1], other[0]])]


if __name__ == "__main__":
    print(race(load_maze("small-2"), load_robot("club"), explorer=ToAndFro))
