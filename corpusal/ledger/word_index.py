"""Finding the closest of many texts without comparing them all.

A text within d edits of another shares at least (the longer length − d) words with it. So the count
of shared words caps the match, and a shortlist by that count never misses the best text.
"""

import sys
from collections import Counter
from itertools import pairwise
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz.distance import LCSseq, Levenshtein
from rapidfuzz.process import cdist

from corpusal.ledger.tariffs import LOWEST_BAND
from corpusal.text.idlists import IdLists
from corpusal.text.words import space_characters

_COMMON = 25  # for a word in over one row of 25, a flag for every row is faster than a list of rows
_REPEATS = 8  # a row that has a word this often counts as having it any number of times
_LIKELY = 16

Length = TypeVar("Length", int, NDArray[np.int64])
Strings = NDArray[np.object_]


class Vocabulary:
    """The words of the queries, numbered from 1. Any other word is 0, which no query holds."""

    def __init__(self, queries: pl.Series) -> None:
        # The commonest first: rapidfuzz is fastest on characters below 256.
        counts = _split(queries).explode().value_counts(sort=True)
        self._words = pl.Enum(counts["text"].drop_nulls())
        self._size = len(self._words.categories)

    def __len__(self) -> int:
        return min(self._size, sys.maxunicode) + 1

    def encode(self, texts: pl.Series) -> IdLists:
        words = _split(texts)
        codes = words.explode().cast(self._words, strict=False).to_physical().cast(pl.Int32)
        ids = (codes + 1).fill_null(0).to_numpy(writable=True)
        if self._size > sys.maxunicode:  # more words than characters: the rarest double up
            ids[ids > 0] = (ids[ids > 0] - 1) % sys.maxunicode + 1
        return IdLists(np.append(0, words.list.len().to_numpy().cumsum(dtype=np.int64)), ids)


def as_strings(texts: IdLists) -> Strings:
    """One character for each word, which rapidfuzz reads much faster than a list."""
    joined = str(texts.ids.astype("<u4").data, "utf-32-le", "surrogatepass")
    return np.array([joined[start:end] for start, end in pairwise(texts.offsets.tolist())], object)


class WordIndex:
    """For each of a vocabulary's `size` words, the rows of the texts that hold it."""

    def __init__(self, words: IdLists, strings: Strings, size: int) -> None:
        self._strings = strings
        self._lengths = words.lengths()
        self._fewest = words_needed(self._lengths, LOWEST_BAND).clip(max=255).astype(np.uint8)
        keys = words.ids.astype(np.int64) << 32  # (word, row), so that one sort groups by word
        keys |= np.repeat(np.arange(len(words)), self._lengths)
        keys, self._repeats = np.unique(keys[words.ids > 0], return_counts=True)
        self._starts = keys.searchsorted(np.arange(size + 1) << 32).tolist()
        self._rows = keys & 0xFFFFFFFF
        self._flags: dict[tuple[int, int], NDArray[np.uint8]] = {}

    def closest(self, query: str, lowest: int, without: slice) -> tuple[int, int] | None:
        """The best match of at least `lowest`, and the first row that has it.

        `query` is one of `as_strings`. The rows in `without` are passed over.
        """
        shared = self._shared_words(query)
        shared[without] = 0
        most = shared.max()
        if most < words_needed(len(query), lowest):
            return None
        # A few likely rows raise the bar, which spares comparing every line of a template.
        rows = (shared == most).nonzero()[0][:_LIKELY]
        matches = self._matches(query, rows)
        bar, after = int(matches.max()), int(rows[matches.argmax()]) + 1
        earlier = self._shortlist(shared[:after], 0, len(query), max(lowest, bar))
        later = self._shortlist(shared, after, len(query), max(lowest, bar + 1))
        rows = np.concatenate([earlier, later])
        if len(rows) > _LIKELY:  # the words shared in order cap the match too, and cost far less
            in_order = cdist([query], self._strings[rows], scorer=LCSseq.similarity)[0]
            rows = rows[in_order >= words_needed(self._lengths[rows].clip(len(query)), lowest)]
        if not len(rows):
            return None
        matches = self._matches(query, rows)
        best = matches.argmax()
        return (int(matches[best]), int(rows[best])) if matches[best] >= lowest else None

    def _shared_words(self, query: str) -> NDArray[np.unsignedinteger]:
        """For each row, no fewer than the words that it shares; 0 if too few for its length."""
        shared = np.zeros(len(self._lengths), np.min_scalar_type(len(query)))
        common = 100 + len(shared) // _COMMON
        listed = []
        for character, times in Counter(query).items():
            word = ord(character)
            start, end = self._starts[word], self._starts[word + 1]
            if end - start < common:
                listed += [self._rows[start:end]] * times
            else:
                for repeat in range(1, times + 1):
                    shared += self._holds(word, min(repeat, _REPEATS))
        if listed:
            np.add.at(shared, np.concatenate(listed), shared.dtype.type(1))
        shared *= (shared >= self._fewest).view(np.uint8)
        return shared

    def _holds(self, word: int, times: int) -> NDArray[np.uint8]:
        """For each row, 1 if it has the word at least so many times."""
        if (flags := self._flags.get((word, times))) is None:
            span = slice(self._starts[word], self._starts[word + 1])
            flags = self._flags[word, times] = np.zeros(len(self._lengths), np.uint8)
            flags[self._rows[span]] = self._repeats[span] >= times
        return flags

    def _shortlist(
        self, shared: NDArray[np.unsignedinteger], start: int, length: int, lowest: int
    ) -> NDArray[np.int64]:
        """The rows from `start` on that share enough words for a match of `lowest`."""
        rows = (shared[start:] >= words_needed(length, lowest)).nonzero()[0] + start
        return rows[shared[rows] >= words_needed(self._lengths[rows], lowest)]

    def _matches(self, query: str, rows: NDArray[np.int64]) -> NDArray[np.int64]:
        distances = cdist([query], self._strings[rows], scorer=Levenshtein.distance)[0]
        longer = np.maximum(self._lengths[rows], len(query))
        matches: NDArray[np.int64] = 100 * (longer - distances) // longer
        return matches


def words_needed(length: Length, match: int) -> Length:
    """How many of `length` words another text must share for this match."""
    return (length * match + 99) // 100


def _split(texts: pl.Series) -> pl.Series:
    return texts.to_frame("text").select(space_characters(pl.col("text")).str.split(" "))["text"]
