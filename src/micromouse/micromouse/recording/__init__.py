"""Recordings of races: rosbag2 on disk, numpy arrays in memory.

    recorder ------------------+               +--> saving --> bag_writer --> a bag
                               +--> blocks ----+
    a bag --> bag_reader --> loading           +--> collector --> Recording --> rerun, the page

`topics` says which field of which message holds each column. The `mcap` library knows the file's
format and `rosbags` that of a message, and only a bag on disk needs them.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from micromouse.errors import InputError


@contextmanager
def needing_libraries() -> Iterator[None]:
    """Put it round the imports of the optional libraries, to say how to install them."""
    try:
        yield
    except ModuleNotFoundError as error:
        name = str(error.name).partition(".")[0]
        remedy = f"pip install {name} or, in a clone, pip install '.[bag]'"
        raise InputError(f"recordings need {name}: {remedy}") from error
