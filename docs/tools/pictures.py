"""Draw the pictures of the how-it-works pages, from one race: python docs/tools/pictures.py"""

from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from micromouse import UNKNOWN, WALL, load_maze, load_robot
from micromouse.contest.race import Phase
from micromouse.sim.contest_run import ContestRun
from micromouse.viz import palette

IMAGES = Path(__file__).parents[1] / "images"
MAZE, ROBOT = load_maze("classic-1"), load_robot("club")
EARLY = 6.0  # s into the race, for the picture of beliefs
TICK = np.dtype(
    [
        *((name, float) for name in ("t", "v", "planned_v", "deviation")),
        *((name, float, 3) for name in ("truth", "estimate", "reference")),
        ("phase", object),
    ]
)


def watch_race():
    """Each tick; the walls' probabilities early on; and each version of the map."""
    contest, ticks = ContestRun(MAZE, ROBOT, record=True), []
    sim, stack = contest.simulator, contest.stack
    early = stack.mapper.probabilities

    def observe(v, w):
        reference = stack.follower.reference or (np.nan,) * 5
        figures = sim.time, sim.truth[3], reference[3], stack.mapper.uncertainty
        ticks.append((*figures, sim.truth[:3], stack.pose, reference[:3], stack.race.phase))
        if sim.time <= EARLY:
            early[:] = stack.mapper.probabilities

    contest.observer = observe
    assert contest.run().finished
    return np.array(ticks, TICK).view(np.recarray), early, contest.maps


def draw_walls(axes, chosen, **style):
    """A line for each wall that is true in `chosen`, which is laid out like the lattice."""
    ends = [
        ((column - column % 2, row - row % 2), (column + column % 2, row + row % 2))
        for row, column in np.argwhere(chosen)
    ]
    axes.set(aspect="equal", xlim=(-0.2, MAZE.width + 0.2), ylim=(-0.2, MAZE.height + 0.2))
    axes.set_axis_off()
    return axes.add_collection(LineCollection(np.array(ends) / 2, **style))


def draw_path(axes, ticks, colour, label=None):
    axes.plot(*ticks.truth[:, :2].T / ROBOT.cell, color=colour, linewidth=1.3, label=label)


def wall_places():
    return np.indices(MAZE.lattice.shape).sum(axis=0) % 2 == 1


def mapping(figure, ticks, early):
    left, right = figure.subplots(1, 2, width_ratios=(1, 1.2))
    seen = wall_places() & (early != 0.5)
    draw_walls(left, wall_places() & ~seen, color=palette.PANEL)
    walls = draw_walls(left, seen, array=early[seen], cmap="coolwarm", clim=(0, 1), linewidth=2.5)
    draw_path(left, ticks[ticks.t <= EARLY], palette.WALL)
    figure.colorbar(walls, label="probability of a wall", shrink=0.8)
    left.set_title(f"Beliefs after {EARLY:.0f} s")
    error = np.hypot(*(ticks.truth - ticks.estimate)[:, :2].T)
    right.fill_between(ticks.t, 2e3 * ticks.deviation, color=palette.CLOSED, label="2 deviations")
    right.plot(ticks.t, 1e3 * error, color=palette.ESTIMATE, linewidth=0.7, label="true error")
    right.set(title="The position's error", xlabel="s", ylabel="mm")
    right.margins(0, 0)
    right.legend()


def exploring(figure, ticks, maps):
    search = ticks[ticks.phase == Phase.SEARCH]
    cells = (search.truth[:, :2] // ROBOT.cell).astype(int)
    arrival = next(i for i, cell in enumerate(cells) if tuple(cell) in MAZE.goals)
    stages = {
        "To the goal": search[:arrival],
        "Looking for a faster route, and home": search[arrival:],
        "The speed run": ticks[ticks.phase == Phase.SPEED_RUN],
    }
    for axes, (title, part) in zip(figure.subplots(1, 3), stages.items(), strict=True):
        lattice = next(maze for time, maze in reversed(maps) if time <= part.t[-1]).lattice
        draw_walls(axes, wall_places() & (lattice == UNKNOWN), color=palette.UNKNOWN)
        draw_walls(axes, wall_places() & (lattice == WALL), color=palette.WALL)
        draw_path(axes, part, palette.ROUTE)
        axes.set_title(title)


def control(figure, ticks):
    run = ticks[(ticks.phase == Phase.SPEED_RUN) & np.isfinite(ticks.planned_v)]
    time, yaw = run.t - run.t[0], run.reference[:, 2]
    speeds, errors = figure.subplots(2, sharex=True)
    speeds.plot(time, run.planned_v, color=palette.REFERENCE, linewidth=3, label="reference")
    speeds.plot(time, run.v, color=palette.WALL, linewidth=0.8, label="true")
    speeds.set(ylabel="speed, m/s")
    for name, colour in (("estimate", palette.ESTIMATE), ("truth", palette.WALL)):
        dx, dy, _ = (run[name] - run.reference).T
        errors.plot(time, 1e3 * (np.cos(yaw) * dy - np.sin(yaw) * dx), color=colour, label=name)
    errors.set(xlabel="s", ylabel="left of the line, mm")
    for axes in speeds, errors:
        axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def main():
    ticks, early, maps = watch_race()
    for draw, *more in (mapping, early), (exploring, maps), (control,):
        figure = Figure((10, 3.8), layout="constrained")
        draw(figure, ticks, *more)
        figure.savefig(IMAGES / f"{draw.__name__}.png", dpi=100)


if __name__ == "__main__":
    main()
