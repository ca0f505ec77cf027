"""Naive Bayes with soft labels, which leaves each sentence out of the counts that judge it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from corpusal.selection.bags import bags_of, blocks, matrix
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
        weights = np.stack([inside, outside], axis=1)
        words = sum(matrix(bags, self.words).T @ weights[rows] for rows, bags in blocks(self.bags))
        lengths = [np.bincount(self.lengths, each, _LENGTHS) for each in (inside, outside)]
        return np.concatenate([words, np.transpose(lengths)])

    def score(self, counts: Floats, inside: Floats, outside: Floats) -> Floats:
        """`inside` and `outside` are each sentence's own part of `counts`, which is left out."""
        words, known = _log_ratios(self.bags, counts[: self.words], inside, outside, 1.0)
        one_each = IdLists(np.arange(len(self.bags) + 1), self.lengths)
        lengths, _ = _log_ratios(one_each, counts[self.words :], inside, outside, 5.0)
        return np.asarray((words + _LENGTH_WEIGHT * lengths) / np.sqrt(known + 2))


def _log_ratios(
    bags: IdLists, counts: Floats, inside: Floats, outside: Floats, smoothing: float
) -> tuple[Floats, Floats]:
    """Each bag's log-likelihood ratio of the two classes, and how many of its words others have."""
    totals = counts.sum(axis=0) + 1
    by_class, own = counts.T.astype(np.float32, order="C"), np.array([inside, outside], np.float32)
    priors = (smoothing * totals / totals.sum()).astype(np.float32)[:, None]
    scores, known = np.zeros((2, len(bags)))
    for rows, block in blocks(bags):
        lengths = block.lengths()
        others = by_class.take(block.ids, axis=1)  # (classes, words of the block)
        others -= own[:, rows].repeat(lengths, axis=1)
        is_known = others[0] + others[1] > 0.5
        others = np.maximum(others, 0, out=others) + priors
        starts, has_words = block.offsets[:-1][lengths > 0], lengths > 0
        scores[rows][has_words] = np.add.reduceat(np.log(others[0] / others[1]), starts)
        known[rows][has_words] = np.add.reduceat(is_known, starts, dtype=np.int32)
    return scores + bags.lengths() * np.log(totals[1] / totals[0]), known
