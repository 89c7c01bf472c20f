"""`micromouse race`"""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from micromouse import outputs
from micromouse.cli.options import (
    OutputFile,
    Point,
    ends_in_words,
    ends_of,
    force_option,
    goal_option,
    json_option,
    robot_option,
    seed_option,
    start_option,
    with_ends,
)
from micromouse.cli.plugin_options import (
    conditions_option,
    plugin_option,
    rules_option,
    runs_option,
)
from micromouse.plugins.registry import CONTROLLER, EXPLORER, MAPPER, PLANNER, PLUGIN_POINTS, STACK
from micromouse.resources import MAZES, find, user_path

if TYPE_CHECKING:
    from micromouse.contest.race import Race
    from micromouse.maze.walls import Maze
    from micromouse.recording.collector import Collector
    from micromouse.recording.setup import Setup
    from micromouse.sim.contest_run import ContestRun, Result


@click.command()
@click.argument("maze", default="classic-1")
@robot_option
@click.option(
    "--actual",
    metavar="FILE",
    help="Simulate this robot, while the stack believes that it is --robot.",
)
@click.option("--port", help="Race a real robot: its board's serial port, or udp://ADDRESS.")
@click.option("--hand-start", is_flag=True, help="With --port, set off when a hand is shown to it.")
@start_option
@goal_option
@seed_option
@conditions_option()
@runs_option
@plugin_option(EXPLORER)
@plugin_option(PLANNER)
@plugin_option(CONTROLLER)
@plugin_option(MAPPER)
@plugin_option(STACK)
@rules_option
@click.option("--map", "known", metavar="FILE", help="Begin with the walls of this saved map.")
@click.option("--save-map", type=OutputFile(".yaml"), help="Write the map that the robot made.")
@click.option("--trace", type=OutputFile(), help="Write the true path as CSV.")
@click.option(
    "--plot",
    type=OutputFile(".png", ".svg", ".pdf", ".gif", ".html", ".htm"),
    help="Draw the race, or as .html make its replay.",
)
@click.option("--record", "bag", type=user_path, metavar="DIR", help="Record it as a rosbag2.")
@force_option
@json_option
def race(
    maze: str,
    robot: str,
    actual: str | None,
    port: str | None,
    hand_start: bool,
    start: Point | None,
    goals: tuple[Point, ...],
    seed: int,
    conditions: str,
    runs: int,
    rules: str | None,
    known: str | None,
    save_map: Path | None,
    trace: Path | None,
    plot: Path | None,
    bag: Path | None,
    force: bool,
    as_json: bool,
    **plugins: str,
) -> None:
    """Race a whole contest, in the built-in simulator or on a real robot.

    The robot is told only the size, start and goal of MAZE, a file or a bundled name.
    """
    _check_port(port, hand_start, plot)
    points = [point for point in PLUGIN_POINTS if plugins[point.kind] != point.default]
    chosen: dict[str, Any] = {point.kind: plugins[point.kind] for point in points}
    if own := sum(not point.is_built_in(chosen[point.kind]) for point in points):
        from micromouse.plugins.remote import prepare

        prepare(own)

    from rich.console import Console
    from rich.text import Text

    from micromouse import load_maze, load_robot
    from micromouse.maze import formats
    from micromouse.maze.walls import WALL
    from micromouse.recording.collector import Collector
    from micromouse.recording.folder import check_folder
    from micromouse.recording.recorder import recording
    from micromouse.recording.setup import Setup
    from micromouse.sim.contest_run import ContestRun
    from micromouse.warm_up import on_all_cores

    mouse = load_robot(robot, complete=True)
    truth = with_ends(load_maze(maze, mouse), start, goals)
    settings = {"seed": seed, "conditions": conditions, **chosen}
    note = ", ".join(f"{name} {value}" for name, value in settings.items())
    setup = Setup(mouse, Path(maze).stem, truth.assuming(WALL), note)
    collector = Collector() if plot and plot.suffix.lower().startswith(".htm") else None
    if bag:
        check_folder(bag, force=force)
    outputs.check(
        (save_map, formats.SAVED_MAZE),
        (trace, outputs.TRAJECTORY),
        (plot, outputs.PAGE if collector else outputs.PICTURE),
        inputs=[find(maze, MAZES)],
        force=force,
    )
    if port:
        from micromouse.cli.race_robot import race_robot, report
        from micromouse.sim.contest_run import course_of

        course = course_of(truth, load_maze(known, mouse) if known else None)
        setup = Setup(mouse, note=f"on {port}")
        options = {"runs": runs, "rules": rules or "", **chosen}
        run = race_robot(course, setup, port, hand_start, bag, collector, **options)
        if save_map:
            formats.save_map(run.stack.maze, save_map, mouse)
        if plot and collector:
            from micromouse.viz.replay.page import write_replay

            write_replay(plot, collector.finish(setup))
        click.echo(report(run, course, as_json))
        raise SystemExit(0 if run.stack.finished else 1)
    # A status line would overwrite what a user's code prints, and a debugger's prompt.
    with Console(stderr=True, quiet=own > 0).status("getting ready") as status, on_all_cores():

        def show(state: Race) -> None:
            status.update(Text(f"{state.message}: {state.stopwatch.search_moves} moves"))

        contest = ContestRun(
            truth,
            mouse,
            conditions,
            seed,
            runs,
            rules=rules or "",
            record=bool(trace or (plot and not collector)),
            actual=load_robot(actual, complete=True) if actual else None,
            known=load_maze(known, mouse) if known else None,
            **chosen,
        )
        with recording(contest, setup, bag, collector):
            result = contest.run(show)
        if save_map:
            formats.save_map(contest.stack.maze, save_map, mouse)
        if trace:
            contest.trace.save_csv(trace)
        if plot:
            status.update("drawing")
            _draw(plot, contest, setup, truth, collector)
    if as_json:
        failure = {"failure": result.failure and result.failure.as_dict()}
        click.echo(
            json.dumps(result.as_dict() | failure | {"findings": result.findings} | ends_of(truth))
        )
    else:
        click.echo(_summary(contest, result, ends_in_words(truth)))
    if not result.finished:
        raise SystemExit(1)


def _check_port(port: str | None, hand_start: bool, plot: Path | None) -> None:
    if port is None:
        if hand_start:
            raise click.UsageError("--hand-start is for a real robot: give its --port")
        return
    if not port.strip():
        raise click.UsageError("--port is empty")
    source = click.get_current_context().get_parameter_source
    if source("robot") is ParameterSource.DEFAULT:
        raise click.UsageError("--port needs the --robot that is on it")
    for name in ("actual", "seed", "conditions", "trace", "stack"):
        if source(name) is not ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} is for the simulator, and does not go with --port")
    if plot and not plot.suffix.lower().startswith(".htm"):
        raise click.UsageError("a picture needs the true path: with --port, give --plot race.html")


def _draw(
    path: Path, contest: ContestRun, setup: Setup, maze: Maze, collector: Collector | None
) -> None:
    """A page of what the `collector` has, if there is one, and else a picture."""
    if collector:
        from micromouse.viz.replay.page import write_replay

        write_replay(path, collector.finish(setup))
    else:
        from micromouse.viz import plot_race

        result, title = contest.result(), f"{setup.title}: {setup.note}"
        drawn = maze, setup.robot, contest.trace, contest.stack.speed_runs, contest.maps
        plot_race(path, *drawn, title, result.failure, result.message)


def _summary(contest: ContestRun, result: Result, course: str) -> str:
    lines = [*(result.failure.in_words() if result.failure else ()), ("course", course)]
    lines += [("search", f"{result.search_moves} moves in {result.search_s:.1f} s")]
    for number, run in enumerate(contest.timekeeper.runs, 1):
        during = ", while searching" if run.began < result.search_s else ""
        lines.append((f"run {number}", f"{run.time:.3f} s{during}"))
    if result.score_s is not None:
        lines.append(
            ("score", f"{result.score_s:.3f} s under {contest.stack.race.rules.name} rules")
        )
    lines += [("contacts", str(result.contacts)), ("wrong walls", str(result.wrong_walls))]
    lines += [("found", f"{part}: {what}") for part, what in result.findings.items()]
    title = "Finished" if result.finished else f"Failed: {result.message}"
    return "\n".join([title, *(f"  {name:12} {value}" for name, value in lines)])
