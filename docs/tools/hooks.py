"""MkDocs hooks, so that the same Markdown reads well in the repository and as a site."""

import json
import re
from pathlib import Path

from latex2mathml.converter import convert
from mkdocs.exceptions import PluginError
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, InclusionLevel

import micromouse

TOP = Path(__file__).resolve().parents[2]
DOCS = TOP / "docs"
#: The pages that are kept outside docs/, by their names on the site
OUTSIDE = {
    "index.md": TOP / "README.md",
    "contributing.md": TOP / "CONTRIBUTING.md",
    "changelog.md": TOP / "CHANGELOG.md",
}
LINK = re.compile(r'(?:(?<=\]\()|(?<=src="))[\w./-]+(?=[#)"])')
#: What replaces a comment of this name in a page
GENERATED = {
    "api": "\n".join(
        f"::: micromouse.{home}.{name}"
        for name, home in reversed(micromouse._HOMES.items())
        if not name.isupper()
    ),
    "commands": (
        "::: mkdocs-click\n    :module: micromouse.cli.main\n    :command: main\n"
        "    :prog_name: micromouse\n    :depth: 1\n"
    ),
}
#: The theme's one worker is its search, which this starts from its text.
FROM_DISK = """if (location.protocol === "file:") {
  window.Worker = class extends Worker {
    constructor() { super(URL.createObjectURL(new Blob([%s]))); }
  };
}
"""


def on_config(config):
    """A `math` block becomes MathML, which browsers set with no script and no network."""
    fence = {"name": "math", "class": "math", "format": equation}
    config.mdx_configs["pymdownx.superfences"] = {"custom_fences": [fence]}


def equation(source, *args, **kwargs):
    """Equations that stand side by side go under each other on a narrow screen."""
    parts = (convert(part, display="block") for part in source.split(r"\qquad"))
    return f'<div class="equations">{"".join(f"<div>{part}</div>" for part in parts)}</div>'


@event_priority(-100)  # after the search has written its index
def on_post_build(config):
    """A page that is opened from the disk may load scripts, but not JSON or a worker's file."""
    site = Path(config.site_dir)
    index = (site / "search/search_index.json").read_text(encoding="utf-8")
    (site / "search/search_index.js").write_text(f"var __index = {index}", encoding="utf-8")
    (worker,) = site.glob("assets/javascripts/workers/search.*.js")
    script = FROM_DISK % json.dumps(worker.read_text(encoding="utf-8"))
    (site / "search/from_disk.js").write_text(script, encoding="utf-8")


def on_files(files, config):
    """Add the pages from outside docs/, and a listing of each other file that a page links to."""
    for name, path in OUTSIDE.items():
        files.append(File.generated(config, name, abs_src_path=str(path)))
    pages = [*OUTSIDE.values(), *DOCS.glob("*.md")]
    for path in {path for page in pages for path in targets(page)} - set(pages):
        if not path.is_relative_to(DOCS):
            hidden = InclusionLevel.NOT_IN_NAV
            files.append(
                File.generated(config, address(path), content=listing(path), inclusion=hidden)
            )


def on_page_markdown(markdown, page, **kwargs):
    if page.file.src_uri.startswith("source/"):
        return markdown
    folder = Path(page.file.abs_src_path).parent
    markdown = LINK.sub(lambda link: address((folder / link[0]).resolve()), markdown)
    return re.sub(r"<!-- (api|commands) -->", lambda comment: GENERATED[comment[1]], markdown)


def targets(page):
    for link in LINK.findall(page.read_text(encoding="utf-8")):
        if not (path := (page.parent / link).resolve()).exists():
            raise PluginError(f"{page.name} links to {link}, which does not exist")
        yield path


def address(path):
    """Where a file of the repository is on the site."""
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    names = {page: name for name, page in OUTSIDE.items()}
    return names.get(path, f"source/{'-'.join(path.relative_to(TOP).parts).lstrip('.')}.md")


def listing(path):
    """A page of a file's text, or of all the text files in a folder."""
    parts = [f"---\nsearch:\n  exclude: true\n---\n# {path.relative_to(TOP)}"]
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file() and "__pycache__" not in file.parts and file.suffix != ".png":
            parts += [f"## `{file.relative_to(path)}`"] if path.is_dir() else []
            parts.append(f"````{file.suffix[1:]}\n{file.read_text(encoding='utf-8')}````")
    return "\n\n".join(parts)
