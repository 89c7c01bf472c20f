from dataclasses import replace

import pytest

from micromouse import InputError, load_robot
from micromouse.calibration.rewrite import with_calibration
from micromouse.robot.description import Curve

CLUB = load_robot("club")


def saved(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def test_a_variant_changes_adds_and_takes_away(tmp_path):
    text = """based_on: club
speed: 2
sensors:
  left: {yaw: 1.4}
  right: null
  back: {x: -0.03, y: 0, yaw: 3.14, min_range: 0.01, max_range: 0.2}
"""
    robot = load_robot(saved(tmp_path / "club.yaml", text))
    assert robot.sensors[:-1] == (replace(CLUB.sensors[0], yaw=1.4), *CLUB.sensors[1:-1])
    assert robot.sensors[-1].name == "back"
    assert replace(robot, sensors=CLUB.sensors) == replace(CLUB, speed=2)


def test_a_base_is_found_from_the_folder_of_the_file_that_names_it(tmp_path):
    saved(tmp_path / "ours.yaml", "based_on: club\nspeed: 2\nbraking: 2")
    path = saved(tmp_path / "sweep/a.yaml", "based_on: ../ours.yaml\naccel: 4\nbraking: ~")
    assert load_robot(path) == replace(CLUB, name="a", speed=2, accel=4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("based_on: clubb", "line 1: based_on: no file .*clubb, nor one of the bundled club"),
        ('<?xml version="1.0"?>\n<robot name="box"/>', "a URDF .* `based_on: club`"),
        ("based-on: club", "did you mean based_on"),
        ("based_on: [club, lab]", "must be one value"),
        ("based_on: a.yaml", "a.yaml is based on itself"),
        ("based_on: loop.yaml", "loop.yaml: line 1: a.yaml is based on itself"),
        ("based_on: bad.yaml", "bad.yaml: line 2: track is 90"),
        ("based_on: club\nbraking:", "line 2: braking has no value"),
        ("based_on: club\nspeed:", "line 2: speed has no value"),
        ("based_on: club\nspeed: null", "lacks speed"),
        ("based_on: club\nsensors: {lefft: null}", "line 2: sensor lefft must be"),
        ("width: 0.05\nbased_on: club", "a.yaml: line 2: track of 0.07 m puts the wheels outside"),
    ],
)
def test_mistakes(tmp_path, text, cause):
    saved(tmp_path / "loop.yaml", "based_on: a.yaml")
    saved(tmp_path / "bad.yaml", "based_on: club\ntrack: 90")
    with pytest.raises(InputError, match=cause):
        load_robot(saved(tmp_path / "a.yaml", text))


@pytest.mark.parametrize("own", ["", "sensors:\n  right: {yaw: -1.5}\n  left: null\n"])
@pytest.mark.parametrize("folder", [".", "elsewhere"])
def test_a_calibrated_variant_stays_a_variant(tmp_path, own, folder):
    saved(tmp_path / "ours.yaml", "based_on: club")
    path = saved(tmp_path / "a.yaml", "based_on: ours.yaml\n" + own)
    robot, target = load_robot(path), tmp_path / folder / "a.yaml"
    sensors = tuple(
        replace(s, curve=Curve(1.0 + i, power=2.0)) for i, s in enumerate(robot.sensors)
    )
    wanted = replace(robot, track=0.071, sensors=sensors)
    text = with_calibration(path.read_text(), path, wanted, target)
    assert load_robot(saved(target, text)) == wanted
    assert "mass" not in text
