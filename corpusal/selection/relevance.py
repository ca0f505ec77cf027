"""Which sentences of a pool are of the same kind as a small sample. docs/aiming.md has the method.

No pool sentence is known to be of that kind or not. So topics make a first guess, and a naive Bayes
classifier learns from the guess the words that a sample of a hundred lines never shows.
"""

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
_FEW_ALIKE = 0.1
_SMALLEST_POOL = 100  # sentences


def log_odds(pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]) -> Floats | None:
    """For each pool sentence, the log-odds that it is of the sample's kind.

    None if the sample cannot be told from a random draw of the pool. Both hold token ids, and
    `is_word` says which tokens count.
    """
    if len(pool) < _SMALLEST_POOL or not len(sample):
        return None
    fitted, size = fitted_rows(len(pool)), len(pool)
    ratios = _topic_ratios(pool.take(fitted), sample, is_word)
    guess, evidence = _compare_ranks(ratios[: len(fitted)], ratios[len(fitted) :])
    if evidence < _LEAST_EVIDENCE:
        return None

    lengths = np.concatenate([pool.lengths(), sample.lengths()])
    length_classes = (2 * np.log2(lengths + 0.5) + 2).astype(np.int32)
    bags = bags_of(pool.followed_by(sample), is_word, least=2)
    inside, outside = np.zeros(len(bags)), np.zeros(len(bags))
    inside[fitted], outside[fitted], inside[size:] = guess, 1 - guess, _SAMPLE_WEIGHT
    for _ in range(_ROUNDS):
        scores = _naive_bayes(bags.offsets, bags.ids, len(is_word), inside, outside, 1.0)
        scores += _LENGTH_WEIGHT * _naive_bayes(
            np.arange(len(bags) + 1), length_classes, length_classes.max() + 1, inside, outside, 5.0
        )
        scores /= np.sqrt(bags.lengths() + 2)
        share = min(_compare_ranks(scores[fitted], scores[size:])[0].mean(), 0.99)
        odds: Floats = _SLOPE * scores[:size] + np.log(share / (1 - share))
        inside[:size] = probability(odds)
        outside[:size] = 1 - inside[:size]
    return odds


def stands_apart(found: IdLists, sample: IdLists, is_word: NDArray[np.bool_]) -> bool:
    """Whether the sample is easily told even from `found`, the pool's nearest sentences."""
    if not len(found):
        return True
    found = found.take(fitted_rows(len(found)))
    bags = bags_of(found.followed_by(sample), is_word, least=2)
    inside = (np.arange(len(bags)) >= len(found)).astype(np.float64)
    smoothing = max(len(found) / len(sample), 1.0)
    scores = _naive_bayes(bags.offsets, bags.ids, len(is_word), inside, 1 - inside, smoothing)
    scores /= np.sqrt(bags.lengths() + 2)
    alike, evidence = _compare_ranks(scores[: len(found)], scores[len(found) :])
    return bool(alike.mean() < _FEW_ALIKE and evidence > 5 * _LEAST_EVIDENCE)


def probability(odds: NDArray[np.floating]) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(odds, -50, 50, dtype=np.float64))))


def _topic_ratios(pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]) -> Floats:
    """For the pool and then the sample: how much commoner a sentence's topics are in the sample."""
    bags = bags_of(pool.followed_by(sample), is_word, least=3)
    ratios = np.zeros(len(bags))
    for seed in range(_FITS):
        mixture = fit_mixture(bags, len(is_word), _TOPICS, rounds=_EM_ROUNDS, seed=seed)
        shares = softmax(mixture.log_likelihoods(bags) / np.float32(_TEMPERATURE))
        ours, theirs = shares[: len(pool)], shares[len(pool) :]
        in_pool = ours.mean(axis=0) + 1e-6
        in_sample = theirs.sum(axis=0) + in_pool  # with one line that is like the pool
        ratios[: len(pool)] += (ours * (in_sample / (len(sample) + 1) / in_pool)).sum(axis=1)
        # A line of the sample is judged by the others alone, as a line of the pool is.
        ratios[len(pool) :] += (theirs * (in_sample - theirs) / len(sample) / in_pool).sum(axis=1)
    return ratios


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
def _naive_bayes(
    offsets: NDArray[np.int64],
    ids: NDArray[np.int32],
    words: int,
    inside: Floats,
    outside: Floats,
    smoothing: float,
) -> Floats:
    """Each bag's log-likelihood ratio of the two classes, with its own counts left out of both."""
    counts = np.zeros((words, 2))
    for x in range(len(inside)):
        for word in ids[offsets[x] : offsets[x + 1]]:
            counts[word, 0] += inside[x]
            counts[word, 1] += outside[x]
    total_in, total_out = counts[:, 0].sum() + 1, counts[:, 1].sum() + 1
    share = total_in / (total_in + total_out)
    scores = np.zeros(len(inside))
    for x in range(len(inside)):
        ratio = 1.0
        for word in ids[offsets[x] : offsets[x + 1]]:
            count_in = max(counts[word, 0] - inside[x], 0) + smoothing * share
            count_out = max(counts[word, 1] - outside[x], 0) + smoothing * (1 - share)
            ratio *= count_in * total_out / (count_out * total_in)
            if not 1e-200 < ratio < 1e200:  # one logarithm a sentence, but for very long ones
                scores[x] += np.log(ratio)
                ratio = 1.0
        scores[x] += np.log(ratio)
    return scores
