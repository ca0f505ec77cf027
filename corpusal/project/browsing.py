"""The API for looking through a project, as the terminal UI does."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from corpusal.corpus import browsing
from corpusal.corpus.browsing import Histogram, Neighbour, Rank
from corpusal.ledger.batches import find_batch
from corpusal.project.base import AnyPath
from corpusal.project.corpus import CorpusActions
from corpusal.settings import SETTINGS_FILE
from corpusal.store import LIVE
from corpusal.store.connection import read_sql, sql_files
from corpusal.store.database import DATABASE_FILE

if TYPE_CHECKING:
    import threading

    import polars as pl

    from corpusal.models.readiness import Readiness


class BrowsingActions(CorpusActions):
    def sentences(
        self,
        *,
        start: int | None = None,
        backward: bool = False,
        search: str = "",
        state: str | None = None,
        limit: int = 100,
    ) -> pl.DataFrame:
        """A page of the view `sentences`: from the id `start` on, or with `backward` up to it.

        `search` is text to find in the source, the target or the flag, in any case.
        """
        with self._database.reading() as db:
            return browsing.sentence_page(db, start, backward, search, state, limit)

    def ranks(self, batch: int, sentence: int, *, experiment: str = LIVE) -> list[Rank]:
        """Where each strategy that had scored the pool by that batch placed the sentence."""
        with self._database.reading() as db:
            return browsing.ranks(db, find_batch(db, batch, experiment), sentence)

    def nearest_labeled(
        self, batch: int, sentence: int, *, experiment: str = LIVE
    ) -> Neighbour | None:
        """Of the sentences labeled without that batch or a later one, the likest by n-grams."""
        with self._database.reading() as db:
            return browsing.nearest_labeled(db, find_batch(db, batch, experiment), sentence)

    def histograms(
        self, batch: int | None = None, *, experiment: str = LIVE, bins: int = 20
    ) -> dict[str, Histogram]:
        """The `score` and the `words` of a batch's sentences, beside the pool's."""
        with self._database.reading() as db:
            return browsing.histograms(db, find_batch(db, batch, experiment), bins)

    def readiness(self, action: str, *, train: bool = True) -> Readiness:
        """What a job, and each strategy in it, would lack. `train` is that of `simulate`."""
        from corpusal.models.readiness import readiness

        return readiness(self._database, action, train)

    def example_queries(self) -> dict[str, str]:
        """Queries on the history of selections, by title."""
        parts = (read_sql(name).partition("\n") for name in sql_files("browse/examples"))
        return {title.removeprefix("-- "): query.strip() for title, _, query in parts}

    def export_query(
        self, query: str, path: AnyPath, *, cancel: threading.Event | None = None
    ) -> int:
        """Write a query's rows as TSV, CSV, XLSX, JSONL or Parquet. Returns how many."""
        from corpusal.formats import write_table
        from corpusal.store.origins import protected_files

        rows = self.sql(query, cancel=cancel)
        write_table(rows, Path(path).expanduser(), protected_files(self._database))
        return rows.height

    def modified(self) -> tuple[int, int]:
        """When the settings and the database last changed, in nanoseconds. It never waits."""
        return _modified(self.folder / SETTINGS_FILE), _modified(self.folder / DATABASE_FILE)


def _modified(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0
