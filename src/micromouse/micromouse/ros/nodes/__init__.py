"""One file for each node. A node converts messages and owns timers; the core decides."""
