"""A batch's picks set against the pool: their ranks, nearest labeled sentences and histograms."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from corpusal.corpus.browsing import sentence_page
from corpusal.errors import UsageError
from corpusal.ledger.records import Batch
from corpusal.store import Connection, find_experiment, read_sql

if TYPE_CHECKING:
    import polars as pl

_TAIL = 0.005  # the share of values at either end that a histogram folds into its outer bins


@dataclass(frozen=True)
class Rank:
    """A sentence's place among all that one strategy scored."""

    strategy: str
    iteration: int
    score: float
    rank: int  # from 1
    scored: int


@dataclass(frozen=True)
class Neighbour:
    source: str
    target: str | None
    overlap: float  # the share of the pick's n-grams that it has too


@dataclass(frozen=True)
class Histogram:
    """Counts in bins of equal width. The outer bins take in the outliers."""

    low: float
    high: float
    pool: tuple[int, ...]  # of the sentences that the batch left
    batch: tuple[int, ...]
    pool_median: float | None
    batch_median: float | None


def ranks(db: Connection, batch: Batch, sentence: int) -> list[Rank]:
    experiment = find_experiment(db, batch.experiment)
    found = db.records(
        Rank,
        read_sql("browse/ranks"),
        experiment=experiment.id,
        iteration=batch.iteration,
        sentence=sentence,
    )
    # Unless told otherwise an arm keeps only its picks' scores, and those rank nothing.
    return [rank for rank in found if experiment.is_live or rank.scored > batch.sentences]


def nearest_labeled(db: Connection, batch: Batch, sentence: int) -> Neighbour | None:
    experiment = find_experiment(db, batch.experiment).id
    best = db.rows(
        read_sql("browse/nearest"), experiment=experiment, batch=batch.batch, sentence=sentence
    )
    if not best:
        return None
    ((nearest, overlap),) = best
    row = sentence_page(db, nearest, False, "", None, 1).row(0, named=True)
    return Neighbour(row["source"], row["target"], overlap)


def histograms(db: Connection, batch: Batch, bins: int) -> dict[str, Histogram]:
    if bins < 1:
        raise UsageError(f"A histogram needs at least one bin, not {bins}.")
    which = {"experiment": find_experiment(db, batch.experiment).id, "batch": batch.batch}
    measures = {
        "score": db.frame(read_sql("browse/scores"), strategy=batch.strategy, **which),
        "words": db.frame(read_sql("browse/lengths"), **which),
    }
    return {name: _histogram(rows, bins) for name, rows in measures.items() if rows.height}


def _histogram(rows: pl.DataFrame, bins: int) -> Histogram:
    import numpy as np

    values, picked = rows["value"].to_numpy(), rows["picked"].to_numpy()
    parts = values[~picked], values[picked]
    marks = [
        np.quantile(part, [_TAIL, 0.5, 1 - _TAIL], method="nearest").tolist() if len(part) else None
        for part in parts
    ]
    low = min(each[0] for each in marks if each)
    high = max(each[2] for each in marks if each)
    end = high if high > low else low + 1
    if rows["value"].dtype.is_integer():  # or some bins would span more whole numbers than others
        size = -(-(high - low + 1) // bins)
        bins = -(-(high - low + 1) // size)
        end = low + bins * size
        high = end - 1
    pool, batch = (
        tuple(np.histogram(part.clip(low, high), bins, (low, end))[0].tolist()) for part in parts
    )
    pool_median, batch_median = (each[1] if each else None for each in marks)
    return Histogram(low, high, pool, batch, pool_median, batch_median)
