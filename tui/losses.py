"""Turning a job's logged losses into the lines of a chart."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from .widgets.chart import Line

if TYPE_CHECKING:
    import polars as pl

Run = list[tuple[float, float]]

_MAX_RUNS = 2  # of each figure
_MAX_POINTS = 300  # of one line


def loss_lines(curves: pl.DataFrame) -> list[Line]:
    """A line for each kind of loss, for the training runs that reported most recently."""
    points = curves.filter(curves["figure"].str.ends_with("loss") & curves["value"].is_finite())
    found = []
    for (figure,), rows in points.group_by("figure", maintain_order=True):
        runs = _split_runs(rows.select("done", "value").iter_rows())[-_MAX_RUNS:]
        for number, run in enumerate(sorted(runs), 1):
            x, y = zip(*run[:: len(run) // _MAX_POINTS + 1], strict=True)
            found.append(Line(figure.replace("_", " ") + f" {number}" * (len(runs) > 1), x, y))
    return found


def _split_runs(points: Iterable[tuple[float, float]]) -> list[Run]:
    """Split (update, loss) points into training runs, which may interleave and all start at 0.

    A point continues the run that is closest behind it. The run that reported last comes last.
    """
    runs: list[Run] = []
    for point in points:
        behind = [(run[-1][0], at) for at, run in enumerate(runs) if run[-1][0] < point[0]]
        runs.append(runs.pop(max(behind)[1]) if behind else [])
        runs[-1].append(point)
    return runs
