"""A robot's description, its reader, and its body as URDF."""
