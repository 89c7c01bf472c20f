"""The page that `replay` writes, opened from a file in real browsers."""

from dataclasses import replace

import numpy as np
import pytest

from micromouse.recording.recording import Event, Kind
from micromouse.recording.rerun import rerun
from micromouse.viz.replay import page as replay
from micromouse_testing.browser import SCREENS, check_layout, picture, pixel_of
from micromouse_testing.recorded import record, shove

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def race():
    return record().recording


@pytest.fixture(scope="module")
def crash():
    return record(meddle=shove).recording


@pytest.fixture
def show(browser, tmp_path):
    def opened(*recordings, screen="laptop"):
        replay.write_replay(tmp_path / "race.html", *recordings)
        return browser.open(tmp_path / "race.html", screen)

    yield opened
    assert browser.errors == []


def time_of(page):
    return float(page.text("#status").split()[0])


def channel(page, name):
    return np.array(page.value(f"Array.from(channels[{name!r}], String)"), float)


def test_the_page_has_the_recordings_numbers(show, race):
    page = show(race)
    np.testing.assert_allclose(channel(page, "truth.x"), race.truth.x, atol=1e-4)
    np.testing.assert_allclose(channel(page, "estimate.yaw"), race.estimate.yaw, atol=1e-3)
    np.testing.assert_allclose(channel(page, "reference.v"), race.reference.v, atol=1e-3)
    assert np.isposinf(channel(page, "ir/front_left")).any()
    for time in (race.estimate.t[-1], 3.0):  # the second undoes changes
        page.value(f"player.seek({time})")
        walls = page.value("[...scene.map.states.values]")
        assert walls == race.maze_at(time).lattice.ravel().tolist()
    titles = ["Speed, m/s", "Tracking error, mm", "Pose error, mm", "Ranges, mm"]
    assert page.texts("figure b") == titles
    assert float(page.texts("output")[2]) == pytest.approx(race.truth.v[300], abs=0.01)
    assert page.value("performance.getEntriesByType('resource')") == []


def test_it_steps_jumps_scrubs_and_plays(show, race):
    page, pictures = show(race), {}
    events = [round(event.time, 3) for event in race.events]
    moves = [("RIGHT", 0.01), ("PAGE_DOWN", 1.01), ("n", events[1]), ("n", events[2])]
    for key, time in [*moves, ("p", events[1]), ("HOME", 0), ("RIGHT", 0.01)]:
        page.press(key)
        assert time_of(page) == time
        assert pictures.setdefault(time, picture(page)) == picture(page)
    assert len(set(pictures.values())) == len(pictures)
    page.press("+", "+", "+", "SPACE")
    page.wait_for("find('#status').textContent.includes('finished')")
    assert page.text("#play") == "Play"
    page.click("figure canvas")
    assert 0.4 < time_of(page) / race.estimate.t[-1] < 0.5
    page.click("#events button:nth-child(2)")
    assert time_of(page) == events[1] and page.text("#events .now").startswith(f"{events[1]:.2f}")


def test_a_phone_follows_the_robot_until_it_is_dragged_away(show, race):
    page = show(race, screen="phone")
    places = [page.box(part) for part in ("#board", "nav", "#charts", "#events")]
    page.drag([pixel_of(page, 0.5, 0.5)], by="touch")
    assert page.text("#pointed").endswith("S wall, W wall")
    for control in ("#zoom-in", "#zoom-in", "#follow", "#slider"):
        page.click(control, by="touch")
    _, x, y, *_ = race.truth[round(time_of(page) * 100)]
    assert page.value("board.centre") == pytest.approx([x / 0.18, y / 0.18], abs=0.51)
    assert [page.box(part) for part in ("#board", "nav", "#charts", "#events")] == places
    before = time_of(page)
    page.click("#events button", by="touch")
    assert time_of(page) == 0 < before
    page.value("scrollTo(0, 0)")
    # Last, because Chromium may take a tap that follows a flick as one that only stops it.
    page.drag([(200, 200), (230, 220), (260, 240)], by="touch")
    assert page.value("follow.ariaPressed") == "false"


def test_a_crash_opens_at_the_crash_and_fits_every_screen(show, crash):
    page = show(crash)
    assert time_of(page) == pytest.approx(crash.failure.time_s)
    assert page.text("#banner") == "Failed: the robot touched a wall"
    assert "the west wall of cell (0, 1)" in page.text("#failure")
    for screen in SCREENS:
        page.resize(screen)
        check_layout(page, screen, "#failure", "#charts", "#events", "#key")
    page.press("LEFT")
    assert page.text("#banner") == ""


def test_a_real_robots_page_has_no_truth_and_its_text_stays_text(show, race):
    name = "</script><img src=x onerror=alert(1)><!--$data"
    real = replace(
        race,
        setup=replace(race.setup, maze_name=name, true_maze=None),
        truth=race.truth[:0],
        events=[*race.events, Event(99.0, Kind.PROBLEM, name)],
    )
    page = show(real, rerun(real))
    page.press("END", "f")
    assert name in page.text("h1") and name in page.text("#events") and page.texts("img") == []
    assert "true" not in page.texts("#key li") and "recorded estimate" in page.texts("#key li")
    assert "from recorded" in page.text("#charts")


def test_a_long_race_is_thinned_but_not_at_its_end(show, race, monkeypatch):
    monkeypatch.setattr(replay, "MOST_FRAMES", 500)
    times = channel(show(race), "t")
    assert len(times) <= 500 and np.diff(times[-200:]) == pytest.approx(0.01, abs=2e-4)
