"""Each entrant's points, and the spread of its figures."""

import math
from pathlib import Path

from matplotlib.figure import Figure

from micromouse import outputs
from micromouse.sweeps.report import FIGURES
from micromouse.sweeps.standings import Tables, values

_SHOWN = ("score_s", "search_moves", "search_s")


def plot_ranking(path: Path, tables: Tables) -> None:
    rows = [(heat, row) for heat, rows in tables.items() for row in rows]
    figure = Figure(figsize=(13, 1.6 + 0.7 * len(rows)), layout="constrained")
    first, *panels = figure.subplots(1, 1 + len(_SHOWN), sharey=True)
    labels = []
    for y, (heat, row) in enumerate(rows):
        first.plot(row.standing.interval, (y, y), color="C0", linewidth=3, alpha=0.4)
        first.plot(row.standing.points, y, "o", color="C0", clip_on=False)
        for axes, key in zip(panels, _SHOWN, strict=True):
            known = [value for value in values(row.races, key) if value < math.inf]
            axes.plot(known, [y] * len(known), "o", color="C0", alpha=0.35)
            if row.figures[key] is not None:
                axes.plot(row.figures[key], y, "|", color="C3", markersize=26, markeredgewidth=2)
        where = f"\n{heat.title}" if len(tables) > 1 else ""
        labels.append(f"{row.name}{where}\n{row.figures['finished']}/{len(row.races)} finished")
    first.set(xlabel="points, and their 95% interval", xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5))
    first.set_yticks(range(len(rows)), labels, parse_math=False)
    for axes, key in zip(panels, _SHOWN, strict=True):
        axes.set(xlabel=FIGURES[key][0], xlim=(0, None))
    for axes in figure.axes:
        axes.grid(axis="x", alpha=0.3)
    figure.suptitle("Each race, and the median with a failure counted as the worst")
    outputs.save_figure(figure, path, dpi=120)
