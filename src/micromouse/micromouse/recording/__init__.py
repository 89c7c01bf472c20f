"""Recordings of races: rosbag2 on disk, numpy arrays in memory.

    recorder --+               +--> saving --> a bag
               +--> blocks ----+
    loading  --+               +--> collector --> Recording --> rerun, and the replay page

`mcap_writer` and `mcap_reader` know the file's format, and `cdr` that of a message.
"""
