"""The one rule for every file that a command or service writes, and how to write it whole.

An output may replace an earlier output of the same kind, and anything else only by force. Call
`check` before the work, and write through `replacing`.
"""

from __future__ import annotations

import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from micromouse.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAKER = "micromouse"  #: in the metadata of pictures and pages, by which they are known again
_HEAD_SIZE = 65_536  # bytes: the file in an output's place may be of any size


@dataclass(frozen=True)
class OutputKind:
    """A kind of output."""

    name: str  #: completes "it is not ..."
    recognise: Callable[[Path], bool]  #: whether that file is an earlier output of this kind
    companions: Callable[[Path], list[Path]] = lambda path: []  #: files written along with it


def head(path: Path) -> bytes:
    """The start of a file: enough to tell what it is."""
    with path.open("rb") as file:
        return file.read(_HEAD_SIZE)


def begins(pattern: str) -> Callable[[Path], bool]:
    """Recognises the files whose first bytes match a regular expression."""
    return lambda path: bool(re.match(pattern.encode(), head(path), re.DOTALL))


def _is_our_picture(path: Path) -> bool:
    # Each pattern is tied to the file's start, since a user's document may embed our picture.
    if begins(r"%PDF-1\.4\n%\xac\xdc")(path):  # as matplotlib begins; its metadata comes last
        with path.open("rb") as file:
            file.seek(max(path.stat().st_size - _HEAD_SIZE, 0))
            return f"/Creator ({MAKER})".encode() in file.read()
    png = rf"\x89PNG.{{,100}}tEXtSoftware\x00{MAKER}"
    svg = rf"<\?xml.{{,1000}}<dc:title>{MAKER}</dc:title>"
    gif = rf"GIF89a.{{,1000}}!\xfe.{MAKER}"
    return begins(f"{png}|{svg}|{gif}")(path)


TRAJECTORY = OutputKind("a trajectory or a trace", begins(r"t,x,y,yaw,v,w\r?\n"))
PICTURE = OutputKind(f"a picture that {MAKER} drew", _is_our_picture)
PAGE = OutputKind(
    f"a page that {MAKER} made",
    begins(rf'<!DOCTYPE html>.{{,500}}<meta name="generator" content="{MAKER}">'),
)
#: Mazes, worlds and robot descriptions: nothing tells one that we wrote from one a user has edited.
EDITABLE = OutputKind("known to be an earlier output", lambda path: False)


def check(
    *outputs: tuple[Path | None, OutputKind],
    inputs: Iterable[Path] = (),
    force: bool = False,
    remedy: str = "choose another name, or add --force",
) -> None:
    """Raise `InputError` if an output cannot be written, or would replace what it must not.

    An output whose path is None was not asked for. `inputs` are kept whatever their kind.
    """
    kept = [path for path in inputs if path.exists()]
    taken = set()
    for path, kind in outputs:
        if path is None or _is_stream(path):
            continue
        for file in (path, *kind.companions(path)):
            _check_writable(file)
            if (target := os.path.realpath(file)) in taken:
                raise InputError(f"two outputs would both be written to {file}")
            taken.add(target)
            if force or not file.exists() or file.stat().st_size == 0:
                continue
            if any(map(file.samefile, kept)):
                raise InputError(f"that would replace {file}, which is an input: {remedy}")
            if not (path.exists() and kind.recognise(path)):
                raise InputError(
                    f"{file} exists, and is not {kind.name}. This would replace it: {remedy}"
                )


@contextmanager
def replacing(path: str | Path) -> Iterator[BinaryIO]:
    """A file to write. After an error or a crash, `path` has its old content or all of the new."""
    with naming_errors(path):
        if _is_stream(Path(path)):
            with open(path, "ab") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))  # a symbolic link stays one
        draft = target.with_name(f".{secrets.token_hex(6)}.part")
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def naming_errors(path: str | Path) -> Iterator[None]:
    """The system's error for a full disk names no file."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


def write(path: str | Path, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(printable(content).encode() if isinstance(content, str) else content)


def printable(text: str) -> str:
    """With `?` for each byte of a file's name that is not UTF-8."""
    return text.encode(errors="replace").decode()


def save_figure(figure: Figure, path: str | Path, **options: Any) -> None:
    """Write a `PICTURE` as PNG, SVG or PDF, by the name's ending."""
    form = Path(path).suffix[1:].lower()
    field = {"png": "Software", "svg": "Creator", "pdf": "Creator"}.get(form)
    with replacing(path) as file:
        figure.savefig(file, format=form, metadata={field: MAKER} if field else None, **options)


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout or a pipe, which holds nothing to lose and cannot be renamed over."""
    return path.is_char_device() or path.is_fifo() or str(path) in ("/dev/stdout", "/dev/stderr")


def _check_writable(path: Path) -> None:
    folder = Path(os.path.realpath(path)).parent
    if path.is_dir():
        raise InputError(f"{path} is a folder: name a file")
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: there is no folder {folder}")
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise InputError(f"cannot write {path}: it or its folder is read-only")
