"""How users' own code is named, loaded and guarded.

Each seam's protocol is in the `seam.py` of its folder: exploration, planning, control and mapping.
"""
