"""`@kernel`: compile a hot loop with numba, or run it as plain Python where numba is missing."""

import ast
import hashlib
import logging
import os
import pickle
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

#: Called once, when the first kernel is found missing from a disk that it could be on
before_compiling: list[Callable[[], None]] = []

try:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":  # numba's own switch; spare the slow import
        raise ImportError("NUMBA_DISABLE_JIT is set")
    import numba
except (ImportError, AttributeError) as error:  # the second, beside too old a `coverage`
    numba = None  # type: ignore[assignment, unused-ignore]
    logging.getLogger(__name__).warning("running without numba, and much slower: %s", error)
else:
    from numba.core import caching, event, serialize

    class _Kernel(partial[Any]):
        """Python calls the dispatcher inside this, and other kernels call its `twin`.

        The twin has no entry from Python and no file of its own. Most kernels never need either,
        which saves a sixth of the time to compile them all.
        """

        twin: Callable[[], Any]

    @numba.extending.typeof_impl.register(_Kernel)
    def _type_of_twin(kernel: _Kernel, context: object) -> Any:
        return numba.typeof(kernel.twin())

    class _Checksummed(caching.CompileResultCacheImpl):
        """Damaged machine code would load without complaint, and then crash or miscalculate."""

        def reduce(self, compiled: Any) -> tuple[int, bytes]:
            data = serialize.dumps(super().reduce(compiled))
            return zlib.crc32(data), data

        def rebuild(self, context: Any, stored: tuple[int, bytes]) -> Any:
            checksum, data = stored
            is_whole = checksum == zlib.crc32(data)
            return super().rebuild(context, pickle.loads(data)) if is_whole else None

    class _Cache(caching.FunctionCache):
        """A file that cannot be read, as a power cut leaves, counts as missing."""

        _impl_class = _Checksummed

        def load_overload(self, signature: Any, context: Any) -> Any:
            try:
                return super().load_overload(signature, context)
            except Exception:  # unpickling damaged bytes can raise anything
                with suppress(OSError):
                    self.flush()
                return None

        def save_overload(self, signature: Any, compiled: Any) -> None:
            with suppress(OSError):  # a full disk
                super().save_overload(signature, compiled)

    class _Notice(event.Listener):
        """Explain the wait, the first time that a kernel is not found on disk."""

        given = False

        def on_start(self, compiling: event.Event) -> None:
            dispatcher = compiling.data["dispatcher"]
            if not self.given and str(dispatcher.__module__).startswith("micromouse"):
                self.given = True
                logging.getLogger(__name__).warning(
                    "Compiling what this needs, once: it can take half a minute"
                    if dispatcher.stats.cache_path
                    else "Compiling, as on every run until NUMBA_CACHE_DIR names a writable folder"
                )
                while before_compiling and dispatcher.stats.cache_path:
                    before_compiling.pop()()

        def on_end(self, compiling: event.Event) -> None:
            pass

    event.register("numba:compile", _Notice())

Function = TypeVar("Function", bound=Callable[..., Any])
_PACKAGE = Path(__file__).parent
_IMPORT = re.compile(
    r"^(?:from (?:micromouse|\.)[\w.]* import (?:\([^)]*\)|.*)|import micromouse.*)", re.MULTILINE
)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call, and keep the machine code on disk for the next run."""
    return _compiled(function, fast=False)


def fast_kernel(function: Function) -> Function:
    """A kernel whose arithmetic may be reordered, and which is inlined into others of its kind."""
    return _compiled(function, fast=True)


def _compiled(function: Function, fast: bool) -> Function:
    if numba is None:
        return function
    # numba notices edits to a kernel's own file only, yet it bakes in the kernels and constants
    # of other files. Its cache is filed by name, so the name carries a digest of them all.
    function.__qualname__ += "_" + _digest(Path(function.__code__.co_filename))
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    # Both are always given, or a kernel would inherit them from the first to call it.
    options |= {"fastmath": fast and {"contract", "arcp", "nsz", "reassoc"}, "forceinline": fast}
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError):  # nowhere to write a cache
        dispatcher._cache = _Cache(function)
    compiled = _Kernel(dispatcher)
    twin_options: dict[str, Any] = options | {"no_cpython_wrapper": True}
    compiled.twin = cache(lambda: numba.njit(**twin_options)(function))
    return cast(Function, update_wrapper(compiled, function))


@cache
def _digest(path: Path) -> str:
    """A digest of a source file and of all the package's modules that it imports, however far."""
    found, waiting = {path}, [path]
    while waiting:
        new = _imports(waiting.pop()) - found
        found |= new
        waiting += new
    return hashlib.sha256("".join(map(_source, sorted(found))).encode()).hexdigest()[:8]


@cache
def _imports(path: Path) -> set[Path]:
    """Only the import statements are parsed: whole files would slow every start."""
    modules: list[Path] = []
    for statement in ast.parse("\n".join(_IMPORT.findall(_source(path)))).body:
        if isinstance(statement, ast.Import):
            modules += (_PACKAGE.parent.joinpath(*name.name.split(".")) for name in statement.names)
        elif isinstance(statement, ast.ImportFrom):
            root = path.parents[statement.level - 1] if statement.level else _PACKAGE.parent
            module = root.joinpath(*(statement.module or "").split("."))
            modules += (module, *(module / name.name for name in statement.names))
    ours = (module for module in modules if _PACKAGE in module.parents)
    files = (
        file for module in ours for file in (module.with_suffix(".py"), module / "__init__.py")
    )
    return set(filter(Path.is_file, files))


@cache
def _source(path: Path) -> str:
    return path.read_text(encoding="utf-8")
