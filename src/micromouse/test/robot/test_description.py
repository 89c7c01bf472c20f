import random
import re
from pathlib import Path

import pytest

from micromouse import InputError, load_robot
from micromouse.resources import ROBOTS, bundled
from micromouse.robot.reader import parse_robot

TEXT = bundled(ROBOTS)["lab"].read_text()
LAB = load_robot("lab")
PATH = Path("lab.yaml")


@pytest.mark.parametrize("name", bundled(ROBOTS))
def test_bundled_robots_load(name):
    robot = load_robot(name)
    assert robot.name == name
    assert 3 <= len(robot.sensors) <= 6


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        "---\n" + re.sub("(?m)^", "  ", TEXT),
        TEXT.replace("\n", "  \n"),
        TEXT.replace("\n", "\t\n"),
        TEXT.replace(": ", ":\t"),
        TEXT.replace(" ", "\xa0"),
        TEXT.replace("30.0", "30").replace("3200", "3200.0").replace("0.004", "4e-3"),
        TEXT.replace("0.18", '"0.18"').replace("true", "Yes").replace("gp2d120", "GP2D120"),
        TEXT.replace("30.0", "60/2"),
    ],
    ids=range(9),
)
def test_a_description_as_people_save_it(tmp_path, saved):
    (tmp_path / "lab.YAML").write_bytes(saved.encode())
    robot = load_robot(tmp_path / "lab.YAML")
    assert robot == LAB
    assert (type(robot.control_rate), type(robot.encoder_counts)) == (float, int)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("track:", "trak:", "unknown key 'trak' in the description; did you mean track"),
        ("track: 0.09", "track: 90", "track is 90, but must be from 0.001 to 1 metres"),
        ("track: 0.09", "track: 0,09", "with a decimal point"),
        ("track: 0.09", "track: 9 cm", "a plain number in metres"),
        ("track: 0.09", "track: nan", "track is nan"),
        ("track: 0.09", "track:", "track has no value"),
        ("track: 0.09", "mass: 1", "mass is given twice"),
        ("track: 0.09", "track: 0.15", "outside the body's width"),
        ("margin: 0.004", "margin: 0.04", "leaves no room"),
        ("yaw: 1.5708", "yaw: 90", "radians"),
        ("baud: 57600", "speed_loop: hots", "did you mean host"),
        ("y: 0.01", "y: 0.06", "outside the body's width"),
        ("pin: 1", "pin: 0", "is another sensor's too"),
        ("curve: gp2d120", "curve: gp2d12", "did you mean gp2d120"),
        ("  left:", "  left side:", "it names a ROS topic"),
        ("  left:", "\tleft:", "use spaces"),
        ("baud: 57600", "pid: {kp: 20, kd: 12, ki: 0, ko: 0}", "ko is a divisor"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, cause):
    line = TEXT[: TEXT.index(old)].count("\n") + 1
    with pytest.raises(InputError, match=f"lab.yaml: line {line}: .*{re.escape(cause)}"):
        parse_robot(TEXT.replace(old, new, 1), PATH)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (TEXT.partition("# Drive")[0].encode(), "lacks"),
        (TEXT.encode("utf-16"), "save it as UTF-8"),
        (b"#" * 200_000, "too large"),
        (b"[" * 5000, "nested too deeply"),
        (b"&a {<<: *a}", "lacks"),
    ],
    ids=range(6),
)
def test_a_broken_file_is_refused(tmp_path, content, cause):
    (tmp_path / "r.yaml").write_bytes(content)
    with pytest.raises(InputError, match=f"r.yaml: .*{cause}"):
        load_robot(tmp_path / "r.yaml")


def test_mutated_descriptions_give_a_robot_or_a_message():
    chance, refused = random.Random(0), 0
    for _ in range(200):
        at = chance.randrange(len(TEXT))
        try:
            parse_robot(TEXT[:at] + chance.choice("\0\t\n :-#&*!{['\"%0e") + TEXT[at + 1 :], PATH)
        except InputError as error:
            assert re.match(r"lab.yaml: line \d+: ", str(error))
            refused += 1
    assert 50 < refused < 200


def test_a_sensor_may_merge_a_list_of_others():
    mounts = """sensors:
  left: &left {<<: {min_range: 0.04, max_range: 0.3}, x: 0.04, y: 0.01, yaw: 1.5}
  front: &front {x: 0.01, y: 0, yaw: 0, min_range: 0.05, max_range: 0.2, period: 0.038}
  right: {<<: [*left, *front], yaw: -1.5}
"""
    right = parse_robot(TEXT.partition("sensors:")[0] + mounts, PATH).sensors[2]
    assert (right.x, right.yaw, right.max_range, right.period) == (0.04, -1.5, 0.3, 0.038)
