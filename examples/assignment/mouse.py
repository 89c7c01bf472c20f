"""Assignment: teach the robot to search a maze. Hand in this file.

    pytest  # what is left to do
    micromouse race small-2 --explorer mouse.py --plot race.html  # watch it

This mouse wanders at random, which will do in a small maze. Change `next_cells` to pass the rest.
"""

import random


class Mouse:
    def next_cells(self, maze, cell, heading):
        """The cells to go through, beginning with `cell`, or [] to end the search."""
        if cell in maze.goals:
            return []
        exits = list(maze.exits(cell, unknown_is_open=True))
        onward = [other for side, other in exits if side != (heading + 2) % 4]
        return [cell, random.choice(onward or [other for _, other in exits])]
