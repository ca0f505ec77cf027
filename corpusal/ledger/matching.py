"""Fuzzy matches: 100 × (1 − word edit distance / the longer length), rounded down."""

from collections.abc import Sequence

import polars as pl
from rapidfuzz.distance import Levenshtein

from corpusal.ledger.prices import LOWEST_BAND
from corpusal.store import Connection


def memory_matches(db: Connection, ids: Sequence[int], *, sendable: bool = False) -> pl.DataFrame:
    """For each id in turn its best `match` among other labeled sentences, and that `match_id`.

    Below LOWEST_BAND they are 0 and null. With `sendable`, private sentences are passed over.
    """
    query = """
        SELECT id, source FROM private.sentence
        WHERE state = 'labeled'
            AND NOT ($sendable AND private.is_withheld(private_kinds, public_kinds))
    """
    labeled = db.rows(query, sendable=sendable)
    query = "SELECT id, source FROM private.sentence WHERE id IN (SELECT unnest($ids::INTEGER[]))"
    sources = dict(db.rows(query, ids=list(ids)))
    rows = []
    for id in ids:
        matches = ((_match(sources[id], text), -other) for other, text in labeled if other != id)
        match, other = max(matches, default=(0, 0))
        rows.append((match, -other if match else None))
    return pl.DataFrame(rows, {"match": pl.Int8, "match_id": pl.Int32}, orient="row")


def earlier_matches(sources: Sequence[str]) -> list[int]:
    """For each source its best match among those before it; 0 below LOWEST_BAND."""
    return [
        max((_match(source, earlier) for earlier in sources[:at]), default=0)
        for at, source in enumerate(sources)
    ]


def _match(first: str, second: str) -> int:
    left, right = first.split(), second.split()
    longer = max(len(left), len(right))
    match = 100 * (longer - Levenshtein.distance(left, right)) // longer
    return match if match >= LOWEST_BAND else 0
