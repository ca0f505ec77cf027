"""The part of `Project` that only the terminal UI's pages call."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from corpusal.corpus import browsing
from corpusal.ledger import batches, picks
from corpusal.store import LIVE, Database, queries

if TYPE_CHECKING:
    import polars as pl

    from corpusal.models.readiness import Readiness


class PageReads(ABC):
    _project: Database

    @property
    @abstractmethod
    def _database(self) -> Database: ...

    def modified(self) -> tuple[int, int]:
        """When the settings and the database last changed, in nanoseconds. It never waits."""
        return self._project.modified()

    def example_queries(self) -> dict[str, str]:
        """Queries on the history of selections, by title."""
        return queries.example_queries()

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

    def ranks(self, batch: int, sentence: int, *, experiment: str = LIVE) -> list[picks.Rank]:
        """Where each strategy that had scored the pool by that batch placed the sentence."""
        with self._database.reading() as db:
            return picks.ranks(db, batches.find_batch(db, batch, experiment), sentence)

    def nearest_labeled(
        self, batch: int, sentence: int, *, experiment: str = LIVE
    ) -> picks.Neighbour | None:
        """The sentence labeled before that batch which shares the most n-grams with this one."""
        with self._database.reading() as db:
            return picks.nearest_labeled(db, batches.find_batch(db, batch, experiment), sentence)

    def histograms(
        self, batch: int | None = None, *, experiment: str = LIVE, bins: int = 20
    ) -> dict[str, picks.Histogram]:
        """The `score` and the `words` of a batch's sentences, beside the pool's."""
        with self._database.reading() as db:
            return picks.histograms(db, batches.find_batch(db, batch, experiment), bins)

    def readiness(self, action: str, *, train: bool = True) -> Readiness:
        """What a job, and each strategy in it, would lack. `train` is that of `simulate`."""
        from corpusal.models.readiness import readiness

        return readiness(self._database, action, train)
