"""Reads sentences' n-grams, which the table holds in no promised order."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from numba import njit
from numpy.typing import NDArray

from corpusal.runtime.overlap import overlapped
from corpusal.store import Connection
from corpusal.text.idlists import IdLists
from corpusal.text.ngrams import count_ngrams

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Block = tuple[Ints, IdLists]  # each sentence's position among those asked for, and its n-grams

_BLOCK = 20_000  # sentences
_SPARSE = 4  # with fewer than one sentence in so many wanted, a join beats reading them all


def ngram_blocks(db: Connection, ids: Ints) -> Iterator[Block]:
    """The sentences with these ascending ids, and maybe others, whose position is -1."""
    for positions, lists in _column(db, ids, "ngrams"):
        yield positions, IdLists.from_arrow(lists)


def read_ngrams(db: Connection, ids: Ints, *, only_unigrams: bool = False) -> IdLists:
    """In the order of these ascending ids, repeats kept."""
    lengths = np.zeros(len(ids) + 1, np.int64)  # the last is for the position -1
    for positions, tokens in _column(db, ids, "tokens"):
        lengths[positions] = tokens.to_numpy()
    lengths = lengths[:-1] if only_unigrams else count_ngrams(lengths[:-1])
    offsets = np.append(0, lengths.cumsum())
    ngrams = np.empty(offsets[-1], np.int32)

    def place(block: Block) -> None:
        _place(block[0], block[1].offsets, block[1].ids, offsets, ngrams)

    list(overlapped(place, ngram_blocks(db, ids)))
    return IdLists(offsets, ngrams)


def _column(db: Connection, ids: Ints, name: str) -> Iterator[tuple[Ints, pa.Array]]:
    if not len(ids):
        return
    first, last = int(ids[0]), int(ids[-1])
    position_of = np.full(last + 1, -1, np.int32)
    position_of[ids] = np.arange(len(ids), dtype=np.int32)
    query = f"""
        SELECT sentence_id, {name} FROM private.sentence_ngrams
        WHERE sentence_id BETWEEN $first AND $last
    """
    if _SPARSE * len(ids) < last - first:
        query += "AND sentence_id IN (FROM wanted)"
    for block in db.blocks(query, _BLOCK, first=first, last=last, wanted=pa.table({"id": ids})):
        yield position_of[block["sentence_id"].to_numpy()], block[name]


@njit(cache=True, nogil=True)
def _place(positions: Ints, starts: Longs, block: Ints, offsets: Longs, ngrams: Ints) -> None:
    """A sentence's list starts with its unigrams, so less room than it needs keeps just those."""
    for row, x in enumerate(positions):
        if x >= 0:
            for at in range(offsets[x + 1] - offsets[x]):
                ngrams[offsets[x] + at] = block[starts[row] + at]
