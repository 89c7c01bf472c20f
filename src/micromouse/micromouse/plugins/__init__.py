"""How users' own code is named, loaded, guarded and kept in a process of its own.

Each interface is in the `plugin.py` of its folder: exploration, planning, control, mapping and
contest. Start reading at `plugin.py` here.
"""
