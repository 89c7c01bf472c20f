"""The colours of every picture and page. They stay apart for colour-blind readers."""

FLOOR = "#ffffff"
WALL = "#25303b"
UNKNOWN = "#d5dae0"
START = "#cfe5f7"
GOAL = "#c9ecd4"
TRAIL = "#9fb0c0"
ROUTE = "#d6336c"
OPEN = "#ffd166"
CLOSED = "#b9d6ee"
CLOSED_BACKWARD = "#d9c9f0"
LINES = ("#d6336c", "#0072b2", "#e69f00", "#009e73")
SPEED = "viridis"  #: a matplotlib colour map
