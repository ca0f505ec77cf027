"""A mixture of unigram models, fitted by EM: each sentence draws all its words from one topic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpusal.selection.bags import matrix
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
        return np.asarray(matrix(bags, len(self.log_words)) @ self.log_words + self.log_sizes)


def fit_mixture(
    bags: IdLists, words: int, topics: int, *, rounds: int, seed: int, leave_out: bool = False
) -> Mixture:
    """`bags` hold word ids below `words`. A word that none of them has favours no topic.

    A sentence's own rare words hold it in the topic where it started, unless it is left out of the
    counts that judge it. `leave_out` does that, for half as much work again."""
    overall = np.bincount(bags.ids, minlength=words)
    seen = np.flatnonzero(overall)
    has = matrix(bags, words)[:, seen]
    smoothing = min(_SMOOTHING, 1 + _SMOOTHING_SHARE * len(bags.ids))
    prior = (smoothing * overall[seen, None] / max(len(bags.ids), 1)).astype(np.float32)
    shares = np.random.default_rng(seed).dirichlet(np.ones(topics), len(bags)).astype(np.float32)
    for _ in range(rounds):
        counts = has.T @ shares + prior
        log_seen = np.log(counts / (np.einsum("wt->t", counts) + np.float32(1e-9)))
        log_sizes = np.log(np.einsum("st->t", shares) / len(bags) + 1e-6)
        scores = has @ log_seen + log_sizes
        if leave_out:
            scores += shares * (has @ np.log(np.maximum(counts - 1, prior) / counts))
        shares = softmax(scores)
    log_words = np.zeros((words, topics), np.float32)
    log_words[seen] = log_seen
    return Mixture(log_words, log_sizes)


def softmax(scores: Floats) -> Floats:
    powers = scores.T.copy()  # numpy is slow to reduce along short rows
    powers -= powers.max(axis=0)
    np.exp(np.maximum(powers, -40, out=powers), out=powers)  # smaller floats are slow to work with
    powers /= powers.sum(axis=0)
    return powers.T.copy()


def fitted_rows(count: int) -> NDArray[np.int64]:
    """The positions of a fixed random part of `count` sentences, ascending."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MOST_FITTED])
