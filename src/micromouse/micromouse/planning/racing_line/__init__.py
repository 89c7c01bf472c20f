"""The racing line along a route: its shape and speeds, optimised together."""
