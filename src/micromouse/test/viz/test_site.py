"""The manual's site, opened from the disk in real browsers."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.browser, pytest.mark.long]
TOP = Path(__file__).parents[4]
RESULTS = "[...document.querySelectorAll('.md-search-result__link')].map(link => link.href)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    pytest.importorskip("material")
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--site-dir", folder]
    subprocess.run(command, cwd=TOP, check=True)
    return folder


def test_the_search_finds_a_page_with_no_network(browser, site):
    page = browser.open(site / "index.html")
    page.click(".md-search__input")
    page.press(*"rosbag2")
    page.wait_for(f"{RESULTS}.some(address => address.includes('debugging.html'))")
    loaded = page.value("performance.getEntriesByType('resource').map(entry => entry.name)")
    assert not [address for address in loaded if address.startswith("http")]


def test_on_a_phone_the_search_opens_finds_and_lets_the_page_go(browser, site):
    page = browser.open(site / "ros.html", "phone")
    page.click(".md-header__button[for=__search]", by="touch")
    page.wait_for("document.activeElement.matches('.md-search__input')")
    page.press(*"kalman")
    page.wait_for(f"{RESULTS}.length > 0")
    page.click(".md-search__icon[for=__search]", by="touch")
    page.wait_for("!document.body.hasAttribute('data-md-scrolllock')")
    page.scroll((200, 400), 300)
    page.wait_for("scrollY > 100")


def test_no_equation_is_cut_off_on_a_phone(browser, site):
    pages = [path for path in site.glob("*.html") if "<math" in path.read_text("utf-8")]
    assert len(pages) >= 4
    for path in pages:
        page = browser.open(path, "phone")
        boxes = page.value(
            "[...document.querySelectorAll('math')].map(m => m.getBoundingClientRect())"
        )
        column = page.box("article")
        for box in boxes:
            assert column["left"] <= box["left"] < box["right"] <= column["right"] + 1, path.name
