"""Learning curves: each strategy's points, averaged over seeds, with their bootstrap draws.

A draw takes the test sentences and the seeds again with replacement. All strategies meet the same
draws, so that a difference between two curves is paired.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.metrics import COVERAGE_LABELS, METRIC_LABELS, lower_is_better
from corpusal.models.records import BASELINE, CEILING

Floats = NDArray[np.float64]

# One metric of one experiment, at one moment, on one test set.
POINT_SCHEMA = pl.Schema(
    {
        "test_set": pl.String(),
        "metric": pl.String(),
        "strategy": pl.String(),
        "seed": pl.Int64(),  # null in `live`
        "iteration": pl.Int64(),
        "sentences_bought": pl.Int64(),
        "words_bought": pl.Int64(),
        "pairs": pl.Int64(),  # in L
        "value": pl.Float64(),
        "low": pl.Float64(),
        "high": pl.Float64(),
        "signature": pl.String(),
        "resampled": pl.List(pl.Float64),
    }
)
CURVE_SCHEMA = pl.Schema(
    dict.fromkeys(("test_set", "metric", "strategy"), pl.String)
    | dict.fromkeys(("iteration", "seeds"), pl.Int64)
    | dict.fromkeys(("sentences_bought", "words_bought", "value", "low", "high"), pl.Float64)
    | {"lower_is_better": pl.Boolean}
)


@dataclass(frozen=True)
class Curve:
    """Each array has one entry a point, in the order of buying."""

    strategy: str
    iteration: NDArray[np.int64]
    seeds: NDArray[np.int64]
    sentences: Floats
    words: Floats
    pairs: Floats
    value: Floats
    draws: Floats  # (points, draws)

    def band(self) -> Floats:
        """(2, points): the ends of the 95% interval."""
        ordered = np.sort(self.draws, axis=1)
        tail = ordered.shape[1] // 40
        return ordered[:, [tail, -1 - tail]].T


@dataclass(frozen=True)
class Chart:
    """All the curves of one metric on one test set."""

    test_set: str
    metric: str
    signature: str
    curves: list[Curve]  # the baseline first
    ceiling: Curve | None

    @property
    def lower_is_better(self) -> bool:
        return lower_is_better(self.metric, self.signature)


def make_charts(points: pl.DataFrame, leading: str = "bleu") -> list[Chart]:
    """Those of the `leading` metric come first for each test set, and coverage last."""
    own = sorted(set(points["metric"]) - set(COVERAGE_LABELS))
    order = list(dict.fromkeys([leading, *METRIC_LABELS, *own, *COVERAGE_LABELS]))
    charts = []
    for (test_set, metric), rows in points.group_by("test_set", "metric"):
        curves = {name: _curve(name, own) for (name,), own in rows.group_by("strategy")}
        ceiling = curves.pop(CEILING, None)
        names = sorted(curves, key=lambda name: (name != BASELINE, name))
        signature = ", ".join(rows["signature"].unique().sort())
        charts.append(Chart(test_set, metric, signature, [curves[name] for name in names], ceiling))
    return sorted(charts, key=lambda chart: (chart.test_set, order.index(chart.metric)))


def curve_table(charts: list[Chart]) -> pl.DataFrame:
    return pl.DataFrame(list(_curve_rows(charts)), schema=CURVE_SCHEMA, orient="row")


def _curve_rows(charts: list[Chart]) -> Iterator[tuple[object, ...]]:
    for chart in charts:
        for curve in filter(None, (*chart.curves, chart.ceiling)):
            columns = (curve.iteration, curve.seeds, curve.sentences, curve.words, curve.value)
            for row in zip(*(column.tolist() for column in (*columns, *curve.band())), strict=True):
                yield chart.test_set, chart.metric, curve.strategy, *row, chart.lower_is_better


def _curve(strategy: str, rows: pl.DataFrame) -> Curve:
    # Seeds meet by iteration. `live` has no seeds, but can train twice as a batch comes back.
    moment = pl.when(pl.col("seed").is_null()).then("words_bought").otherwise(0).alias("moment")
    points = (
        rows.sort("iteration", "seed", "words_bought")
        .group_by("iteration", moment, maintain_order=True)
        .agg(
            pl.len().cast(pl.Int64).alias("seeds"),
            pl.mean("sentences_bought", "words_bought", "pairs", "value"),
            "resampled",
        )
    )
    columns = ("iteration", "seeds", "sentences_bought", "words_bought", "pairs", "value")
    iteration, seeds, sentences, words, pairs, value = (points[c].to_numpy() for c in columns)
    draws = np.array([_across_seeds(np.array(each)) for each in points["resampled"].to_list()])
    return Curve(strategy, iteration, seeds, sentences, words, pairs, value, draws)


def _across_seeds(resampled: Floats) -> Floats:
    """(seeds, draws) to (draws,)."""
    chosen = np.random.default_rng(0).integers(len(resampled), size=resampled.shape)
    means: Floats = np.take_along_axis(resampled, chosen, axis=0).mean(axis=0)
    return means
