"""Files that a launch makes for the programs that it starts."""

import atexit
import shutil
import tempfile
from pathlib import Path


def scratch_file(name: str, text: str) -> str:
    """The path of a new file that holds `text` until the launch ends."""
    folder = Path(tempfile.mkdtemp(prefix="micromouse-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / name).write_text(text, encoding="utf-8")
    return str(folder / name)
