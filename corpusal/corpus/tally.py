"""Counts the lines that a read sets aside, so that none is dropped silently."""

from collections import Counter, defaultdict

import polars as pl

from corpusal.corpus.results import Skipped

_EXAMPLES = 10


class SkipTally:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._lines: defaultdict[str, list[int]] = defaultdict(list)

    def sift(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Count the rows that have a `skip` reason, and return the others."""
        if rows["skip"].null_count() == rows.height:
            return rows
        skipped = rows.filter(pl.col("skip").is_not_null()).group_by("skip", maintain_order=True)
        for reason, count, lines in skipped.agg(pl.len(), pl.col("line").head(_EXAMPLES)).rows():
            self._counts[reason] += count
            self._lines[reason] += lines
        return rows.filter(pl.col("skip").is_null())

    def report(self) -> tuple[Skipped, ...]:
        return tuple(
            Skipped(reason, count, tuple(self._lines[reason][:_EXAMPLES]))
            for reason, count in self._counts.most_common()
        )
