"""What the launch files work out before they start anything. None of it needs `launch`."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from micromouse import load_robot
from micromouse.errors import InputError
from micromouse.ros.distro import require_supported_distro
from micromouse.ros.launching.description import rooted_urdf
from micromouse.ros.launching.discovery import discovery_environment
from micromouse.ros.launching.params_file import check_names, read_settings, value_of

CONFIG = Path(__file__).parents[4] / "config"


def check(folder, text):
    (folder / "params.yaml").write_text(text)
    return check_names(folder / "params.yaml", CONFIG / "params.yaml")


@pytest.mark.parametrize(
    ("section", "name", "complaint"),
    [
        ("/**/race", "rnus", "line 3: race has no parameter rnus; did you mean runs?"),
        ("race", "Explorer", "did you mean explorer?"),
        ("/red/motion", "runs", "motion has no parameter runs"),
        ("/**", "base_fram", "did you mean base_frame?"),
        ("/**/maper", "width", "there is no node maper; did you mean mapper?"),
    ],
)
def test_a_misspelt_name_is_refused(tmp_path, section, name, complaint):
    with pytest.raises(InputError, match=re.escape(complaint)):
        check(tmp_path, f"{section}:\n  ros__parameters:\n    {name}: 2\n")


def test_a_file_may_serve_other_nodes_too(tmp_path):
    assert not check(tmp_path, (CONFIG / "params.yaml").read_text())
    assert not check(tmp_path, "planner_server: {ros__parameters: {costmap_update_timeout: 1}}")
    assert not check(tmp_path, "red: {race: {ros__parameters: {use_sim_time: true, runs: 2}}}")
    (warning,) = check(tmp_path, "/**: {ros__parameters: {wheel_separation: 0.1, runs: 2}}")
    assert "wheel_separation" in warning
    (warning,) = check(tmp_path, "mapper: {ros__parameters: {describe_robot: no, base_frame: b}}")
    assert "use_robot_state_pub" in warning
    assert value_of(read_settings(tmp_path / "params.yaml"), "mapper", "base_frame", "") == "b"


def test_discovery_keeps_to_this_machine_and_to_the_users_own_settings():
    def changes(chosen="", **inherited):
        return discovery_environment(chosen, inherited, CONFIG)

    usual = changes(ROS_AUTOMATIC_DISCOVERY_RANGE="SUBNET", ROS_DISTRO="jazzy")
    assert usual["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"
    assert Path(usual["FASTRTPS_DEFAULT_PROFILES_FILE"]).is_file()
    own = changes(CYCLONEDDS_URI="mine.xml", FASTDDS_DEFAULT_PROFILES_FILE="mine.xml")
    assert own["CYCLONEDDS_URI"] == f"{usual['CYCLONEDDS_URI']},mine.xml" and len(own) == 2
    assert changes("subnet") == {"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}


def test_an_old_distro_is_refused(monkeypatch):
    for distro in "jazzy", "lyrical", "rolling":
        monkeypatch.setenv("ROS_DISTRO", distro)
        require_supported_distro()
    monkeypatch.setenv("ROS_DISTRO", "humble")
    with pytest.raises(InputError, match="humble is not supported"):
        require_supported_distro()


@pytest.mark.parametrize("root", ["base_link", "base_footprint"])
def test_the_description_is_one_tree_from_the_bases_frame(root):
    urdf = ElementTree.fromstring(rooted_urdf(load_robot("lab"), root))
    links = {link.get("name") for link in urdf.findall("link")}
    assert links - {child.get("link") for child in urdf.findall("joint/child")} == {root}
