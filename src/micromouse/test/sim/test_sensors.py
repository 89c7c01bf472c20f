"""Each kind of sensor against integrals worked out here, and the errors in its readings."""

import math
from dataclasses import replace

import numpy as np
import pytest

from micromouse import load_maze, load_robot
from micromouse.maze.walls import OPEN, WALL, Maze
from micromouse.records import pack
from micromouse.robot.description import Kind, Sensor
from micromouse.sim.arena import SHADE, Arena, Fan, cast_fan
from micromouse.sim.conditions import named_conditions
from micromouse.sim.gazebo.scans import Scans
from micromouse.sim.ir import IrSensors
from micromouse.sim.optics import fan_angles
from micromouse_testing.conditions import only

CLUB = load_robot("club")
HALL = Maze.filled(9, 9, OPEN)
HALL.lattice[1:-1, 1:-1] = OPEN  # not even posts
FACE, MIDDLE = 0.006, 0.81  # of the west wall
REFLECTIVE, TRIANGULATING, TIME_OF_FLIGHT = Kind


def mounted(kind, conditions="ideal", seed=0, maze=HALL, robot=CLUB, **figures):
    sensor = replace(Sensor("eye", 0.0, 0.0, 0.0, 0.01, 0.3, kind=kind), **figures)
    return IrSensors(maze, replace(robot, sensors=(sensor,)), conditions, seed)


def look(eye, distance, slant=0.0, y=MIDDLE, time=0.0):
    eye.read(time, (FACE + distance, y, math.pi + slant))
    return eye.ranges[0]


def looks(eye, distance, count=4000, y=MIDDLE):
    return np.array([look(eye, distance, y=y) for _ in range(count)])


def expected(kind, beam, surface):
    """`surface` gives the distance and the cosine of incidence at angles from the axis."""
    angles = np.linspace(-2.6 * beam, 2.6 * beam, 20001)
    weights = np.exp(-math.log(2) * (angles / beam) ** 2)
    distances, cosines = surface(angles)
    light = weights * cosines / distances**2
    if kind is REFLECTIVE:
        return math.sqrt(weights @ np.cos(angles) ** 3 / light.sum())
    if kind is TRIANGULATING:
        return 1 / np.average(1 / distances, weights=light)
    return np.average(distances, weights=light)


@pytest.mark.parametrize("beam", [0.0, 0.06, 0.22, 0.5])
@pytest.mark.parametrize("distance", [0.02, 0.084, 0.25])
def test_a_white_wall_square_on_reads_true_to_a_reflective_sensor(beam, distance):
    assert look(mounted(REFLECTIVE, beam=beam), distance) == pytest.approx(distance, abs=1e-5)


def test_a_slanted_wall_is_dimmer_by_the_cosine():
    along_the_axis = 0.1 / math.cos(0.9)
    read = look(mounted(REFLECTIVE, beam=0.0), 0.1, 0.9)
    assert read == pytest.approx(along_the_axis / math.sqrt(math.cos(0.9)), abs=1e-5)


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize(("beam", "slant"), [(0.035, 0.0), (0.15, 0.0), (0.1, 0.8), (0.2, -0.5)])
def test_a_wall_across_the_whole_beam(kind, beam, slant):
    want = expected(kind, beam, lambda a: (0.08 / np.cos(a + slant), np.cos(a + slant)))
    assert look(mounted(kind, beam=beam), 0.08, slant) == pytest.approx(want, rel=1e-3)


@pytest.mark.parametrize("kind", Kind)
def test_a_post_before_a_wall_is_a_bump_that_does_not_flicker(kind):
    maze = Maze(HALL.lattice.copy(), (0, 0), HALL.goals)
    maze.lattice[8, 2] = WALL  # at (0.18, 0.72), so that its face is 0.18 before the wall's
    eye = mounted(kind, maze=maze, max_range=0.5)
    for aside in np.linspace(0, 0.04, 41):

        def surface(angles, aside=aside):
            on_face = np.abs(0.1 * np.tan(angles) - aside) <= 0.006
            on_side = (np.tan(angles) > (aside - 0.006) / 0.112) & (0.1 * np.tan(angles) < aside)
            on_side &= ~on_face & (aside > 0.006)
            distances = np.where(on_face, 0.1, 0.28) / np.cos(angles)
            distances[on_side] = (aside - 0.006) / np.sin(angles[on_side])
            return distances, np.where(on_side, np.sin(angles), np.cos(angles))

        read = look(eye, 0.28, y=0.72 + aside)
        assert read == pytest.approx(expected(kind, 0.1, surface), rel=0.04)


@pytest.mark.parametrize("seed", range(3))
def test_rays_meet_what_a_search_of_every_box_finds(seed):
    random = np.random.default_rng(seed)
    maze = Maze.from_walls(np.pad(random.integers(2, size=(7, 9)), 1, constant_values=WALL))
    arena = Arena(maze, CLUB, named_conditions("harsh"), seed)
    west, east, south, north, shades = arena.boxes[arena.boxes[..., SHADE] > 0].T
    angles = np.linspace(0, math.tau, 200)
    fan = pack(Fan(200, np.cos(angles), np.sin(angles), 0 * angles, 0 * angles))
    for x, y, yaw in random.uniform(0.01, (0.89, 0.71, 6), (40, 3)):
        if np.any((west < x) & (x < east) & (south < y) & (y < north)):
            continue
        cast_fan(arena.boxes, pack(arena.grid), fan, x, y, yaw)
        dx, dy = np.cos(angles + yaw)[:, None], np.sin(angles + yaw)[:, None]
        (in_x, out_x) = np.sort([(west - x) / dx, (east - x) / dx], axis=0)
        (in_y, out_y) = np.sort([(south - y) / dy, (north - y) / dy], axis=0)
        entry = np.maximum(in_x, in_y)
        entry[(entry < 0) | (entry > np.minimum(out_x, out_y))] = np.inf
        assert fan.distance == pytest.approx(entry.min(axis=1), abs=1e-4)
        lit = shades * np.abs(np.where(in_x > in_y, dx, dy)) * np.isfinite(entry)
        assert fan.brightness == pytest.approx(lit[np.arange(200), entry.argmin(axis=1)])


@pytest.mark.parametrize("kind", Kind)
def test_a_scan_from_gazebo_reads_as_the_same_rays_cast(kind):
    """A scan has only distances, so each ray's incidence has to come from its neighbours."""
    maze, random, errors = load_maze("small-1"), np.random.default_rng(0), []
    eye = mounted(kind, maze=maze)
    sensor = Sensor("eye", 0.0, 0.0, 0.0, 0.01, 0.3, kind=kind)
    scans = Scans(replace(CLUB, sensors=(sensor,)), conditions=named_conditions("ideal"))
    for _ in range(300):
        x, y = 0.18 * (random.integers(5, size=2) + random.uniform(0.25, 0.75, 2))
        eye.read(0.0, (x, y, random.uniform(0, math.tau)))
        scan = eye.sensors[0].optics.fan.distance[: len(fan_angles(sensor, CLUB.wall))]
        if eye.ranges[0] < 0.25:
            errors.append(abs(scans.reading(0, scan) / eye.ranges[0] - 1))
    assert np.median(errors) < 0.002 and max(errors) < 0.08
    assert math.isnan(scans.reading(0, [0.1]))


def test_too_near_too_far_and_folding_back():
    assert look(mounted(REFLECTIVE), 0.005) == -math.inf
    assert look(mounted(TIME_OF_FLIGHT), 0.31) == math.inf
    sharp = mounted(TRIANGULATING, min_range=0.04, folds_back=True, beam=0.0)
    assert look(sharp, 0.02) == pytest.approx(0.16, abs=1e-4)


@pytest.mark.parametrize("distance", [0.03, 0.2])
def test_a_reflective_sensors_noise_is_in_its_light(distance):
    eye = mounted(REFLECTIVE, only("reflective_noise", "reflective_noise_of_light"))
    light = looks(eye, distance) ** -2
    assert light.mean() == pytest.approx(distance**-2, rel=0.003)
    assert light.std() == pytest.approx(0.015 / distance**2 + 0.08 / 0.3**2, rel=0.04)


@pytest.mark.parametrize("name", ["club", "halfsize"])
@pytest.mark.parametrize("distance", [0.04, 0.2])
@pytest.mark.parametrize(
    ("kind", "fixed", "share"), [(TRIANGULATING, 0.001, 0.02), (TIME_OF_FLIGHT, 0.002, 0.01)]
)
def test_other_sensors_noise_is_in_their_range(name, distance, kind, fixed, share):
    robot, noise = load_robot(name), kind.name.lower() + "_noise"
    eye = mounted(kind, only(noise, noise + "_of_range"), robot=robot, beam=0.0)
    read = looks(eye, distance - FACE + robot.wall / 2, y=robot.cell)
    assert read.std() == pytest.approx(fixed * robot.cell / 0.18 + share * distance, rel=0.04)


@pytest.mark.parametrize("kind", Kind)
def test_ir_noise_is_added_to_any_kind(kind):
    eye = mounted(kind, only(ir_noise=0.002, ir_noise_of_range=0.01))
    assert looks(eye, 0.1).std() == pytest.approx(0.003, rel=0.04)


def test_one_reading_in_two_hundred_is_wild_or_missing():
    read = looks(mounted(REFLECTIVE, only("ir_faulty"), beam=0.0), 0.1, 20000)
    faulty = read[~(np.abs(read - 0.1) < 1e-4)]
    assert len(faulty) == pytest.approx(100, abs=25)
    assert np.isnan(faulty).any() and np.isinf(faulty).any() and np.nanmin(faulty) < 0.05


def aim(conditions, seed):
    read = look(mounted(TIME_OF_FLIGHT, conditions, seed, beam=0.0), 0.1, 0.7)
    return math.degrees(math.acos(0.1 / read) - 0.7)


def width(conditions, seed):
    """Square on, the mean distance exceeds the true one by the square of the beam's width."""
    true, nominal = (
        look(mounted(TIME_OF_FLIGHT, errors, seed), 0.25) - 0.25 for errors in (conditions, "ideal")
    )
    return math.sqrt(true / nominal) - 1


def scale(conditions, seed):
    return look(mounted(REFLECTIVE, conditions, seed), 0.1) / 0.1 - 1


def shade(conditions, seed):
    return (0.1 / look(mounted(REFLECTIVE, conditions, seed), 0.1)) ** 2 - 1


@pytest.mark.parametrize(
    ("error", "measure", "bound"),
    [
        ("ir_aim", aim, 2.0),
        ("ir_beam", width, 0.2),
        ("ir_scale", scale, 0.02),
        ("maze_brightness", shade, 0.1),
        ("wall_brightness", shade, 0.1),
        ("misplacement", scale, 0.01),
    ],
)
def test_errors_fill_their_bounds(error, measure, bound):
    found = np.array([measure(only(error), seed) for seed in range(60)]) / bound
    assert -1.02 < found.min() < -0.8 and 0.8 < found.max() < 1.02


def test_a_darker_maze_misleads_only_a_reflective_sensor():
    for kind in (TRIANGULATING, TIME_OF_FLIGHT):
        dull, white = (look(mounted(kind, c), 0.1) for c in (only("maze_brightness"), "ideal"))
        assert dull == pytest.approx(white, abs=1e-5)


@pytest.mark.parametrize("period", [0.0, 0.038])
def test_a_reading_is_up_to_a_tick_and_half_a_period_old_and_stamped_on_arrival(period):
    ages, conditions = [], only("reading_age_ticks", "reading_age_periods")
    for seed in range(40):
        eye, fresh = mounted(REFLECTIVE, conditions, seed, period=period), 0
        for tick in range(39):
            time = tick / 100
            read = look(eye, 0.05 + 0.5 * time, time=time)
            fresh += tick > 0 and eye.stamps[0] == time
            if tick > 4 and eye.stamps[0] == time:
                ages.append(time - (read - 0.05) / 0.5 - period / 2)
        assert fresh == (10 if period else 38)
    assert -1e-4 < min(ages) < 0.001 and 0.009 < max(ages) < 0.0101
