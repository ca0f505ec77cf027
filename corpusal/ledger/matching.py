"""Fuzzy matches: 100 × (1 − word edit distance / the longer length), rounded down."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import polars as pl
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cpdist

from corpusal.ledger.rare_words import RareWords, Rows, shortlist
from corpusal.ledger.word_index import Vocabulary, WordIndex, as_strings
from corpusal.runtime.overlap import overlapped
from corpusal.store import Connection
from corpusal.text.idlists import IdLists

_LOWEST_SHOWN = 75
_BLOCK_WORDS = 3_000_000  # of labeled text indexed at a time, which bounds the memory


def lowest_shown(bands: Iterable[int]) -> int:
    """The weakest match that a file shows: 75, unless a weaker one lowers the price."""
    return min([_LOWEST_SHOWN, *bands])


def with_sources(db: Connection, ids: Sequence[int] | pl.Series) -> pl.DataFrame:
    """The `id` and `source` of these sentences, in this order."""
    wanted = pl.DataFrame({"id": ids}, {"id": pl.Int32})
    query = "SELECT id, source FROM private.sentence WHERE id IN (FROM wanted)"
    return wanted.join(db.frame(query, wanted=wanted), "id", maintain_order="left")


def memory_matches(db: Connection, wanted: pl.DataFrame, lowest: int) -> pl.DataFrame:
    """For each `id` and `source`, its best `match` among other labeled sentences, and `match_id`.

    Below `lowest` they are 0 and null. Private sentences are passed over, as no file shows them.
    """
    search = _Search(wanted["source"], lowest)

    def prepared(block: pl.DataFrame) -> tuple[pl.Series, _Texts]:
        return block["id"], _Texts(search.vocabulary.encode(block["source"]), lowest)

    for ids, texts in overlapped(prepared, _labeled_blocks(db) if len(wanted) else ()):
        itself = (ids.search_sorted(wanted["id"], side).to_numpy() for side in ("left", "right"))
        search.improve(texts, ids.to_numpy(), *itself)
    return search.found("match_id")


def earlier_matches(sources: pl.Series, lowest: int) -> pl.DataFrame:
    """For each source its best `match` among those before it, and the `row` of that one."""
    search, rows = _Search(sources, lowest), np.arange(len(sources))
    search.improve(search.queries, rows, rows, np.full_like(rows, len(rows)))
    return search.found("row")


def order_lines(db: Connection, order: int) -> pl.DataFrame:
    """An order's rows, each of which may match those before it. An open row has not gone out."""
    query = """
        SELECT rank, id, source, memory_match, sent_at IS NULL AND NOT returned AS is_open
        FROM private.ledger l JOIN private.sentence s ON s.id = l.sentence_id
        WHERE order_id = $order AND bought
        ORDER BY rank
    """
    return db.frame(query, order=order)


class _Texts:
    def __init__(self, words: IdLists, lowest: int) -> None:
        self.words, self.strings, self.rare = words, as_strings(words), RareWords(words, lowest)


class _Search:
    """Each query's best match so far. A tie stays with the text that came first."""

    def __init__(self, sources: pl.Series, lowest: int) -> None:
        self.vocabulary = Vocabulary(sources)
        self.queries = _Texts(self.vocabulary.encode(sources), lowest)
        self._matches = np.full(len(sources), lowest - 1)
        self._ids = np.full(len(sources), -1)

    def improve(self, texts: _Texts, ids: Rows, starts: Rows, ends: Rows) -> None:
        """Look among more texts. Each query passes over the rows from its start to its end."""
        asked, rows, is_crowded = shortlist(self.queries.rare, texts.rare)
        is_allowed = (rows < starts[asked]) | (rows >= ends[asked])
        asked, rows = asked[is_allowed], rows[is_allowed]
        distances = cpdist(
            self.queries.strings[asked], texts.strings[rows], scorer=Levenshtein.distance
        )
        longer = np.maximum(self.queries.words.lengths()[asked], texts.words.lengths()[rows])
        matches = 100 * (longer - distances) // longer
        better = np.flatnonzero(matches > self._matches[asked])
        better = better[np.argsort(-matches[better], kind="stable")]
        best = better[np.unique(asked[better], return_index=True)[1]]
        self._matches[asked[best]], self._ids[asked[best]] = matches[best], ids[rows[best]]
        if is_crowded.any():
            index = WordIndex(texts.words, texts.strings, len(self.vocabulary))
            for at in np.flatnonzero(is_crowded):
                lowest, without = int(self._matches[at]) + 1, slice(starts[at], ends[at])
                if closest := index.closest(self.queries.strings[at], lowest, without):
                    self._matches[at], self._ids[at] = closest[0], ids[closest[1]]

    def found(self, name: str) -> pl.DataFrame:
        matches = pl.Series("match", self._matches * (self._ids >= 0), pl.Int8)
        return pl.DataFrame([matches, pl.Series(name, self._ids, pl.Int32).replace(-1, None)])


def _labeled_blocks(db: Connection) -> Iterator[pl.DataFrame]:
    """The labeled sentences' `id` and `source`, in the order of their ids."""
    query = "SELECT id, words FROM private.sentence WHERE state = 'labeled'"
    block = pl.col("words").cast(pl.Int64).cum_sum() // _BLOCK_WORDS
    spans = db.frame(query).sort("id").group_by(block).agg(first=pl.min("id"), last=pl.max("id"))
    query = """
        SELECT id, source FROM private.sentence
        WHERE state = 'labeled' AND id BETWEEN $first AND $last
            AND NOT private.is_withheld(private_kinds, public_kinds)
    """
    for first, last in sorted(spans.select("first", "last").rows()):
        if len(sentences := db.frame(query, first=first, last=last)):
            yield sentences.sort("id")
