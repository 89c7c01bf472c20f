"""Measure a standing robot in Gazebo, or photograph the maze. Needs Gazebo's Python bindings.

PYTHONPATH=src/testing:$PYTHONPATH python benchmarks/gazebo_world.py creep
"""

import contextlib
import math
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

import click
import numpy as np
from PIL import Image

from micromouse import load_maze, load_robot
from micromouse.maze.walls import OPEN, Maze
from micromouse.robot.markup import document, fields, group, system, tag
from micromouse.sim.conditions import named_conditions
from micromouse.sim.gazebo.model import physics_step
from micromouse.sim.gazebo.scans import Scans
from micromouse.sim.gazebo.world import VIEW_WIDTH, overview, world_sdf
from micromouse_testing import real_gazebo


@click.group(help=__doc__)
@click.pass_context
def main(context: click.Context) -> None:
    context.obj = Path(context.with_resource(tempfile.TemporaryDirectory()))


@main.command()
@click.option("--robot", default="club")
@click.option("--seconds", default=120)
@click.pass_obj
def creep(folder: Path, robot: str, seconds: int) -> None:
    """How far the robot gets from where it was put."""
    maze, mouse = Maze.filled(2, 2, OPEN), load_robot(robot)
    with real_gazebo.paused_world(folder, maze, mouse, lidars=False) as world:
        for _ in range(seconds):
            world.run(1)
    places = np.array(world.truth)[:, 1:3]
    moved = np.hypot(*(places - mouse.cell / 2).T).max()
    print(f"{robot}: {1000 * moved:.4f} mm in {world.time:.0f} s")


@main.command()
@click.pass_obj
def ranges(folder: Path) -> None:
    """What a front sensor of `club` reads, with no errors added, at each distance."""
    robot, readings = load_robot("club"), defaultdict(list)
    optics = Scans(robot, conditions=named_conditions("ideal"))
    with real_gazebo.paused_world(folder, Maze.filled(3, 3, OPEN), robot) as world:
        world.listen("ir", "LaserScan", lambda scan: readings[scan.frame].append([*scan.ranges]))
        while not readings:
            world.run(0.02)
            time.sleep(0.2)
        print("true mm  read mm")
        for gap in (0.04, 0.084, 0.264):
            world.place(robot.wall / 2 + gap + robot.sensors[2].x, robot.cell / 2, math.pi)
            world.run(0.1)
            readings.clear()
            world.run(0.2)
            scans = readings["mouse::base_link::ir_front_left"]
            read = 1000 * np.array([optics.reading(2, scan) for scan in scans])
            print(f"{1000 * gap:7.0f}  {read.mean():7.1f}")


@main.command()
@click.argument("maze")
@click.argument("out", type=click.Path(path_type=Path))
@click.pass_obj
def picture(folder: Path, maze: str, out: Path) -> None:
    """The world as the camera of Gazebo's window sees it."""
    walls, robot = load_maze(maze), load_robot("club")
    size = {"width": 2400, "height": 1400}  # twice the size, to smooth the edges
    lens = tag("camera", *fields(horizontal_fov=math.radians(VIEW_WIDTH)), group("image", **size))
    settings = fields(topic="picture", update_rate=1 / physics_step(robot))
    link = tag("link", tag("sensor", *settings, lens, name="eye", type="camera"), name="eye")
    sdf = ElementTree.fromstring(world_sdf(walls, robot, lidars=False))
    sdf[0].append(tag("model", *fields(static=True, pose=overview(walls, robot)), link, name="eye"))
    sdf[0].append(system("sensors", render_engine="ogre2"))
    (folder / "maze.sdf").write_text(document(sdf))
    frames = []
    with (
        real_gazebo.server(folder / "maze.sdf") as process,
        contextlib.closing(real_gazebo.World(process, physics_step(robot))) as world,
    ):
        world.listen("picture", "Image", frames.append)
        while not frames:
            world.run(physics_step(robot))
            time.sleep(2)
    Image.frombytes("RGB", tuple(size.values()), frames[-1].data).reduce(2).save(out, optimize=True)


if __name__ == "__main__":
    main()
