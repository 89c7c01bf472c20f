import math

import numpy as np
import pytest
from micromouse_msgs.msg import RaceStatus
from rclpy.serialization import serialize_message
from visualization_msgs.msg import Marker

from micromouse import load_robot
from micromouse.maze.walls import UNKNOWN, Maze
from micromouse.ros.conversions import convert
from micromouse.ros.displays import markers
from micromouse.ros.displays.race_display import headline, times
from micromouse.ros.displays.robot_markers import MOST_TRAIL_POSES, Trail, robot_markers
from micromouse.trajectory.trajectory import Trajectory

CLUB, HEADER = load_robot("club"), convert.header(1.0, "map")


def drawn(picture):
    """The markers, after the checks that RViz makes."""
    serialize_message(picture)
    clear, *rest = picture.markers
    assert clear.action == Marker.DELETEALL
    assert len({(marker.ns, marker.id) for marker in picture.markers}) == len(picture.markers)
    return rest


def test_a_wall_stands_as_tall_as_it_is_likely():
    maze = Maze.filled(4, 1, UNKNOWN)
    probabilities = np.zeros(maze.lattice.shape)
    probabilities[1, 2:7:2] = 0.5, 0.7, 0.95
    heights = {
        round(point.x / CLUB.cell): marker.scale.z
        for marker in drawn(markers.wall_markers(HEADER, maze, probabilities, CLUB))
        for point in marker.points
        if point.y == CLUB.cell / 2 and marker.ns.split()[0] in ("walls", "suspected")
    }
    assert heights == pytest.approx({0: 0.05, 2: 0.02, 3: 0.04, 4: 0.05})


def test_flood_values_are_written_in_their_cells_where_there_is_a_way():
    labels = drawn(markers.flood_markers(HEADER, np.array([[2, -1], [1, 0]], np.int32), CLUB))
    places = {label.text: (label.pose.position.x, label.pose.position.y) for label in labels}
    assert places == {"2": (0.09, 0.09), "1": (0.09, 0.27), "0": (0.27, 0.27)}
    many = np.arange(40 * 40).reshape(40, 40)
    assert len(drawn(markers.flood_markers(HEADER, many, CLUB))) == markers.MOST_LABELS


def test_a_run_brightens_with_its_speed():
    t = np.linspace(0, 0.5, 200)
    run = Trajectory.from_columns(t, 1.5 * t**2, 0 * t, 0 * t, 3 * t, 0 * t)
    (line,) = drawn(markers.speed_markers(HEADER, run, CLUB))
    assert (line.points[0].x, line.points[-1].x) == (0, 0.375)
    assert np.all(np.diff([colour.g for colour in line.colors]) > 0)


@pytest.mark.parametrize(
    ("phase", "message", "shown"),
    [
        ("finished", "finished", "Finished"),
        ("finished", "arrived", "Arrived"),
        ("speed run", "speed run", "Speed run"),
        ("failed", "stopped", "Failed: stopped"),
    ],
)
def test_the_status_says_nothing_twice(phase, message, shown):
    status = RaceStatus(phase=phase, message=message, finished=phase == "finished")
    assert headline(status) == shown


def test_times_are_set_apart_from_their_names_and_left_out_until_they_exist():
    status = RaceStatus(elapsed=41.5, search_time=math.nan, run_times=[39.8])
    assert " ".join(times(status).split()) == "clock = 41.50 s, run 1 = 39.80 s"


def test_every_flood_value_stands_out_from_the_floor():
    def luminance(colour):
        return np.dot((0.2126, 0.7152, 0.0722), ((np.array(colour) + 0.055) / 1.055) ** 2.4)

    floor = luminance([0.22] * 3)  # the background, under the map's free space
    assert min(luminance(colour) + 0.05 for colour in markers.DISTANCES) > 4.5 * (floor + 0.05)


def test_a_beam_ends_where_its_reading_does():
    ranges = np.array([0.05, math.inf, math.nan, -math.inf, 0.1, 0.1])
    *_, beams = robot_markers("base_link", ranges, CLUB).markers
    corners = np.reshape([(point.x, point.y) for point in beams.points], (-1, 3, 2))
    lengths = np.linalg.norm(corners[:, 1] - corners[:, 0], axis=1)
    assert lengths == pytest.approx([0.05, CLUB.sensors[1].max_range, 0, 0, 0.1, 0.1])


def test_the_trail_keeps_only_the_last_stretch():
    trail = Trail(CLUB)
    for step in range(2000):
        trail.add((step / 100, 0, 0))
    places = [pose.pose.position.x for pose in trail.path(HEADER).poses]
    assert len(places) == MOST_TRAIL_POSES and places[-1] > 19.9
