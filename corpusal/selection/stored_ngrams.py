"""Reads sentences' n-grams, which the table holds in no promised order."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.runtime.overlap import in_parallel
from corpusal.selection.ragged import ranges, weigh
from corpusal.store import Connection
from corpusal.store.states import next_ngram_id
from corpusal.text.debris import DEBRIS, LETTER
from corpusal.text.idlists import IdLists
from corpusal.text.ngrams import count_ngrams

Ints = NDArray[np.int32]
Block = tuple[Ints, IdLists]  # each sentence's position among those asked for, and its n-grams

_BLOCK = 5_000  # sentences
_SPARSE = 0.7  # with less than this share of the sentences wanted, a join beats reading them all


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
        """A sentence's list starts with its unigrams, so less room keeps just those."""
        positions, lists = block
        own = np.flatnonzero(positions >= 0)
        starts, room = offsets[positions[own]], lengths[positions[own]]
        found = lists.ids
        if room.sum() < len(found):
            found = found.take(ranges(lists.offsets[own], room))
        if len(own) and (np.diff(positions[own]) == 1).all():  # as nearly always
            ngrams[starts[0] : starts[0] + len(found)] = found
        else:
            ngrams[ranges(starts, room)] = found

    list(in_parallel(place, ngram_blocks(db, ids)))
    return IdLists(offsets, ngrams)


def sum_terms(db: Connection, ids: Ints, query: str, parameters: Mapping[str, Any]) -> pa.Table:
    """Each of these sentences' `size`, and its sum of each column that `query` gives by `id`.

    An array that ids index is much faster than a join, and needs no room to spill.
    """
    size, columns = next_ngram_id(db), db.arrow(f"FROM ({query}) LIMIT 0", **parameters)
    terms = {name: np.zeros(size, columns[name].to_numpy().dtype) for name in columns.schema.names}
    del terms["id"]
    sums = {name: np.zeros(len(ids) + 1) for name in ("size", *terms)}  # the last is for -1

    def place(block: pa.RecordBatch) -> None:
        for name, values in terms.items():
            values[block["id"].to_numpy()] = block[name].to_numpy(zero_copy_only=False)

    def add(block: Block) -> None:
        positions, ngrams = block
        sums["size"][positions] = ngrams.lengths()
        for name, values in terms.items():
            sums[name][positions] = weigh(ngrams, values)

    list(in_parallel(place, db.blocks(query, 250_000, **parameters)))
    list(in_parallel(add, ngram_blocks(db, ids)))
    return pa.table({"sentence_id": ids} | {name: column[:-1] for name, column in sums.items()})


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
    if len(ids) < _SPARSE * (last - first):
        query += "AND sentence_id IN (FROM wanted)"
    for block in db.blocks(query, _BLOCK, first=first, last=last, wanted=pa.table({"id": ids})):
        yield position_of[block["sentence_id"].to_numpy()], block[name]


def debris_ngrams(db: Connection) -> Ints:
    """The ids of the n-grams that have a token of debris, or no token with a letter."""
    query = """
        SELECT id, regexp_matches(text, $debris) AS debris, regexp_matches(text, $letter) AS letter
        FROM private.token
    """
    tokens = db.arrow(query, debris=DEBRIS, letter=LETTER)
    ids, is_debris, has_letter = (column.to_numpy() for column in tokens.columns)
    flags = np.zeros(ids.max(initial=0) + 2, np.uint8)  # the last is for an absent token
    flags[ids] = 2 * is_debris + has_letter

    def find(block: pa.RecordBatch) -> Ints:
        ngrams, first, second, third = (column.to_numpy() for column in block.columns)
        return np.asarray(ngrams[flags.take(first) | flags.take(second) | flags.take(third) != 1])

    blocks = db.blocks("SELECT id, first, second, third FROM private.ngram", 200_000)
    return np.concatenate([np.empty(0, np.int32), *in_parallel(find, blocks)])
