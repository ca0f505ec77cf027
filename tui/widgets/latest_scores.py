"""The last point of each curve: of the real purchases, or else of the latest simulation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual.content import Content

from corpusal.metrics import label_of, places_for

from ..text import ERROR, MUTED, SUCCESS, plain
from .grid import Column, Grid, Record

if TYPE_CHECKING:
    import polars as pl

    from corpusal.project import Project


def score_text(row: Record, score: float, sign: str = "") -> str:
    """`score`, or a change in it, to the places that suit the row of `curves` or `summary`."""
    size = row["value"] if "value" in row else row["final"]
    return f"{score:{sign}z.{places_for(row['metric'], size, 1)}f}"


def interval_text(row: Record) -> Content:
    return plain(f"{score_text(row, row['low'])}–{score_text(row, row['high'])}", MUTED)


class LatestScores(Grid[Record]):
    def __init__(self) -> None:
        super().__init__(id="scores")
        self.titled("Latest scores")

    def load(self, name: str, curves: pl.DataFrame | None) -> None:
        rows = [] if curves is None else _last_points(curves)
        self.titled("Latest scores" if name == "live" else f"Latest scores: simulation {name}")
        several = len({row["strategy"] for row in rows}) > 1
        columns: list[Column[Record]] = [
            Column("Test set", lambda row: row["test_set"], 8, grow=1, needs=66),
            Column("Metric", lambda row: label_of(row["metric"]), 6, grow=3),
            Column("Strategy", lambda row: row["strategy"], 8, grow=1, needs=0 if several else 999),
            Column(
                "Score", lambda row: plain(score_text(row, row["value"]), "bold"), 5, right=True
            ),
            Column("95%", interval_text, 11, right=True, needs=52),
            Column("Rise", _gain, 6, right=True),
        ]
        self.show(rows, columns=columns, empty="None yet: iterate or simulate.")


def latest_curves(project: Project) -> tuple[str, pl.DataFrame | None]:
    """The name and the curves of `live` if it has any, or else of the latest simulation."""
    if project.models() and (curves := project.curves("live")).height:
        return "live", curves
    for simulation in reversed(project.simulations()):
        if (curves := project.curves(simulation.name)).height:
            return simulation.name, curves
    return "live", None


def _last_points(curves: pl.DataFrame) -> list[Record]:
    last: dict[tuple[str, ...], Record] = {}
    for point in curves.iter_rows(named=True):
        key = point["test_set"], point["metric"], point["strategy"]
        last[key] = point | {"start": last[key]["start"] if key in last else point["value"]}
    return list(last.values())


def _gain(row: Record) -> Content | None:
    """The change since the curve's first point."""
    if not (change := row["value"] - row["start"]):
        return None
    is_better = (change < 0) == row["lower_is_better"]
    return plain(score_text(row, change, "+"), SUCCESS if is_better else ERROR)
