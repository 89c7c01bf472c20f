"""The page of `bench --plot board.html`, in real browsers."""

import pytest

from micromouse_testing.browser import SCREENS
from micromouse_testing.entrants import bench, hand_in

pytestmark = [pytest.mark.browser, pytest.mark.long]
ODD = "&lt;b&gt; $key.py"
REPLAY = "document.querySelector('iframe').contentDocument"


@pytest.fixture(scope="module")
def board(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("board"))
        hand_in(f"class/{ODD}")
        hand_in("class/raises.py", "assert cell[1] < 2, '</script><b>'")
        hand_in("class/typo.py", "if")
        bench("small-2", "--explorer", "class", "--baseline", "flood", "--plot", "board.html")
    return folder / "board.html"


def test_names_and_messages_stay_text(browser, board):
    page = browser.open(board)
    names = page.texts("tbody th")
    assert set(names[:2]) == {"flood", f"class/{ODD}"} and names[-1] == "class/typo.py"
    assert "</script><b>" in page.text("small") and not page.texts("b")
    assert len(page.texts("[data-replay]")) == 5  # one that fails alike has one, and typo.py none
    assert str(board.parent) not in page.text("main")


@pytest.mark.parametrize("screen", ["laptop", "phone"])
def test_a_race_is_replayed_and_left(browser, board, screen):
    page = browser.open(board, screen)
    assert page.value("document.documentElement.scrollWidth") <= SCREENS[screen][0]
    page.click("tbody tr:nth-child(3) [data-replay]")
    page.wait_for(f"{REPLAY}.querySelector('#status')?.textContent")
    assert "class/raises.py" in page.value(f"{REPLAY}.body.innerText")
    page.click("dialog button")
    assert not page.value("document.querySelector('dialog').open") and not page.errors
