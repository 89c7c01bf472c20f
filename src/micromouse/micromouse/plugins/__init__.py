"""How users' own code is named, loaded and guarded.

Each interface is in the `plugin.py` of its folder: exploration, planning, control and mapping.
"""
