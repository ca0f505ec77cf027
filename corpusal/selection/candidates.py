"""What a strategy may see: the pool's source side and L, never a hidden reference."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.runtime.overlap import in_parallel
from corpusal.selection.request import Request
from corpusal.store import Connection, Database, Experiment, find_experiment, read_sql
from corpusal.store.states import next_ngram_id
from corpusal.text.idlists import IdLists

if TYPE_CHECKING:
    import polars as pl

    from corpusal.runtime.local_or_cluster import Cluster
    from corpusal.selection.aim import Aim
    from corpusal.selection.corpus_words import CorpusWords
    from corpusal.selection.focus import Focus


@dataclass(frozen=True)
class Context:
    """One selection: what was asked for, and of which project and experiment."""

    database: Database
    experiment: Experiment
    request: Request
    cluster: Cluster = None  # for `open_executor`, in a strategy that needs workers
    corpus: CorpusWords | None = None  # another target language's, which has been read already

    @classmethod
    def live(cls, database: Database, request: Request) -> Context:
        with database.reading() as db:
            return cls(database, find_experiment(db), request)

    @property
    def seed(self) -> int:
        return self.request.seed

    @property
    def aim(self) -> Aim | None:
        return self.request.aimed_at

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A short connection. If L or U have moved, the selection starts over."""
        with self.database.reading() as db:
            self.experiment.check_unmoved(db)
            yield db

    @cached_property
    def focus(self) -> Focus:
        from corpusal.selection.corpus_words import CorpusWords
        from corpusal.selection.focus import Focus

        corpus = self.corpus or CorpusWords(self.database, self.experiment)
        return Focus(self.database, self.experiment, self.aim, corpus)


@dataclass(frozen=True)
class NgramCounts:
    """#(s|U) and #(s|L), indexed by n-gram id."""

    pool: NDArray[np.int32]
    labeled: NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Candidates:
    """Pool sentences in order of id. Counts are over the whole pool even if these are a part."""

    context: Context
    ids: NDArray[np.int32]
    words: NDArray[np.int32]
    near_keys: NDArray[np.uint64] = field(repr=False)
    near_copy: NDArray[np.bool_] = field(repr=False)  # of an owned, rejected or test sentence
    copies: NDArray[np.int32] = field(repr=False)  # how many times each counts in U
    part_of: Candidates | None = field(default=None, repr=False)  # the whole pool, for a subset

    @classmethod
    def load(cls, context: Context) -> Candidates:
        with context.reading() as db:
            pool = db.arrow(read_sql("selection/pool"), experiment=context.experiment.id)
        return cls(context, *(column.to_numpy() for column in pool.columns))

    def __len__(self) -> int:
        return len(self.ids)

    def subset(self, keep: NDArray[Any]) -> Candidates:
        """Those picked out by a mask, or by ascending positions."""
        columns = (self.ids, self.words, self.near_keys, self.near_copy, self.copies)
        ids, words, keys, near, copies = (column[keep] for column in columns)
        return Candidates(self.context, ids, words, keys, near, copies, self.pool)

    def without(self, is_hidden: NDArray[np.bool_]) -> Candidates:
        """The whole pool, and its counts, as if it had never held these."""
        if not is_hidden.any():
            return self
        rest = replace(self.subset(~is_hidden), part_of=None)
        with self.context.reading():
            hidden, counts = self.subset(is_hidden), self.counts
            copies = hidden.copies.repeat(hidden.ngrams.lengths())
        pool = counts.pool.copy()
        np.subtract.at(pool, hidden.ngrams.ids, copies)
        vars(rest)["counts"] = NgramCounts(pool, counts.labeled)
        return rest

    @property
    def pool(self) -> Candidates:
        return self if self.part_of is None else self.part_of

    def on_aim(self) -> NDArray[np.bool_] | None:
        """For each, whether it is of the kind that the aim is; None if that cannot be said."""
        odds = None if self.aim_chances() is None else self.context.focus.odds
        return None if odds is None else odds[self.ids] > 0

    def aim_chances(self) -> NDArray[np.float32] | None:
        """For each, the estimated chance of that."""
        chances = None if self.context.aim is None else self.context.focus.chances
        return None if chances is None else chances[self.ids]

    def sources(self, ids: NDArray[np.int32] | None = None) -> pl.Series:
        """The text of the candidates, or of the sentences with the given ids."""
        ids = self.ids if ids is None else ids
        wanted = pa.table({"sentence_id": ids, "position": np.arange(len(ids))})
        with self.context.reading() as db:
            query = """
                SELECT s.source FROM wanted JOIN private.sentence s ON s.id = wanted.sentence_id
                ORDER BY wanted.position
            """
            return db.frame(query, wanted=wanted).to_series()

    def owned_ids(self) -> NDArray[np.int32]:
        """L as selection sees it: labeled and pending sentences, in order of id."""
        with self.context.reading() as db:
            query = """
                SELECT sentence_id FROM private.standing
                WHERE experiment_id = $experiment AND in_owned > 0
                ORDER BY sentence_id
            """
            owned = db.arrow(query, experiment=self.context.experiment.id)
        return np.asarray(owned["sentence_id"].to_numpy())

    def aggregate(self, equation: str, **parameters: Any) -> NDArray[np.float64]:
        """Scores from a file under sql/ with two queries: of n-grams' terms, and of their sums."""
        from corpusal.selection.stored_ngrams import sum_terms

        terms, score = read_sql(equation).split(";\n", 1)
        with self._counting() as db:
            scores = db.arrow(score, sums=sum_terms(db, self.ids, terms, parameters), **parameters)
        return np.asarray(scores["score"].to_numpy(), np.float64)

    @cached_property
    def counts(self) -> NgramCounts:
        with self._counting() as db:
            size = next_ngram_id(db)
            counts = NgramCounts(np.zeros(size, np.int32), np.zeros(size, np.int32))

            def place(block: pa.RecordBatch) -> None:
                ids = block["id"].to_numpy().astype(np.intp)
                counts.pool[ids] = block["pool"].to_numpy()
                counts.labeled[ids] = block["labeled"].to_numpy()

            list(in_parallel(place, db.blocks("SELECT id, pool, labeled FROM counts", 250_000)))
        return counts

    @cached_property
    def ngrams(self) -> IdLists:
        """Each candidate's n-gram ids, repeats kept."""
        from corpusal.selection.stored_ngrams import read_ngrams

        with self.context.reading() as db:
            return read_ngrams(db, self.ids)

    @contextmanager
    def _counting(self) -> Iterator[Connection]:
        experiment = self.context.experiment
        with self.context.reading() as db:
            query = (
                "CREATE OR REPLACE TEMP VIEW counts AS FROM private.ngram_count"
                if experiment.is_live
                else read_sql("selection/arm_counts")
            )
            db.run(query, experiment=experiment.id)
            yield db
