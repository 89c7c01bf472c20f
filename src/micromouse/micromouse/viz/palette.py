"""The colours of every picture and page."""

FLOOR = "#ffffff"
WALL = "#25303b"
UNKNOWN = "#d5dae0"
START = "#cfe5f7"
GOAL = "#c9ecd4"
TRAIL = "#9fb0c0"
ROUTE = "#d6336c"
ROUTE_BEHIND = "#ee8fb0"  #: under figures
OPEN = "#ffd166"
CLOSED = "#b9d6ee"
CLOSED_BACKWARD = "#d9c9f0"
FAINT = "#5c6773"  #: lesser text
PANEL = "#f3f5f7"
ALARM = "#c92a2a"
MEETING = "#7048e8"  #: of two searches
MARK = "#8a4b08"  #: that a walker leaves
SUSPECTED = "#e69f00"  #: a wall that is not yet on the map
BEAM = "#d9480f"
TRUTH = "#495057"
ESTIMATE = "#0072b2"
OTHER = "#d55e00"  #: the run that one is compared with
REFERENCE = "#009e73"
START_MARK = "#0072b2"
GOAL_MARK = "#009e73"
LINES = (ROUTE, START_MARK, "#e69f00", GOAL_MARK)
SPEED = "viridis"  #: a matplotlib colour map


def named() -> dict[str, str]:
    """Each single colour, by a name such as `start-mark`."""
    colours = {name: value for name, value in globals().items() if str(value).startswith("#")}
    return {name.lower().replace("_", "-"): value for name, value in colours.items()}
