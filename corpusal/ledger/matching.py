"""Fuzzy matches: 100 × (1 − word edit distance / the longer length), rounded down."""

from collections.abc import Iterator, Sequence

import polars as pl

from corpusal.ledger.prices import LOWEST_BAND
from corpusal.ledger.word_index import Vocabulary, WordIndex, as_strings
from corpusal.runtime.overlap import overlapped
from corpusal.store import Connection

_BLOCK_WORDS = 3_000_000  # of labeled text indexed at a time, which bounds the memory


def memory_matches(db: Connection, ids: Sequence[int], *, sendable: bool = False) -> pl.DataFrame:
    """For each id in turn its best `match` among other labeled sentences, and that `match_id`.

    Below LOWEST_BAND they are 0 and null. With `sendable`, private sentences are passed over.
    """
    query = "SELECT id, source FROM private.sentence WHERE id IN (FROM wanted)"
    wanted = db.frame(query, wanted=pl.DataFrame({"id": list(ids)}, {"id": pl.Int32}))
    best = _best_matches(db, wanted, sendable) if len(wanted) else {}
    rows = [best.get(id, (0, None)) for id in ids]
    return pl.DataFrame(rows, {"match": pl.Int8, "match_id": pl.Int32}, orient="row")


def earlier_matches(sources: Sequence[str]) -> list[int]:
    """For each source its best match among those before it; 0 below LOWEST_BAND."""
    return [closest[0] if closest else 0 for closest in closest_earlier(sources)]


def closest_earlier(sources: Sequence[str]) -> list[tuple[int, int] | None]:
    """For each source that match, and the position of the source that it matches."""
    texts = pl.Series(sources, dtype=pl.String)
    index = WordIndex(texts, Vocabulary(texts))
    return [
        index.closest(query, LOWEST_BAND, without=slice(row, None))
        for row, query in enumerate(index.strings)
    ]


def _best_matches(
    db: Connection, wanted: pl.DataFrame, sendable: bool
) -> dict[int, tuple[int, int]]:
    """By id, for those that have a match: that match and its sentence's id."""
    vocabulary = Vocabulary(wanted["source"])
    queries = as_strings(vocabulary.encode(wanted["source"]))
    best: dict[int, tuple[int, int]] = {}

    def indexed(block: pl.DataFrame) -> tuple[pl.Series, WordIndex]:
        return block["id"], WordIndex(block["source"], vocabulary)

    for ids, index in overlapped(indexed, _labeled_blocks(db, sendable)):
        starts, ends = (ids.search_sorted(wanted["id"], side) for side in ("left", "right"))
        for id, query, itself in zip(wanted["id"], queries, map(slice, starts, ends), strict=True):
            lowest = best[id][0] + 1 if id in best else LOWEST_BAND  # a tie stays with the lower id
            if closest := index.closest(query, lowest, without=itself):
                best[id] = closest[0], ids[closest[1]]
    return best


def _labeled_blocks(db: Connection, sendable: bool) -> Iterator[pl.DataFrame]:
    """The labeled sentences' `id` and `source`, in the order of their ids."""
    query = "SELECT id, words FROM private.sentence WHERE state = 'labeled'"
    block = pl.col("words").cast(pl.Int64).cum_sum() // _BLOCK_WORDS
    spans = db.frame(query).sort("id").group_by(block).agg(first=pl.min("id"), last=pl.max("id"))
    query = """
        SELECT id, source FROM private.sentence
        WHERE state = 'labeled' AND id BETWEEN $first AND $last
            AND NOT ($sendable AND private.is_withheld(private_kinds, public_kinds))
    """
    for first, last in sorted(spans.select("first", "last").rows()):
        if len(sentences := db.frame(query, first=first, last=last, sendable=sendable)):
            yield sentences.sort("id")
