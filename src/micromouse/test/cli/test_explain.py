import json
import os
import shutil

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from micromouse import load_maze, load_robot
from micromouse.cli.main import main
from micromouse.maze.formats import draw_maze, save_map
from micromouse.planning.catalogue import PLANNERS, TIMED, Options
from micromouse.planning.query import Query
from micromouse.viz.explainer.story import tell

STEPWISE = [name for name in PLANNERS if name not in TIMED]
QUERY = Query("small-1", load_maze("small-1"), load_robot("club"), Options())


def explain(*arguments):
    return CliRunner().invoke(main, ["explain", *map(str, arguments)], catch_exceptions=False)


def cell_names(nodes):
    return [str(node.state) for node in nodes]


@pytest.mark.parametrize("planner", STEPWISE)
def test_the_table_of_nodes_gives_the_lists_of_the_trace(planner):
    story = tell(QUERY, planner)
    for step, lists in enumerate(story.result.trace.snapshots()):
        listed = story.nodes[(story.nodes["opened"] <= step) & (step < story.nodes["dropped"])]
        waiting = np.sort(listed[listed["taken"] > step], order="place")
        closed = np.sort(listed[listed["taken"] <= step], order="taken")
        assert waiting[["x", "y"]].tolist() == [node.state for node in lists.open]
        assert closed[["x", "y"]].tolist() == [node.state for node in lists.closed]


@pytest.mark.parametrize("planner", ["astar", "modified-flood", "tremaux"])
def test_a_gif_has_a_frame_for_each_step(planner, tmp_path):
    result = explain("small-1", "--planner", planner, "--out", tmp_path / "a.gif", "--json")
    with Image.open(tmp_path / "a.gif") as image:
        assert image.n_frames == json.loads(result.stdout.splitlines()[-1])["steps"] + 1


@pytest.mark.parametrize("planner", STEPWISE)
@pytest.mark.parametrize("moves", [0, 1])
def test_a_route_too_short_to_search_for(planner, moves, tmp_path):
    line = "--planner", planner, "--goal", f"0,{moves}", "--out", tmp_path / "a.gif"
    assert f"found a route of {moves} moves" in explain("small-1", *line).output


def test_a_failed_search_is_shown_too(tmp_path):
    result = explain("classic-1", "--planner", "hill-climbing", "--out", tmp_path / "a.html")
    assert result.exit_code == 1 and "Stuck" in (tmp_path / "a.html").read_text(encoding="utf-8")


def test_grids_are_explained(tmp_path):
    grid, out = tmp_path / "grid.map", tmp_path / "a.gif"
    grid.write_text("type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n..@.\n")
    assert "of 7 moves" in explain(grid, "--start", "0,2", "--goal", "3,2", "--out", out).output
    assert explain(grid, "--start", "1,1", "--goal", "3,2", "--out", out).exit_code == 2
    save_map(QUERY.world, tmp_path / "saved.yaml", QUERY.robot)
    assert tell(QUERY, "astar").ending in explain(tmp_path / "saved.yaml", "--out", out).output


@pytest.fixture(scope="module")
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    flags = ["headless", "no-first-run", "disable-gpu", "disable-quic", "disable-sync"]
    flags += ["disable-background-networking", "disable-component-update", "window-size=1200,900"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")  # Chromium will not start as root without it
    for flag in flags:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


class Page:
    def __init__(self, browser, path, *arguments):
        explain(*arguments, "--out", path)
        self.browser = browser
        browser.get(path.as_uri())

    def press(self, *keys):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.browser).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.browser.execute_script(script, selector)

    def picture(self):
        return self.browser.execute_script("return document.querySelector('canvas').toDataURL()")

    @property
    def step(self):
        return int(self.texts("#status")[0].split()[1])


@pytest.mark.browser
class TestInABrowser:
    def test_the_keys_step_through_open_and_closed(self, browser, tmp_path):
        page = Page(browser, tmp_path / "a.html", "small-1")
        steps = list(tell(QUERY, "astar").result.trace.snapshots())
        pictures = {}
        moves = [("LEFT", 0), ("RIGHT", 1), ("PAGE_DOWN", 11), ("LEFT", 10), ("PAGE_UP", 0)]
        for key, step in [*moves, ("END", len(steps) - 1), ("RIGHT", len(steps) - 1), ("HOME", 0)]:
            page.press(key)
            assert page.step == step
            assert page.texts("#open td:first-child") == cell_names(steps[step].open)
            assert page.texts("#closed td:first-child") == cell_names(steps[step].closed[::-1])
            assert pictures.setdefault(step, page.picture()) == page.picture()
        assert len(set(pictures.values())) == len(pictures)
        h = steps[0].open[0].h
        assert page.texts("#open td") == ["(0, 0)", "0", str(h), str(h)]
        page.press("g")
        assert page.picture() != pictures[0]

    def test_it_plays_to_the_end(self, browser, tmp_path):
        from selenium.webdriver.support.wait import WebDriverWait

        page = Page(browser, tmp_path / "a.html", "small-1")
        browser.find_element("id", "next").click()  # Space must not press this button again
        page.press("+", "+", "SPACE")
        WebDriverWait(browser, 30, 0.1).until(lambda _: "Found a route" in page.texts("#status")[0])
        assert page.texts("#play") == ["Play"]

    @pytest.mark.parametrize("planner", ["flood", "modified-flood", "bidirectional", "blind"])
    def test_each_kind_of_page_runs_without_error(self, browser, tmp_path, planner):
        page = Page(browser, tmp_path / "a.html", "small-1", "--planner", planner)
        page.press("RIGHT", "END")
        assert "Found a route" in page.texts("#status")[0]
        assert browser.get_log("browser") == []
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []

    def test_a_file_name_stays_text(self, browser, tmp_path):
        name = "<img src=x onerror=alert(1)><!--$data&amp;é.txt"
        (tmp_path / name).write_text(draw_maze(QUERY.world))
        page = Page(browser, tmp_path / "a.html", tmp_path / name)
        assert browser.title == f"astar on {name}" and name in page.texts("h1")[0]
        assert page.texts("img") == [] and page.step == 0
