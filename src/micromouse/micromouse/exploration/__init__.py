"""Where to search next, and how to drive there."""
