"""An experiment's sentences as tokens, and a cache for what is worked out from them.

Templates, topics and relevance depend on which text the experiment has, and not on what has been
bought. So each is made once, and kept under cache/ until text is added or taken out.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zipfile import BadZipFile

import numpy as np
import polars as pl
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.runtime.files import replacing
from corpusal.selection.stored_ngrams import debris_ngrams, read_ngrams
from corpusal.store import Database, Experiment, read_sql
from corpusal.text.debris import DEBRIS, LETTER
from corpusal.text.idlists import IdLists

Arrays = Mapping[str, NDArray[Any]]

NUMBER = 0  # the token id that stands for every number, id and placeholder sign
_METHOD = 4  # raise it when a change makes what is cached wrong
_MOST_CACHED = 12  # files
_BLOCK = 1_000_000  # tokens


@dataclass(frozen=True, eq=False)
class CorpusWords:
    database: Database
    experiment: Experiment

    @property
    def ids(self) -> NDArray[np.int32]:
        """Labeled and pool sentences, ascending, with those that the user has excluded."""
        return np.asarray(self._members["id"].to_numpy())

    @property
    def is_pooled(self) -> NDArray[np.bool_]:
        """Whether each came as pool text, though it may have been bought since."""
        return np.asarray(self._members["is_pooled"].to_numpy())

    @cached_property
    def key(self) -> str:
        with self.database.reading() as db:
            generation = db.value("SELECT index_generation FROM private.project")
            members = self.ids.tobytes() + self.is_pooled.tobytes()
        method = repr((_METHOD, generation)).encode()
        return hashlib.blake2b(method + members, digest_size=8).hexdigest()

    @cached_property
    def vocabulary(self) -> pl.DataFrame:
        """Each token's `text` and `ngram` id, by token id. Debris has no row of its own."""
        with self.database.reading() as db:
            tokens = db.frame("""
                SELECT t.text, g.id AS ngram
                FROM private.ngram g JOIN private.token t ON t.id = g.first
                WHERE g.second < 0 ORDER BY g.id
            """)
        number = pl.DataFrame([("0", -1)], tokens.schema, orient="row")
        return pl.concat([number, tokens.filter(~pl.col("text").str.contains(DEBRIS))])

    @cached_property
    def has_letter(self) -> NDArray[np.bool_]:
        return self.vocabulary["text"].str.contains(LETTER).to_numpy(writable=True)

    @cached_property
    def debris(self) -> NDArray[np.int32]:
        """The ids of the n-grams that teach a model nothing."""
        with self.database.reading() as db:
            self.experiment.check_unmoved(db)
            return debris_ngrams(db)

    def tokens(self, rows: NDArray[np.int64] | None = None) -> IdLists:
        """Of the sentences at these ascending places in `ids`, or of all. It reads them anew."""
        unigrams = self.vocabulary["ngram"].to_numpy()
        token_of = np.full(unigrams.max() + 2, NUMBER, np.int32)  # the last is for later debris
        token_of[unigrams[1:]] = np.arange(1, len(unigrams))
        with self.database.reading() as db:
            self.experiment.check_unmoved(db)
            lists = read_ngrams(
                db, self.ids if rows is None else self.ids[rows], only_unigrams=True
            )
        for block in np.array_split(lists.ids, 1 + len(lists.ids) // _BLOCK):
            block[:] = token_of.take(block, mode="clip")
        return lists

    def sources(self, rows: NDArray[np.int64]) -> pl.Series:
        """The text of the sentences at these ascending places in `ids`."""
        ids = self.ids[rows]
        query = """
            SELECT source FROM private.sentence SEMI JOIN wanted USING (id)
            WHERE id BETWEEN $first AND $last ORDER BY id
        """
        with self.database.reading() as db:
            self.experiment.check_unmoved(db)
            wanted = pa.table({"id": ids})
            return db.frame(query, wanted=wanted, first=int(ids[0]), last=int(ids[-1]))["source"]

    def encode(self, texts: Sequence[str]) -> tuple[IdLists, pl.Series]:
        """Other text in the same ids, with new ones after them; and each id's spelling."""
        from corpusal.text.tokenising import Tokeniser

        settings = self.database.settings
        tokeniser = Tokeniser(settings.source, case_fold=settings.case_fold)
        encoded = tokeniser.encode(pl.Series(texts, dtype=pl.String))
        known = self.vocabulary.select("text").with_row_index("id")
        own = pl.DataFrame({"text": list(tokeniser.vocabulary)}, {"text": pl.String})
        new_id = known.height + pl.int_range(pl.len())
        token_of = own.join(known, on="text", how="left", maintain_order="left").select(
            pl.when(pl.col("text").str.contains(DEBRIS))
            .then(NUMBER)
            .otherwise(pl.coalesce("id", new_id))
        )
        ids = token_of.to_series().cast(pl.Int32).to_numpy()[encoded.ids]
        return IdLists(encoded.offsets, ids), pl.concat([known["text"], own["text"]])

    def by_id(self, values: NDArray[Any], missing: float) -> NDArray[Any]:
        """Values in the order of `ids`, as an array that a sentence's id indexes."""
        spread = np.full(self.ids.max(initial=0) + 1, missing, values.dtype)
        spread[self.ids] = values
        return spread

    def cached(self, name: str, make: Callable[[], Arrays]) -> Arrays:
        path = self.database.folder / "cache" / "selection" / f"{self.key}-{name}.npz"
        with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
            return dict(stored)
        made = make()
        with suppress(OSError):  # a cache that cannot be written costs time, not results
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as draft:
                np.savez(draft, allow_pickle=False, **made)
            files = sorted(path.parent.glob("[0-9a-f]*.npz"), key=lambda file: file.stat().st_mtime)
            for outdated in files[:-_MOST_CACHED]:
                outdated.unlink()
        return made

    @cached_property
    def _members(self) -> pa.Table:
        with self.database.reading() as db:
            self.experiment.check_unmoved(db)
            return db.arrow(read_sql("selection/corpus"), experiment=self.experiment.id)
