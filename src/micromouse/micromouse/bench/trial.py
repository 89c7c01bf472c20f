"""One race of a sweep."""

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from micromouse.bench.entrants import Code
from micromouse.contest.rules import Rules
from micromouse.maze.walls import Maze
from micromouse.plugins.registry import CONTROLLER, EXPLORER, MAPPER, PLANNER, PLUGIN_POINTS
from micromouse.robot.description import Robot
from micromouse.sim.conditions import Conditions
from micromouse.sim.contest_run import ContestRun, Result


class Entrant(NamedTuple):
    """What is ranked: a choice for each plug-in point."""

    explorer: Code = Code(EXPLORER.default)
    planner: Code = Code(PLANNER.default)
    controller: Code = Code(CONTROLLER.default)
    mapper: Code = Code(MAPPER.default)

    @property
    def is_built_in(self) -> bool:
        return not any(code.digest for code in self)

    @property
    def choices(self) -> dict[str, str]:
        """The names that are not the defaults, by their options."""
        pairs = zip(PLUGIN_POINTS, self, strict=True)
        return {point.kind: code.name for point, code in pairs if code.name != point.default}


@dataclass(frozen=True)
class Heat:
    """All that entrants must share if they are to be compared, with the names that were typed."""

    robot_name: str
    robot: Robot
    conditions_name: str
    conditions: Conditions
    rules_name: str
    rules: Rules
    runs: int = 1

    @cached_property
    def facts(self) -> str:
        return repr((self.robot, self.conditions, self.rules, self.runs))

    @property
    def title(self) -> str:
        return f"{self.robot_name}, {self.conditions_name} conditions, {self.rules.name} rules"


@cache
def _own_source() -> bytes:
    """A digest of the stack and the simulator, since another version's races are other races."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256("".join(file.read_text("utf-8") for file in files).encode()).digest()


@dataclass(frozen=True)
class Trial:
    """It carries its maze, robot and code, so that a worker needs none of the files."""

    maze_name: str
    maze: Maze
    heat: Heat
    entrant: Entrant
    seed: int

    @cached_property
    def inputs(self) -> str:
        """A digest, by which a race is told from one with an edited file or other settings."""
        maze, code = self.maze, [(code.name, code.digest) for code in self.entrant]
        facts = repr((maze.lattice.shape, maze.start, maze.goals, maze.heading, code))
        data = maze.lattice.tobytes() + (facts + self.heat.facts).encode() + _own_source()
        return "x" + hashlib.sha256(data).hexdigest()[:11]

    @property
    def settings(self) -> dict[str, str]:
        """The options of `race`, beyond robot, explorer and conditions, that are not defaults."""
        settings = self.entrant.choices | {"rules": self.heat.rules_name}
        settings["runs"] = "" if self.heat.runs == 1 else str(self.heat.runs)
        return {name: value for name, value in settings.items() if value and name != "explorer"}

    def race(self) -> Result:
        heat, entrant = self.heat, self.entrant
        names: dict[str, Any] = {
            point: getattr(entrant, point).local_name() for point in entrant.choices
        }
        return ContestRun(
            self.maze, heat.robot, heat.conditions, self.seed, heat.runs, rules=heat.rules, **names
        ).run()
