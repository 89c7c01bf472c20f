"""Where to search next, and the navigator, which answers a race with each leg."""
