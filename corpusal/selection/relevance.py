"""Which sentences of a pool are of the same kind as a small sample. docs/aiming.md has the method.

No pool sentence is known to be of that kind or not. So topics make a first guess, and a naive Bayes
classifier learns from the guess the words that a sample of a hundred lines never shows.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpusal.selection.mixture import bags_of, fit_mixture, fitted_rows, softmax
from corpusal.text.idlists import IdLists

Floats = NDArray[np.float64]

_TOPICS, _FITS, _EM_ROUNDS = 16, 4, 12
_TEMPERATURE = 2  # a mixture is too sure of its topics, as words are not independent
_ROUNDS = 3  # of the classifier; with more it drifts away from the sample
_SAMPLE_WEIGHT = 5.0  # in pool sentences
_LENGTH_WEIGHT = 1.5  # in words
_SLOPE = 1.4  # from the classifier's score to log-odds, as measured on pools of known domains
_LEAST_EVIDENCE = 6.0  # in nats: draws from the pool itself stayed below it
_STRAYS = 0.02  # the share of a sample that may be of any kind
_EVIDENCE_A_LINE = 0.5  # nats; single documents of a pool's own kind stayed below it
_MERE_LEAN = 0.25  # nats a line; another year's news showed 0.1, and news among debates 0.6
_FEW_ALIKE = 0.1  # as a share of sentences
_DOUBT = 1.0  # taken off the log-odds if even those are unlike the sample
_LENGTHS = 20
SMALLEST_POOL = 100  # sentences


@dataclass(frozen=True)
class Relevance:
    odds: Floats | None  # for each pool sentence; None if no kind in the pool is the sample's alone
    is_apart: bool = False  # whether the sample is easily told even from the nearest sentences


def relevance(pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]) -> Relevance:
    """Both hold token ids, and `is_word` says which tokens count."""
    if len(pool) < SMALLEST_POOL:
        return Relevance(None)
    odds, evidence = log_odds(pool, sample, is_word)
    nearest = np.arange(len(pool)) if odds is None else np.flatnonzero(odds > 0)
    is_apart = _stands_apart(pool.take(nearest[fitted_rows(len(nearest))]), sample, is_word)
    # Such a sample is of a kind that the pool lacks, or it is a few documents. The lines of a
    # document lean one way together, so they must do that much more clearly to be believed.
    is_narrow = is_apart or len(nearest) < _FEW_ALIKE * len(pool)
    if odds is None or (is_narrow and evidence < _EVIDENCE_A_LINE * len(sample)):
        return Relevance(None, is_apart)
    if evidence < _MERE_LEAN * len(sample):
        # A kind that is a share s of the pool shows -log s nats a line, so this one is most of it.
        share, found = np.exp(-evidence / len(sample)), probability(odds).mean()
        odds = odds + max(np.log(share / (1 - share)) - np.log(found / (1 - found)), 0)
    return Relevance(odds - _DOUBT * is_apart, is_apart)


def log_odds(
    pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]
) -> tuple[Floats | None, float]:
    """The log-odds that each pool sentence is of the sample's kind, and the evidence, in nats, that
    the sample is no random draw from the pool. With too little, there are no odds."""
    if len(pool) < SMALLEST_POOL:
        return None, 0
    fitted = fitted_rows(len(pool))
    guess, evidence = _compare_ranks(*_topic_ratios(pool.take(fitted), sample, is_word))
    if evidence < _LEAST_EVIDENCE:
        return None, evidence

    ours, theirs = _Features.of(pool, sample, is_word)
    some = ours.take(fitted)
    no_weight = np.zeros(len(sample))
    sample_counts = theirs.count(no_weight + _SAMPLE_WEIGHT, no_weight)
    counts = some.count(guess, 1 - guess)
    inside, outside = np.zeros(len(pool)), np.zeros(len(pool))
    inside[fitted], outside[fitted] = guess, 1 - guess
    for _ in range(_ROUNDS):
        # How large the kind is shows in where the sample ranks, while it has not been learned from.
        ranked = some.score(counts, inside[fitted], outside[fitted])
        share = _compare_ranks(ranked, theirs.score(counts, no_weight, no_weight))[0].mean()
        share = min(share, 0.99)
        scores = ours.score(counts + sample_counts, inside, outside)
        odds: Floats = _SLOPE * scores + np.log(share / (1 - share))
        inside, outside = probability(odds), probability(-odds)
        counts = ours.count(inside, outside)
    return odds, evidence


@dataclass(frozen=True)
class _Features:
    """Sentences for a naive Bayes classifier of two classes, *inside* and *outside* the kind.

    Counts are (features, 2): the words, and after them the classes of length.
    """

    bags: IdLists
    lengths: NDArray[np.int32]  # each sentence's class of length
    words: int

    @classmethod
    def of(
        cls, pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]
    ) -> tuple["_Features", "_Features"]:
        def features(sentences: IdLists) -> "_Features":
            lengths = np.minimum(2 * np.log2(sentences.lengths() + 0.5) + 2, _LENGTHS - 1)
            return cls(bags_of(sentences, is_word), lengths.astype(np.int32), len(is_word))

        return features(pool), features(sample)

    def take(self, rows: NDArray[np.int64]) -> Self:
        return replace(self, bags=self.bags.take(rows), lengths=self.lengths[rows])

    def count(self, inside: Floats, outside: Floats) -> Floats:
        words = _count_words(self.bags.offsets, self.bags.ids, self.words, inside, outside)
        lengths = [np.bincount(self.lengths, weights, _LENGTHS) for weights in (inside, outside)]
        return np.concatenate([words, np.transpose(lengths)])

    def score(
        self, counts: Floats, inside: Floats, outside: Floats, smoothing: float = 1.0
    ) -> Floats:
        """`inside` and `outside` are each sentence's own part of `counts`, which is left out."""
        own, bags = (inside, outside), self.bags
        words, known = _log_ratios(bags.offsets, bags.ids, counts[: self.words], *own, smoothing)
        one_each = np.arange(len(bags) + 1)
        lengths, _ = _log_ratios(one_each, self.lengths, counts[self.words :], *own, 5 * smoothing)
        return np.asarray((words + _LENGTH_WEIGHT * lengths) / np.sqrt(known + 2))


def _stands_apart(nearest: IdLists, sample: IdLists, is_word: NDArray[np.bool_]) -> bool:
    if len(nearest) < min(len(sample) / 2, SMALLEST_POOL):
        return True
    ours, theirs = _Features.of(nearest, sample, is_word)
    outside = np.zeros(len(nearest)), np.ones(len(nearest))
    inside = np.ones(len(sample)), np.zeros(len(sample))
    counts, smoothing = (
        ours.count(*outside) + theirs.count(*inside),
        max(len(nearest) / len(sample), 1.0),
    )
    alike, evidence = _compare_ranks(
        ours.score(counts, *outside, smoothing), theirs.score(counts, *inside, smoothing)
    )
    return bool(alike.mean() < _FEW_ALIKE and evidence > 5 * _LEAST_EVIDENCE)


def probability(odds: NDArray[np.floating]) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -50, 50, dtype=np.float64))))


def _topic_ratios(
    pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """For the pool and the sample: how much commoner each sentence's topics are in the sample."""
    bags = bags_of(pool, is_word, least=3), bags_of(sample, is_word)
    pool_ratios, sample_ratios = np.zeros(len(pool)), np.zeros(len(sample))
    for seed in range(_FITS):
        mixture = fit_mixture(bags[0], len(is_word), _TOPICS, rounds=_EM_ROUNDS, seed=seed)
        ours, theirs = (
            softmax(mixture.log_likelihoods(each) / np.float32(_TEMPERATURE)) for each in bags
        )
        in_pool = ours.mean(axis=0) + 1e-6
        in_sample = theirs.sum(axis=0) + in_pool  # with one line that is like the pool
        pool_ratios += (ours * (in_sample / (len(sample) + 1) / in_pool)).sum(axis=1)
        # A line of the sample is judged by the others alone, as a line of the pool is.
        sample_ratios += (theirs * (in_sample - theirs) / len(sample) / in_pool).sum(axis=1)
    return pool_ratios, sample_ratios


def _compare_ranks(pool: Floats, sample: Floats) -> tuple[Floats, float]:
    """From where the sample's scores rank among the pool's: each pool sentence's probability of
    being of its kind, and the log-likelihood ratio of that against a draw from the whole pool.

    If the kind is the top tenth of the pool, the sample's ranks all fall there. This fits a soft
    step to them.
    """
    ordered = np.sort(pool)

    def logit_rank(scores: Floats) -> Floats:
        below = (ordered.searchsorted(scores) + ordered.searchsorted(scores, "right") + 1) / 2
        return np.asarray(np.log(below / (len(pool) + 1 - below)))

    ours, theirs = logit_rank(pool), logit_rank(sample)
    spread = np.sort(ours)[:: -(1 + len(pool) // 4000)]
    edges = np.arange(-4, np.log(len(spread)), 0.1)[:, None]
    fits = []
    for slope in (1.5, 2, 3, 4, 6, 9):
        shares = probability(slope * (spread - edges)).mean(axis=1, keepdims=True)
        densities = probability(slope * (theirs - edges)) / shares
        evidence = np.log(_STRAYS + (1 - _STRAYS) * densities).sum(axis=1)
        fits.append((evidence.max(), slope, edges[evidence.argmax(), 0]))
    evidence, slope, edge = max(fits)
    return probability(slope * (ours - edge)), float(evidence)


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
