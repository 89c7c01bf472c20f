"""The page that `explain` writes, opened from a file in real browsers."""

import pytest
from click.testing import CliRunner

from micromouse import flood, load_maze, load_robot
from micromouse.cli.main import main
from micromouse.maze.formats import draw_maze
from micromouse.planning.catalogue import Options
from micromouse.planning.query import Query
from micromouse.viz.explainer.story import tell
from micromouse_testing.browser import SCREENS, check_layout, picture, pixel_of

pytestmark = pytest.mark.browser
QUERY = Query("small-1", load_maze("small-1"), load_robot("club"), Options())
#: JavaScript for all the text that one drawing of the maze holds
WRITTEN = """(() => {
    const pen = board.canvas.getContext("2d"), texts = [];
    pen.fillText = (text) => texts.push(String(text));
    board.draw();
    delete pen.fillText;
    return texts;
})()"""


@pytest.fixture
def explain(browser, tmp_path):
    def opened(maze, planner="astar", screen="laptop"):
        out = tmp_path / f"{planner}.html"
        line = ["explain", str(maze), "--planner", planner, "--out", str(out)]
        CliRunner().invoke(main, line, catch_exceptions=False)
        return browser.open(out, screen)

    yield opened
    assert browser.errors == []


def step_of(page):
    return int(page.text("#status").split()[1])


def cell_names(nodes):
    return [str(node.state) for node in nodes]


@pytest.mark.long
def test_the_keys_step_through_open_and_closed(explain):
    page = explain("small-1")
    steps = list(tell(QUERY, "astar").result.trace.snapshots())
    pictures = {}
    moves = [("LEFT", 0), ("RIGHT", 1), ("PAGE_DOWN", 11), ("LEFT", 10), ("PAGE_UP", 0)]
    for key, step in [*moves, ("END", len(steps) - 1), ("RIGHT", len(steps) - 1), ("HOME", 0)]:
        page.press(key)
        assert step_of(page) == step
        assert page.texts("#open td:first-child") == cell_names(steps[step].open)
        assert page.texts("#closed td:first-child") == cell_names(steps[step].closed[::-1])
        assert pictures.setdefault(step, picture(page)) == picture(page)
    assert len(set(pictures.values())) == len(pictures)
    h = steps[0].open[0].h
    assert page.texts("#open td") == ["(0, 0)", "0", str(h), str(h)]
    page.press("g")
    assert picture(page) != pictures[0]
    assert page.value("performance.getEntriesByType('resource')") == []


def test_space_and_the_arrows_work_the_player_after_any_control(explain):
    page = explain("small-1")
    page.press("+", "+", "SPACE")
    page.wait_for("find('#status').textContent.includes('Found a route')")
    assert page.text("#play") == "Play"
    last = step_of(page)
    page.click("#back")
    page.press("SPACE")
    page.wait_for(f"player.frame === {last}")
    for menu in ("#shown", "#speed"):
        page.value(f"find({menu!r}).focus()")
        page.press("DOWN")
        chosen, before = page.value(f"find({menu!r}).value"), step_of(page)
        page.press("LEFT")
        assert step_of(page) == before - 1 and page.value(f"find({menu!r}).value") == chosen


def test_space_presses_a_button_that_was_reached_by_tab(explain):
    page = explain("small-1")
    page.press("TAB", "SPACE")
    assert page.value("board.zoom") > 1 and page.text("#play") == "Play"


def test_the_slider_and_the_page_agree_after_going_back(explain):
    page = explain("small-1")
    page.click("#slider")
    assert step_of(page) > 0
    explain("small-1", "bfs").go_back()
    page.wait_for("document.title.startsWith('astar') && document.readyState === 'complete'")
    assert page.value("Number(find('#slider').value)") == step_of(page)


def test_a_resting_pointer_shows_the_figures_of_this_step(explain):
    page = explain("small-1")
    page.hover(pixel_of(page, 0.5, 1.5))
    assert page.text("#pointed") == "(0, 1): in neither list"
    page.press("RIGHT")
    assert page.text("#pointed") == "(0, 1): g = 1, h = 3, f = 4"


@pytest.mark.long
def test_a_phone_taps_pinches_and_drags_and_nothing_jumps(explain):
    page = explain("halfsize-2", "flood", "phone")
    places = [page.box(part) for part in ("#board", "nav", "#lists", "#key")]
    assert "Zoom in" in page.text("#pointed")
    page.click("#last", by="touch")
    page.drag([pixel_of(page, 3.5, 5.5)], by="touch")
    assert page.text("#pointed") == f"(3, 5): g = {flood(load_maze('halfsize-2'))[5, 3]}"
    assert [page.box(part) for part in ("#board", "nav", "#lists", "#key")] == places
    x, y = pixel_of(page, 16, 16)
    page.drag(*([(x + way * gap, y) for gap in (30, 45, 70, 120)] for way in (-1, 1)), by="touch")
    assert page.value("board.zoom") > 2.5 and len(page.value(WRITTEN)) > 60
    before = pixel_of(page, 16, 16)
    page.drag([(x, y), (x + 30, y + 20), (x + 60, y + 40)], by="touch")
    assert pixel_of(page, 16, 16) == pytest.approx((before[0] + 60, before[1] + 40), abs=1)


def test_a_laptop_shows_every_flood_value_of_a_half_size_maze(explain):
    page = explain("halfsize-2", "flood")
    page.press("END")
    values = flood(load_maze("halfsize-2"))
    written = page.value(WRITTEN)
    count = int((values >= 0).sum())
    assert sorted(map(int, written[:count])) == sorted(values[values >= 0])
    assert written[count:].count("30") == 2  # the axes
    at = pixel_of(page, 8, 8)
    page.scroll(at, -200)
    page.wait_for("board.zoom > 1.5")
    assert pixel_of(page, 8, 8) == pytest.approx(at, abs=1)


@pytest.mark.long
def test_every_screen_has_the_maze_large_and_the_lists_in_view(explain):
    page = explain("classic-1")
    page.press("END")
    for screen in SCREENS:
        page.resize(screen)
        check_layout(page, screen, "#open", "#closed", "#key")


def test_bidirectional_shows_h_and_where_the_searches_met(explain):
    page = explain("small-1", "bidirectional")
    story = tell(QUERY, "bidirectional")
    page.press("END", "h")
    assert f"The searches met at {story.meeting[1]}" in page.text("#status")
    page.hover(pixel_of(page, 2.5, 2.5))
    assert page.text("#pointed") == "(2, 2): g = 0, h = 4 ◂"
    with_h = page.value(WRITTEN)
    page.press("g")
    assert with_h != page.value(WRITTEN)


@pytest.mark.long
@pytest.mark.parametrize("planner", ["bfs", "modified-flood", "tremaux"])
def test_an_uninformed_search_has_no_h(explain, planner):
    page = explain("small-1", planner)
    page.press("RIGHT", "h", "END")
    assert page.texts("#closed th") == ["cell", "g"] and "h =" not in page.text("#status")
    assert "Found a route" in page.text("#status") and page.text("#banner") == ""
    assert {"start", "goal"} < set(page.texts("#key li"))
    assert ("mark" in page.text("#key")) == (planner == "tremaux")


def test_a_failure_is_plain_and_a_file_name_stays_text(explain, tmp_path):
    name = "<img src=x onerror=alert(1)><!--$data&amp;é.txt"
    (tmp_path / name).write_text(draw_maze(load_maze("classic-1")))
    page = explain(tmp_path / name, "hill-climbing")
    assert page.value("document.title") == f"hill-climbing on {name}" and name in page.text("h1")
    assert page.texts("img") == []
    page.press("END")
    assert page.text("#banner") == "Goal not reached"
