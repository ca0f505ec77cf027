"""How much of a test set's source side an arm's L holds: a curve that needs no model."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from corpusal.metrics.base import Floats
from corpusal.metrics.bootstrap import resample
from corpusal.metrics.scoring import Measurement
from corpusal.models.evaluation import HeldOut, measurement_table
from corpusal.store import Database, read_sql
from corpusal.store.models import Position

_MEASURES = {
    "word_coverage": (("known_words", "words"), "1"),
    "ngram_coverage": (("known_ngrams", "ngrams"), "1-3"),
}


def record_coverage(
    database: Database, sizes: Mapping[Position, int], test_sets: Sequence[HeldOut]
) -> None:
    """`sizes` has the number of sentences in L at each position to be measured."""
    places = [
        {**vars(position), "pairs": pairs, "test_set": held_out.name, "set_digest": held_out.digest}
        for position, pairs in sizes.items()
        for held_out in test_sets
    ]
    with database.reading() as db:
        query = """
            SELECT count(*) FROM private.coverage
            WHERE experiment_id = $experiment AND iteration = $iteration
                AND test_set = $test_set AND set_digest = $set_digest
        """
        places = [place for place in places if not db.value(query, **place)]
        counts = [db.frame(read_sql("simulation/coverage"), **place) for place in places]
    tables = [_measure(each, database.settings.case_fold) for each in counts]
    if places:
        with database.writing() as db:
            for place, measured in zip(places, tables, strict=True):
                db.run(read_sql("simulation/store_coverage"), measured=measured, **place)


def _measure(counts: pl.DataFrame, case_fold: bool) -> pl.DataFrame:
    measurements = {}
    for name, (columns, orders) in _MEASURES.items():
        statistics = counts.select(columns).to_numpy().astype(np.float64)
        measurements[name] = Measurement(
            _percent(statistics.sum(axis=0)),
            resample(_percent, statistics),
            f"side:source|n:{orders}|tok:moses|case:{'fold' if case_fold else 'keep'}",
        )
    return measurement_table(measurements)


def _percent(total: Floats) -> float:
    known, needed = total
    return float(100 * known / max(needed, 1))
