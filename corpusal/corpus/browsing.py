"""Reads for looking through a project: pages of sentences, and a batch set against its pool."""

from __future__ import annotations

import unicodedata
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from corpusal.corpus.records import Batch, HeldOutSet
from corpusal.errors import UsageError
from corpusal.store import Connection, Database, find_experiment, read_sql
from corpusal.store.outputs import OutputGuard
from corpusal.store.queries import run_query

if TYPE_CHECKING:
    import polars as pl

STATES = ("pool", "pending", "labeled", "dev", "test", "excluded")

_WIDENING = 16  # how much further to look each time that a range of ids gives too few rows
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


def export_query(
    database: Database, query: str, path: Path, cancel: Event | None, force: bool
) -> int:
    from corpusal.formats import write_table

    with database.reading() as db:
        rows = run_query(db, query, cancel=cancel)
    write_table(rows, path, OutputGuard(database, force))
    return rows.height


def sentence_page(
    db: Connection, start: int | None, backward: bool, search: str, state: str | None, limit: int
) -> pl.DataFrame:
    """Look through ever wider ranges of ids, so that a page costs the same in any corpus."""
    import polars as pl

    if state is not None and state not in STATES:
        raise UsageError(f"A state is one of {', '.join(STATES)}; not {state!r}.")
    if limit < 1:
        raise UsageError(f"The limit must be at least 1, not {limit}.")
    last = db.value("SELECT next_sentence_id - 1 FROM private.project")
    step = -1 if backward else 1
    near = (last if backward else 1) if start is None else start
    near = min(max(near, 0), last) if backward else max(min(near, last + 1), 1)
    wanted = {"state": state, "search": unicodedata.normalize("NFC", search), "direction": step}
    pages: list[pl.DataFrame] = []
    width = limit
    while not pages or (limit and 1 <= near <= last):
        far = near + step * (min(width, last + 1) - 1)
        low, high = sorted((near, far))
        pages.append(
            db.frame(read_sql("browse/sentences"), low=low, high=high, limit=limit, **wanted)
        )
        limit -= pages[-1].height
        near, width = far + step, width * _WIDENING
    return pl.concat(pages[::step])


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


def held_out_sets(db: Connection) -> list[HeldOutSet]:
    query = """
        SELECT name, kind, count(*) AS sentences FROM private.held_out
        GROUP BY ALL ORDER BY kind, name
    """
    return db.records(HeldOutSet, query)
