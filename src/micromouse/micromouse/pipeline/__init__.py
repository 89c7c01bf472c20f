"""How a control tick passes between the parts: the same for `Stack`, the nodes and `replay`."""
