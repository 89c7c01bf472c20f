"""The page that `replay` writes, opened from a file in real browsers."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib import colormaps

from micromouse import Mapper, load_robot
from micromouse.recording.misses import figures
from micromouse.recording.recording import Event, EventKind
from micromouse.recording.rerun import rerun
from micromouse.viz.replay.page import comparison_html, replay_html
from micromouse_testing.browser import SCREENS, check_layout, picture, pixel_of
from micromouse_testing.recorded import record, stop, swerve

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def race():
    return record().recording


@pytest.fixture(scope="module")
def crash():
    return record(meddle=swerve).recording


@pytest.fixture
def show(browser, tmp_path):
    def opened(*recordings, screen="laptop", **races):
        text = comparison_html(races) if races else replay_html(*recordings)
        (tmp_path / "race.html").write_text(text, "utf-8")
        return browser.open(tmp_path / "race.html", screen)

    yield opened
    assert browser.errors == []


def time_of(page):
    return float(page.text("#status").split()[0])


def channel(page, name):
    return np.array(page.value(f"Array.from(channels[{name!r}], String)"), float)


def readouts(page):
    """By the chart's title and the line's name, the number at the cursor."""
    charts = page.value(
        "[...document.querySelectorAll('figcaption')].map(caption => "
        "[...caption.querySelectorAll('b, label, output')].map(part => part.textContent.trim()))"
    )
    return {
        title.partition(",")[0]: {
            name: float(text) if text[-1].isdigit() else text
            for name, text in zip(parts[::2], parts[1::2], strict=True)
        }
        for title, *parts in charts
    }


def written(page):
    """By its first word, the pixel at which each centred text on the maze begins."""
    return page.value("""(() => {
        const pen = board.canvas.getContext("2d"), texts = {};
        pen.fillText = (text, x) =>
            (texts[String(text).split(" ")[0]] = x - pen.measureText(text).width / 2);
        board.draw();
        delete pen.fillText;
        return texts;
    })()""")


def set_off(recording):
    """When the robot began to go forward in its speed run."""
    began = next(event.time for event in recording.events if event.text == "speed run")
    reference = recording.reference
    return reference.t[(reference.t > began) & (reference.v > 0)][0]


class Eastward:
    """A mapper with no covariance, which follows the bundled one a little to the east."""

    def __init__(self, course, robot):
        self._mapper = Mapper(course, robot)
        self.move, self.sense = self._mapper.move, self._mapper.sense

    def move(self, *odometry): ...

    def sense(self, stamps, ranges): ...

    maze = property(lambda self: self._mapper.maze)
    pose = property(lambda self: np.add(self._mapper.pose, (0.005, 0, 0)))


@pytest.mark.long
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
    charts = readouts(page)
    errors = ["Tracking error", "Pose error", "Heading error"]
    assert list(charts) == ["Speed", "Gap to the wall", *errors, "Ranges"]
    assert charts["Speed"]["true"] == pytest.approx(race.truth.v[300], abs=0.01)
    assert page.value("performance.getEntriesByType('resource')") == []


@pytest.mark.long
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


@pytest.mark.long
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


@pytest.mark.long
def test_a_crash_opens_at_the_crash_and_fits_every_screen(show, crash):
    page = show(crash)
    assert time_of(page) == pytest.approx(crash.failure.time_s)
    assert page.text("#banner") == "Failed: the robot touched a wall"
    assert crash.failure.wall in page.text("#failure")
    starts = written(page)  # at the west wall, where the rows' numbers could hide the beams' names
    assert min(starts[name] for name in crash.ranges) > page.value("board.pixel(-0.035, 0)[0] - 4")
    for screen in SCREENS:
        page.resize(screen)
        check_layout(page, screen, "#failure", "#charts", "#events", "#key")
    page.press("LEFT")
    assert page.text("#banner") == ""


def test_the_charts_of_a_crash_agree_with_its_box(show, crash):
    failure, charts = crash.failure, readouts(show(crash))
    assert failure.speed_m_s > 0.3
    assert charts["Speed"]["true"] == pytest.approx(failure.speed_m_s, abs=0.006)
    gap = charts["Gap to the wall"]
    shares = gap["planned"], gap["planned"] - gap["estimate"], gap["estimate"] - gap["true"]
    in_the_box = failure.planned_gap_m, failure.tracking_error_m, failure.estimate_error_m
    assert shares == pytest.approx(1e3 * np.array(in_the_box), abs=0.11)
    tracking, estimate = np.diff([failure.reference, failure.estimate, failure.truth], axis=0)
    assert charts["Pose error"]["estimate"] == pytest.approx(1e3 * np.hypot(*estimate[:2]), abs=0.1)
    assert np.hypot(*charts["Tracking error"].values()) == pytest.approx(
        1e3 * np.hypot(*tracking[:2]), abs=0.1
    )
    headings = {"tracking": np.degrees(tracking[2]), "estimate": -np.degrees(estimate[2])}
    assert charts["Heading error"] == pytest.approx(headings, abs=0.1)


@pytest.mark.long
def test_a_mapper_that_is_run_again_is_named_with_its_totals(show, race):
    again = rerun(race, replace(load_robot("club"), name="calibrated"), Eastward)
    page = show(race, again, "mine.py:East")
    assert page.text("h1").startswith("club in small-1") and "mine.py:East" in page.text("h1")
    assert {"mine.py:East", "recorded", "true"} <= set(page.texts("#key li"))
    errors = readouts(page)["Pose error"]
    assert list(errors) == ["mine.py:East", "recorded"]  # and nobody else's 2 sigma
    cells = page.texts("#totals tr:last-child td")
    for one, cell in zip((again, race), cells, strict=True):
        assert cell.startswith(f"{1e3 * figures(one)['pose_error_rms_m']:.1f} mm rms")
    assert cells[0] != cells[1]

    page.click("#totals th:last-child button")
    swapped = readouts(page)["Pose error"]
    assert swapped.pop("2\N{GREEK SMALL LETTER SIGMA} of recorded") > 0 and swapped == errors


def test_a_race_by_a_users_mapper_has_no_other_mappers_uncertainty(show):
    page = show(record(mapper=Eastward, meddle=stop).recording)
    assert list(readouts(page)["Pose error"]) == ["estimate"]


@pytest.mark.long
def test_two_races_set_off_together_in_each_phase(show, race):
    slow = record(planner="stop-and-turn", explorer="tremaux", seed=1).recording
    assert abs(set_off(slow) - set_off(race)) > 0.5
    page = show(quick=race, slow=slow)
    assert page.texts("#totals button") == ["quick", "slow"]
    assert all(f"{one.status.best_run:.3f} s" in page.texts("#totals td") for one in (race, slow))
    page.press("END", "p", "p", "PAGE_DOWN")
    since = time_of(page) - set_off(race)
    speeds = {
        name: np.interp(set_off(one) + since, one.truth.t, one.truth.v)
        for name, one in (("quick", race), ("slow", slow))
    }
    assert 0.9 < since < 1.1 and readouts(page)["Speed"] == pytest.approx(speeds, abs=0.1)
    page.press("s")
    assert time_of(page) == pytest.approx(set_off(slow) + since, abs=0.021)
    page.press("END")
    assert time_of(page) == pytest.approx(slow.truth.t[-1], abs=1e-3)
    assert readouts(page)["Speed"]["quick"] == "\N{EN DASH}"  # its run is long over
    for screen in SCREENS:
        page.resize(screen)
        check_layout(page, screen, "#totals")


@pytest.mark.long
def test_a_finger_on_a_chart_scrolls_the_page_and_buttons_step_by_event(show, race):
    page = show(race, screen="phone")
    assert page.box("#stepper")["bottom"] < SCREENS["phone"][1]  # in view with the maze
    page.click("#later", by="touch")
    page.click("#later", by="touch")
    page.click("#earlier", by="touch")
    event = race.events[1]
    assert time_of(page) == round(event.time, 3) and event.text in page.text("#event")

    top = page.box("figure canvas")["top"] + 20
    page.drag([(300, top), (302, top - 3), (304, top - 30), (305, top - 150)], by="touch")
    assert time_of(page) == round(event.time, 3)
    if "Chrome" in page.value("navigator.userAgent"):  # Firefox's driver sends only the events
        page.wait_for("scrollY > 50")


def test_a_finger_that_moves_along_a_chart_scrubs(show, race):
    page = show(race, screen="phone")
    top = page.box("figure canvas")["top"] + 20
    page.drag([(100, top), (150, top + 2), (200, top + 3)], by="touch")
    assert 0.4 < time_of(page) / min(race.estimate.t[-1], 20) < 0.55


@pytest.mark.long
@pytest.mark.parametrize("edge", ["left", "right"])
def test_a_drag_stops_at_a_charts_edge(show, race, edge):
    page = show(race)
    page.value("Object.assign(find('#span'), {value: 1}).onchange()")
    page.press(*["PAGE_DOWN"] * 4)
    box, span = page.box("figure canvas"), page.value("span")
    middle, down, sign = box["left"] + 200, box["top"] + 10, 1 if edge == "right" else -1
    page.drag([(middle, down), *((box[edge] + sign * step, down) for step in range(-20, 10, 3))])
    assert page.value("span") == span
    assert time_of(page) == pytest.approx(span[edge == "right"], abs=0.011)


@pytest.mark.long
@pytest.mark.parametrize("control", ["#events button:nth-child(2)", "#follow", "#span", "#speed"])
def test_space_and_the_arrows_work_the_player_after_any_control(show, race, control):
    page = show(race)
    for key in ("RIGHT", "SPACE"):
        if control in ("#span", "#speed"):
            page.value(f"find({control!r}).focus()")
            page.press("DOWN")
        else:
            page.click(control)
        state = "[follow.ariaPressed, find('#span').value, find('#speed').value]"
        before, controls = time_of(page), page.value(state)
        page.press(key)
        page.wait_for(f"player.time > {before + 0.005 + 0.02 * (key == 'SPACE')}")
        assert page.value(state) == controls


def test_the_speed_run_begins_as_the_robot_sets_off_on_a_line_coloured_by_speed(show, race):
    page = show(race)
    page.press("END", "p", "p")
    assert "speed run" in page.text("#event")
    assert time_of(page) == pytest.approx(set_off(race), abs=0.05)
    plan, top = race.plans[-1][1], max(plan.v.max() for _, plan in race.plans)
    for row in (plan.v.argmax(), -1):
        pixel = f"...board.pixel({plan.x[row] / 0.18}, {plan.y[row] / 0.18})"
        drawn = page.value(f"[...board.canvas.getContext('2d').getImageData({pixel}, 1, 1).data]")
        # The page has eight steps of the plots' colours.
        misses = np.abs(colormaps["viridis"](range(256), bytes=True) - np.array(drawn)).sum(axis=1)
        assert misses.min() < 60
        assert misses.argmin() / 255 == pytest.approx(plan.v[row] / top, abs=1 / 7)
    assert f"0 to {top:.1f} m/s" in page.text("#key")


def test_pressing_a_wall_goes_to_when_it_was_mapped(show, race):
    page = show(race)
    time, row, column, _ = race.walls[race.walls.value == 1][-1].tolist()
    page.drag([pixel_of(page, column / 2, row / 2)])
    assert time_of(page) == round(time, 3)
    assert f"mapped as wall at {time:.2f} s" in page.text("#pointed")
    assert set(race.ranges) <= set(written(page))
    page.press("LEFT")
    assert page.value(f"scene.map.states.values[{row} * scene.map.columns + {column}]") != 1
    page.drag([pixel_of(page, 0.05, 0.5)])
    assert page.text("#pointed") == "West of (0, 0): wall from the start"


def test_a_real_robots_page_has_no_truth_and_its_text_stays_text(show, race):
    name = "</script><img src=x onerror=alert(1)><!--$data"
    real = replace(
        race,
        setup=replace(race.setup, maze_name=name, true_maze=None),
        truth=race.truth[:0],
        events=[*race.events, Event(99.0, EventKind.PROBLEM, name)],
    )
    page = show(real, rerun(real))
    page.press("END", "f")
    assert name in page.text("h1") and name in page.text("#events") and page.texts("img") == []
    assert "true" not in page.texts("#key li") and "recorded" in page.texts("#key li")
    assert "from recorded" in page.text("#charts")


def test_a_long_race_is_thinned_but_not_at_its_end(show, race, monkeypatch):
    monkeypatch.setattr("micromouse.viz.replay.channels.MOST_FRAMES", 500)
    times = channel(show(race), "t")
    assert len(times) <= 500 and np.diff(times[-200:]) == pytest.approx(0.01, abs=2e-4)
