"""The libraries of the extra `bag`, or a message that says how to get them."""

import sys

from micromouse.errors import InputError

try:
    import lz4.frame as lz4
    from rosbags import interfaces, serde, typesys

    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
except ImportError as error:
    raise InputError(f"recordings need {error.name}: in a clone, pip install '.[bag]'") from error

__all__ = ["interfaces", "lz4", "serde", "typesys", "zstd"]
