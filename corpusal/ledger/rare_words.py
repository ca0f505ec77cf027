"""Shortlisting pairs of texts by their rarest words, for all queries at once.

A match needs so many shared words that the rarest of them comes early in both texts, once their
words are sorted from rare to common. Only pairs that meet in such a word are looked at, and so the
shortlist misses no match. This is the prefix filter of Xiao and others (2008), with positions.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from corpusal.ledger.word_index import words_needed
from corpusal.text.idlists import IdLists

Rows = NDArray[np.int64]

_PAIRS_AT_ONCE = 1 << 16  # few enough to stay in the processor's cache
# For one query, past which counting its words in every text (`WordIndex`) is the faster way.
_MOST_MEETINGS = 10_000
_MOST_PAIRS = 500
_SKETCH_BITS = (128, 512)  # the cheap sketch goes first


class RareWords:
    """Each text's words that may be the rarest one that it shares with a match of `lowest`.

    `texts` are numbered by a `Vocabulary`: the higher the rarer, and 0 for what no query holds.
    """

    def __init__(self, texts: IdLists, lowest: int) -> None:
        lengths = texts.lengths()
        is_known = texts.ids > 0
        rows, words = np.repeat(np.arange(len(texts)), lengths)[is_known], texts.ids[is_known]
        known, needed = np.bincount(rows, minlength=len(texts)), words_needed(lengths, lowest)
        self.spare = known - needed  # how many of its words a match may lack
        self.sketches = [_sketch(rows, words, len(texts), bits) for bits in _SKETCH_BITS]
        keys = np.sort(rows << 32 | words)
        # The most that a text can share if this word is the rarest: itself and the commoner ones.
        most = np.arange(1, len(keys) + 1) - np.repeat(known.cumsum() - known, known)
        kept = np.flatnonzero((most >= needed[rows]) & (np.diff(keys, append=0) != 0))
        keys = keys[kept] << 32 | lengths[rows[kept]]
        order = keys.argsort()
        self.keys, self.rows = keys[order], rows[kept[order]]  # a key is (word, length of text)
        self.words = self.keys >> 32
        self.longest = most[kept[order]] * 100 // lowest  # of the texts that it can match so


def shortlist(queries: RareWords, texts: RareWords) -> tuple[Rows, Rows, NDArray[np.bool_]]:
    """Pairs of a query's and a text's row; and the queries left out for having too many pairs.

    Such queries are lines of a template, or have no rare words, as in Thai.
    """
    size, count = len(texts.spare), len(queries.spare)
    most_pairs = _MOST_PAIRS + size // 100
    meetings = texts.words.searchsorted(queries.words + 1) - texts.words.searchsorted(queries.words)
    is_crowded = np.bincount(queries.rows, meetings, count) > _MOST_MEETINGS + size // 4
    found, pairs = [np.zeros(0, np.int64)], np.zeros(count, np.int64)
    own, others = np.flatnonzero(~is_crowded[queries.rows]), np.arange(len(texts.rows))
    for query_rows, text_rows in _both_ways(queries, own, texts, others):
        np.add.at(pairs, query_rows, 1)
        found.append((query_rows << 32 | text_rows)[pairs[query_rows] <= most_pairs])
    is_crowded |= pairs > most_pairs
    keys = np.sort(np.concatenate(found))
    keys = keys[(np.diff(keys, prepend=-1) != 0) & ~is_crowded[keys >> 32]]
    return keys >> 32, keys & 0xFFFFFFFF, is_crowded


def _both_ways(
    queries: RareWords, own: Rows, texts: RareWords, others: Rows
) -> Iterator[tuple[Rows, Rows]]:
    yield from _meetings(queries, own, texts, others, longer_by=0)
    for text_rows, query_rows in _meetings(texts, others, queries, own, longer_by=1):
        yield query_rows, text_rows


def _meetings(
    short: RareWords, in_short: Rows, long: RareWords, in_long: Rows, longer_by: int
) -> Iterator[tuple[Rows, Rows]]:
    """The rows of pairs that meet in one of these entries, and whose sketches allow a match."""
    keys, long_rows, short_rows = long.keys[in_long], long.rows[in_long], short.rows[in_short]
    starts = keys.searchsorted(short.keys[in_short] + longer_by)
    counts = keys.searchsorted((short.words << 32 | short.longest)[in_short], "right") - starts
    ends = counts.cumsum()
    cuts = ends.searchsorted(np.arange(0, counts.sum(), _PAIRS_AT_ONCE), "right")
    for first, last in pairwise([*np.unique(cuts), len(ends)]):
        each = counts[first:last]
        at = np.repeat(starts[first:last] + each - each.cumsum(), each)
        left, right = np.repeat(short_rows[first:last], each), long_rows[at + np.arange(len(at))]
        for ours, theirs in zip(short.sketches, long.sketches, strict=True):
            # A bit that only the longer text has stands for at least one word that is not shared.
            bits = np.bitwise_count(theirs.take(right, 0) & ~ours.take(left, 0))
            kept = np.flatnonzero(sum(bits.T, np.int16(0)) <= long.spare[right])
            left, right = left[kept], right[kept]
        yield left, right


def _sketch(rows: Rows, words: NDArray[np.int32], count: int, bits: int) -> NDArray[np.uint64]:
    """[text, bits / 64], with a bit set for each word."""
    flags = np.zeros(count * bits, np.bool_)
    flags[rows * bits + (words & bits - 1)] = True
    return np.packbits(flags).view(np.uint64).reshape(count, bits // 64)
