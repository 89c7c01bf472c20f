"""Race in real Gazebo through the ROS nodes, beside the embedded simulator.

Needs the built workspace, Gazebo's Python bindings, and the tests' stand-in bridge:
PYTHONPATH=src/testing:$PYTHONPATH python benchmarks/gazebo_races.py MAZE... --out DIR
"""

from pathlib import Path

import click

from micromouse import load_maze, load_robot
from micromouse.sim.contest_run import ContestRun
from micromouse.trajectory.check import least_gap
from micromouse_testing.gazebo_race import final_status, simulation, timed, true_path
from micromouse_testing.ros_harness import Ros


@click.command(help=__doc__)
@click.argument("mazes", nargs=-1, required=True)
@click.option("--robot", "robot_name", default="club")
@click.option("--ir", type=click.Choice(["gpu_lidar", "raycast"]), default="gpu_lidar")
@click.option("--embedded/--no-embedded", default=True, help="Race in the embedded simulator too.")
@click.option("--out", type=click.Path(path_type=Path), required=True, help="For logs and traces.")
def main(mazes: tuple[str, ...], robot_name: str, ir: str, embedded: bool, out: Path) -> None:
    robot = load_robot(robot_name)
    rows = ["maze  simulator  moves  search s  run s  least gap mm  outcome"]
    for name in mazes:
        maze, folder = load_maze(name), out / f"{Path(name).stem}-{robot.name}"
        folder.mkdir(parents=True)
        with Ros(folder) as ros, simulation(ros, name, robot_name, ir, autostart=True):
            races = {"Gazebo": (final_status(ros).message, true_path(ros))}
        if embedded:
            contest = ContestRun(maze, robot, record=True)
            races["embedded"] = contest.run().message, contest.trace
        for simulator, (outcome, path) in races.items():
            watch = timed(path, maze, robot)
            run = watch.runs[-1].time if watch.runs else float("nan")
            rows.append(
                f"{Path(name).stem}  {simulator}  {watch.search_moves}  {watch.search_time:.2f}"
                f"  {run:.2f}  {1000 * least_gap(path, maze, robot):.1f}  {outcome}"
            )
    print("\n".join(rows))


if __name__ == "__main__":
    main()
