"""Joining a page's parts into one file that needs no other."""

import html
import json
from pathlib import Path
from string import Template

from micromouse.viz import palette

_HERE = Path(__file__).parent


def assemble(folder: Path, title: str, subtitle: str, data: dict[str, object]) -> str:
    """`folder` has the page's own `side.html`, `page.css` and scripts, of which `page.js` is last.

    The scripts find `data` under that name.
    """
    own = sorted(folder.glob("*.js"), key=lambda path: (path.name == "page.js", path.name))
    return Template(_read(_HERE / "frame.html")).substitute(
        title=html.escape(title),
        subtitle=html.escape(subtitle),
        colours=" ".join(f"--{name}: {colour};" for name, colour in palette.named().items()),
        style=_read(_HERE / "frame.css", folder / "page.css"),
        side=_read(folder / "side.html"),
        # With no "<", no text in it can end the script element.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
        script=_read(_HERE / "common.js", _HERE / "board.js", _HERE / "player.js", *own),
    )


def _read(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
