"""What a recording must say that no other topic does: which robot, in which maze."""

import json
import math
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from micromouse.maze.walls import Maze
from micromouse.robot.description import Robot
from micromouse.robot.reader import parse_robot

TOPIC = "recorder/setup"  #: a std_msgs/String that holds JSON


@dataclass(frozen=True)
class Setup:
    robot: Robot
    maze_name: str = ""
    true_maze: Maze | None = None  #: only a simulator has it
    note: str = ""  #: to show under the title, such as the seed

    @property
    def title(self) -> str:
        return f"{self.robot.name} in {self.maze_name}" if self.maze_name else self.robot.name

    def to_json(self) -> str:
        maze = self.true_maze
        return json.dumps(
            {
                "robot_name": self.robot.name,
                "robot": _description(self.robot),
                "maze_name": self.maze_name,
                "true_maze": maze and asdict(maze) | {"lattice": maze.lattice.tolist()},
                "note": self.note,
            }
        )

    @classmethod
    def from_json(cls, text: str) -> "Setup":
        parts = json.loads(text)
        # JSON is YAML, so the reader of robots' files checks it, and keeps old ones readable.
        robot = parse_robot(json.dumps(parts["robot"], ensure_ascii=False), Path(TOPIC))
        if maze := parts["true_maze"]:
            start, *goals = ((x, y) for x, y in (maze["start"], *maze["goals"]))
            maze = Maze(np.array(maze["lattice"], np.uint8), start, tuple(goals), maze["heading"])
        robot = replace(robot, name=parts["robot_name"])
        return cls(robot, parts["maze_name"], maze, parts["note"])


def _description(robot: Robot) -> dict[str, Any]:
    """With the keys of a robot's file, which leaves out what is absent or has no limit."""
    absent = (None, math.inf, ())
    tree = asdict(robot, dict_factory=lambda pairs: {k: v for k, v in pairs if v not in absent})
    del tree["name"]
    tree["sensors"] = {sensor.pop("name"): sensor for sensor in tree["sensors"]}
    if robot.board.pid:
        tree["board"]["pid"] = dict(zip(("kp", "kd", "ki", "ko"), robot.board.pid, strict=True))
    return tree
