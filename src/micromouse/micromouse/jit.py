"""`@kernel`: compile a hot loop with numba, or run it as plain Python where numba is missing."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

try:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":  # numba's own switch; spare the slow import
        raise ImportError("NUMBA_DISABLE_JIT is set")
    import numba
except (ImportError, AttributeError) as error:  # the second, beside too old a `coverage`
    numba = None  # type: ignore[assignment, unused-ignore]
    logging.getLogger(__name__).warning("running without numba, and much slower: %s", error)
else:
    from numba.core import event

    class _Notice(event.Listener):
        """Explain the wait, the first time that a kernel is not found on disk."""

        given = False

        def on_start(self, compiling: event.Event) -> None:
            dispatcher = compiling.data["dispatcher"]
            if not self.given and dispatcher.__module__.startswith("micromouse"):
                self.given = True
                logging.getLogger(__name__).warning(
                    "Compiling what this needs, once: it can take half a minute"
                    if dispatcher.stats.cache_path
                    else "Compiling, as on every run until NUMBA_CACHE_DIR names a writable folder"
                )

        def on_end(self, compiling: event.Event) -> None:
            pass

    event.register("numba:compile", _Notice())

Function = TypeVar("Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(r"^from micromouse\.([\w.]+) import", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk for the next run."""
    if numba is None:
        return function
    # numba notices edits to a kernel's own file only, yet it bakes in the kernels and constants
    # of other files. Its cache is filed by name, so the name carries a digest of them all.
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename))
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # nowhere to write a cache
        return cast(Function, numba.njit(**options)(function))


@cache
def _digest(path: Path) -> str:
    """A digest of a source file and of the package's modules that it imports names from."""
    source = path.read_text(encoding="utf-8")
    imported = (_PACKAGE / f"{name.replace('.', '/')}.py" for name in _IMPORT.findall(source))
    digests = "".join(_digest(other) for other in imported if other.is_file())
    return hashlib.sha256((source + digests).encode()).hexdigest()[:8]
