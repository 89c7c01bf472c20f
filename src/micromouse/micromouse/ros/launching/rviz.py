"""Fitting the RViz configuration to a maze and a robot."""

from copy import deepcopy

import yaml

from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.sim.conditions import CLASSIC_CELL


def fitted_config(text: str, maze: Maze | None, robot: Robot, with_robot: bool = True) -> str:
    """The view takes in the maze, if one is given, and each of the robot's sensors has a cone."""
    config = yaml.safe_load(text)
    manager = config["Visualization Manager"]
    (group,) = (display for display in manager["Displays"] if display["Name"] == "Robot")

    cones = [part for part in group["Displays"] if part["Class"].endswith("/Range")]
    group["Displays"] = [part for part in group["Displays"] if part not in cones]
    for sensor in robot.sensors:
        cone = deepcopy(cones[0])
        cone["Name"], cone["Topic"]["Value"] = f"IR {sensor.name}", f"ir/{sensor.name}"
        group["Displays"].append(cone)

    for display in manager["Displays"] + group["Displays"]:
        if "Line Width" in display:
            display["Line Width"] *= robot.cell / CLASSIC_CELL
            display["Offset"]["Z"] *= robot.cell / CLASSIC_CELL
    if not with_robot:
        manager["Displays"].remove(group)
    if maze:
        width, height = maze.width * robot.cell, maze.height * robot.cell
        view = manager["Views"]["Current"]
        view["Focal Point"] = {"X": width / 2, "Y": height / 2, "Z": 0}
        view["Distance"] = 1.6 * max(width, height)
    return yaml.safe_dump(config, sort_keys=False)
