"""A maze, with the robot at its start, as a Gazebo world that needs no other file."""

import math
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from micromouse.errors import InputError
from micromouse.maze.geometry import Pose, cell_pose
from micromouse.maze.walls import WALL, Cell, Maze
from micromouse.robot.body import Colour, Shape, Vector, wall_height
from micromouse.robot.description import Robot
from micromouse.robot.markup import Value, document, fields, group, system, tag
from micromouse.sim.gazebo.model import (
    FLOOR,
    SEEN_BY_IR,
    WALLS,
    collision,
    physics_step,
    robot_model,
    visual,
)

WHITE, RED, BLACK = (0.95, 0.95, 0.95, 1.0), (0.85, 0.05, 0.05, 1.0), (0.01, 0.01, 0.01, 1.0)
START, GOAL = (0.05, 0.15, 0.5, 1.0), (0.6, 0.45, 0.02, 1.0)
AMBIENT, SKY = (0.6, 0.6, 0.6, 1.0), (0.8, 0.82, 0.85, 1.0)
CONTROL_SERVICE = "/world/maze/control"  #: pauses and steps the world
VIEW_PITCH = 1.05  #: rad below the horizon
VIEW_WIDTH = 75  #: degrees
_SCENE_TITLE = "3D View"  # other panels find the scene by its title, and not by its name
_UNSEEN_PANELS = (
    "GzSceneManager",
    "InteractiveViewControl",
    "CameraTracking",
    "EntityContextMenuPlugin",
    "SelectEntities",
)


def world_sdf(
    maze: Maze,
    robot: Robot,
    *,
    namespace: str = "",
    lidars: bool = True,
    real_time_factor: float = 1.0,
    pose: Pose | None = None,
) -> str:
    """The world's SDF text. Unknown walls are built, as in the embedded simulator.

    Without `lidars` nothing is rendered. `pose` puts the robot elsewhere than at the start.
    """
    if not 0 < real_time_factor < math.inf:
        raise InputError(f"real_time_factor must be above 0, not {real_time_factor}")
    prefix = "".join(f"/{part}" for part in namespace.split("/") if part)
    pose = pose or cell_pose(maze.start, maze.heading, robot.cell)
    world = tag(
        "world",
        tag(
            "physics",
            *fields(max_step_size=physics_step(robot), real_time_factor=real_time_factor),
            name="default",
            type="dart",
        ),
        system("physics"),
        system("user-commands"),
        system("scene-broadcaster"),
        *([system("imu")] if robot.gyro else []),
        *([system("sensors", render_engine="ogre2")] if lidars else []),
        group("scene", ambient=AMBIENT, background=SKY, grid=False),
        tag(
            "light",
            *fields(direction=(0.35, 0.6, -0.7), diffuse=(0.9, 0.9, 0.9, 1), cast_shadows=False),
            *fields(visualize=False),  # or the window draws the light's axes across the maze
            name="sun",
            type="directional",
        ),
        _window(overview(maze, robot)),
        _maze_model(maze.assuming(WALL), robot),
        robot_model(robot, pose, prefix, lidars),
        name="maze",
    )
    return document(tag("sdf", world, version="1.9"))


def overview(maze: Maze, robot: Robot) -> tuple[float, ...]:
    """The pose of a camera, south of the maze and above it, that sees all of it."""
    width, height = maze.width * robot.cell, maze.height * robot.cell
    distance = 1.05 * max(width, height) + robot.cell
    back, up = distance * math.cos(VIEW_PITCH), distance * math.sin(VIEW_PITCH)
    return width / 2, 0.39 * height - back, up, 0, VIEW_PITCH, math.pi / 2


def _window(camera: tuple[float, ...]) -> Element:
    """Gazebo ignores SDF's `<camera>`; and once a world names one panel, it must name them all."""
    scene = _panel(
        "MinimalScene",
        [*fields(title=_SCENE_TITLE), _property("state", "string", "docked")],
        engine="ogre2",
        scene="scene",
        ambient_light=AMBIENT[:3],
        background_color=SKY[:3],
        camera_pose=camera,
        horizontal_fov=VIEW_WIDTH,
    )
    scene.append(group("camera_clip", near=0.01, far=500))
    buttons, clock = _floating(216, 72, "left bottom"), _floating(300, 100, "right bottom")
    return tag(
        "gui",
        scene,
        *(_panel(name, _floating(5, 5)) for name in _UNSEEN_PANELS),
        _panel("WorldControl", buttons, play_pause=True, step=True, use_event=True),
        _panel("WorldStats", clock, sim_time=True, real_time_factor=True),
    )


def _panel(name: str, looks: list[Element], **settings: Value) -> Element:
    frame = tag("gz-gui", _property("showTitleBar", "bool", False), *looks)
    return tag("plugin", frame, *fields(**settings), filename=name, name=name)


def _floating(width: int, height: int, corner: str = "") -> list[Element]:
    """The looks of a panel that lies over the scene. Sizes are in pixels."""
    edges = [tag("line", own=edge, target=edge) for edge in corner.split()]
    return [
        _property("state", "string", "floating"),
        _property("resizable", "bool", False),
        _property("width", "double", width),
        _property("height", "double", height),
        *([tag("anchors", *edges, target=_SCENE_TITLE)] if edges else []),
    ]


def _property(key: str, kind: str, value: Value) -> Element:
    (element,) = fields(property=value)
    element.attrib.update(key=key, type=kind)
    return element


def wall_runs(maze: Maze) -> Iterator[tuple[Cell, Cell]]:
    """Each straight run of wall, from post to post, and each post that stands alone."""
    solid = maze.lattice == WALL
    alone = solid[::2, ::2].copy()
    for y, first, last in _runs(solid[::2, 1::2]):
        alone[y, first : last + 1] = False
        yield (first, y), (last, y)
    for x, first, last in _runs(solid[1::2, ::2].T):
        alone[first : last + 1, x] = False
        yield (x, first), (x, last)
    for y, x in np.argwhere(alone).tolist():
        yield (x, y), (x, y)


def _runs(walls: np.ndarray) -> Iterator[tuple[int, int, int]]:
    """The row, first post and last post of each run of True along the rows."""
    change = np.diff(walls.astype(int), prepend=0, append=0)
    for (row, first), (_, last) in zip(
        np.argwhere(change > 0).tolist(), np.argwhere(change < 0).tolist(), strict=True
    ):
        yield row, first, last


def _maze_model(maze: Maze, robot: Robot) -> Element:
    """One static link, with one box for each run of wall: physics pays for every box."""
    cell, wall, height = robot.cell, robot.wall, wall_height(robot)
    paint = wall / 24
    link = tag("link", name="maze")

    def solid(name: str, size: Vector, at: Vector, colour: Colour) -> None:
        link.append(visual(name, _box(size, at, colour), SEEN_BY_IR))
        link.append(collision(f"{name}_solid", group("box", size=size), at, WALLS, 1.0))

    width, depth = maze.width * cell, maze.height * cell
    floor = (width + cell / 2, depth + cell / 2, wall)
    link.append(visual("floor", _box(floor, (width / 2, depth / 2, -wall / 2), BLACK)))
    plane = group("plane", normal=(0, 0, 1), size=floor[:2])
    link.append(collision("ground", plane, (0, 0, 0), FLOOR, 100.0))
    for number, ((x0, y0), (x1, y1)) in enumerate(wall_runs(maze)):
        size = ((x1 - x0) * cell + wall, (y1 - y0) * cell + wall)
        x, y = (x0 + x1) * cell / 2, (y0 + y1) * cell / 2
        solid(f"wall_{number}", (*size, height), (x, y, height / 2), WHITE)
        link.append(visual(f"top_{number}", _box((*size, paint), (x, y, height + paint / 2), RED)))
    marks = [("start", maze.start, START)] + [("goal", goal, GOAL) for goal in maze.goals]
    for number, (role, place, colour) in enumerate(marks):
        x, y, _ = cell_pose(place, 0, cell)
        link.append(visual(f"{role}_{number}", _box((cell, cell, paint), (x, y, 0), colour)))
    return tag("model", *fields(static=True), link, name="maze")


def _box(size: Vector, position: Vector, colour: Colour) -> Shape:
    return Shape("box", {"size": size}, position, (0, 0, 0), colour)
