"""Naive Bayes with soft labels, which leaves each sentence out of the counts that judge it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpusal.selection.mixture import bags_of
from corpusal.text.idlists import IdLists

Floats = NDArray[np.float64]

_LENGTH_WEIGHT = 1.5  # in words
_LENGTHS = 20


@dataclass(frozen=True)
class Features:
    """Sentences for a naive Bayes classifier of two classes, *inside* and *outside* the kind.

    Counts are (features, 2): the words, and after them the classes of length.
    """

    bags: IdLists
    lengths: NDArray[np.int32]  # each sentence's class of length
    words: int

    @classmethod
    def of(
        cls, pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]
    ) -> tuple["Features", "Features"]:
        def features(sentences: IdLists) -> "Features":
            lengths = np.minimum(2 * np.log2(sentences.lengths() + 0.5) + 2, _LENGTHS - 1)
            return cls(bags_of(sentences, is_word), lengths.astype(np.int32), len(is_word))

        return features(pool), features(sample)

    def take(self, rows: NDArray[np.int64]) -> Self:
        return replace(self, bags=self.bags.take(rows), lengths=self.lengths[rows])

    def count(self, inside: Floats, outside: Floats) -> Floats:
        words = _count_words(self.bags.offsets, self.bags.ids, self.words, inside, outside)
        lengths = [np.bincount(self.lengths, weights, _LENGTHS) for weights in (inside, outside)]
        return np.concatenate([words, np.transpose(lengths)])

    def score(self, counts: Floats, inside: Floats, outside: Floats) -> Floats:
        """`inside` and `outside` are each sentence's own part of `counts`, which is left out."""
        own, bags = (inside, outside), self.bags
        words, known = _log_ratios(bags.offsets, bags.ids, counts[: self.words], *own, 1.0)
        one_each = np.arange(len(bags) + 1)
        lengths, _ = _log_ratios(one_each, self.lengths, counts[self.words :], *own, 5.0)
        return np.asarray((words + _LENGTH_WEIGHT * lengths) / np.sqrt(known + 2))


@njit(cache=True, nogil=True)
def _count_words(
    offsets: NDArray[np.int64], ids: NDArray[np.int32], words: int, inside: Floats, outside: Floats
) -> Floats:
    counts = np.zeros((words, 2))
    for x in range(len(inside)):
        for word in ids[offsets[x] : offsets[x + 1]]:
            counts[word, 0] += inside[x]
            counts[word, 1] += outside[x]
    return counts


@njit(cache=True, nogil=True)
def _log_ratios(
    offsets: NDArray[np.int64],
    ids: NDArray[np.int32],
    counts: Floats,
    inside: Floats,
    outside: Floats,
    smoothing: float,
) -> tuple[Floats, Floats]:
    """Each bag's log-likelihood ratio of the two classes, and how many of its words others have."""
    total_in, total_out = counts[:, 0].sum() + 1, counts[:, 1].sum() + 1
    share = total_in / (total_in + total_out)
    scores, known = np.zeros(len(inside)), np.zeros(len(inside))
    for x in range(len(inside)):
        ratio = 1.0
        for word in ids[offsets[x] : offsets[x + 1]]:
            count_in = max(counts[word, 0] - inside[x], 0)
            count_out = max(counts[word, 1] - outside[x], 0)
            known[x] += count_in + count_out > 0.5
            count_in += smoothing * share
            count_out += smoothing * (1 - share)
            ratio *= count_in * total_out / (count_out * total_in)
            if not 1e-200 < ratio < 1e200:  # one logarithm a sentence, but for very long ones
                scores[x] += np.log(ratio)
                ratio = 1.0
        scores[x] += np.log(ratio)
    return scores, known
