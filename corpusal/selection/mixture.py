"""A mixture of unigram models, fitted by EM: each sentence draws all its words from one topic.

The sums run in one thread and in a fixed order, so a fit is the same on any number of cores.
"""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists

Floats = NDArray[np.float32]

MOST_FITTED = 40_000  # sentences; more hardly change the topics
# Each topic starts with so many words of the overall distribution, or with this share of all.
_SMOOTHING, _SMOOTHING_SHARE = 5_000, 0.012


@dataclass(frozen=True)
class Mixture:
    log_words: Floats  # (words, topics)
    log_sizes: Floats  # (topics,)

    def log_likelihoods(self, bags: IdLists) -> Floats:
        """(sentences, topics)"""
        return np.asarray(_sum_rows(bags.offsets, bags.ids, self.log_words) + self.log_sizes)


def fit_mixture(bags: IdLists, words: int, topics: int, *, rounds: int, seed: int) -> Mixture:
    """`bags` hold word ids below `words`. A word that none of them has favours no topic."""
    overall = np.bincount(bags.ids, minlength=words)
    seen = np.flatnonzero(overall)
    dense = IdLists(bags.offsets, seen.searchsorted(bags.ids).astype(np.int32))
    smoothing = min(_SMOOTHING, 1 + _SMOOTHING_SHARE * len(bags.ids))
    prior = (smoothing * overall[seen, None] / max(len(bags.ids), 1)).astype(np.float32)
    shares = np.random.default_rng(seed).dirichlet(np.ones(topics), len(bags)).astype(np.float32)
    for _ in range(rounds):
        counts = _add_rows(dense.offsets, dense.ids, shares, len(seen))
        log_words = np.log((counts + prior) / (counts.sum(axis=0) + np.float32(smoothing)))
        mixture = Mixture(log_words, np.log(shares.mean(axis=0) + 1e-6))
        shares = softmax(mixture.log_likelihoods(dense))
    log_words = np.zeros((words, topics), np.float32)
    log_words[seen] = mixture.log_words
    return Mixture(log_words, mixture.log_sizes)


def softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    powers /= powers.sum(axis=1, keepdims=True)
    return powers


def fitted_rows(count: int) -> NDArray[np.int64]:
    """The positions of a fixed random part of `count` sentences, ascending."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MOST_FITTED])


def bags_of(sentences: IdLists, wanted: NDArray[np.bool_], least: int = 1) -> IdLists:
    """Each sentence's distinct words, of the `wanted` ones that `least` sentences or more have."""
    bags = IdLists(*_distinct(sentences.offsets, sentences.ids, wanted))
    if least == 1:
        return bags
    return bags_of(bags, _count(bags.ids, len(wanted)) >= least)


@njit(cache=True, nogil=True)
def _count(ids: NDArray[np.int32], words: int) -> NDArray[np.int32]:
    """As np.bincount, which would copy the ids to 64 bits."""
    counts = np.zeros(words, np.int32)
    for word in ids:
        counts[word] += 1
    return counts


@njit(cache=True, nogil=True)
def _distinct(
    offsets: NDArray[np.int64], ids: NDArray[np.int32], wanted: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    ends, kept = np.zeros(len(offsets), np.int64), np.empty(len(ids), np.int32)
    last_in = np.full(len(wanted), -1, np.int32)
    size = 0
    for x in range(len(offsets) - 1):
        for word in ids[offsets[x] : offsets[x + 1]]:
            if wanted[word] and last_in[word] != x:
                last_in[word], kept[size] = x, word
                size += 1
        ends[x + 1] = size
    return ends, kept[:size]


@njit(cache=True, nogil=True)
def _add_rows(
    offsets: NDArray[np.int64], ids: NDArray[np.int32], shares: Floats, words: int
) -> Floats:
    """(words, topics): the sum of the shares of the sentences that have each word."""
    counts = np.zeros((words, shares.shape[1]), np.float32)
    for x in range(len(shares)):
        for word in ids[offsets[x] : offsets[x + 1]]:
            for topic in range(shares.shape[1]):
                counts[word, topic] += shares[x, topic]
    return counts


@njit(cache=True, nogil=True)
def _sum_rows(offsets: NDArray[np.int64], ids: NDArray[np.int32], weights: Floats) -> Floats:
    """(sentences, topics): the sum of the weights of each sentence's words."""
    sums = np.zeros((len(offsets) - 1, weights.shape[1]), np.float32)
    for x in range(len(sums)):
        for word in ids[offsets[x] : offsets[x + 1]]:
            for topic in range(weights.shape[1]):
                sums[x, topic] += weights[word, topic]
    return sums
