"""Which sentences of a pool are of the same kind as a small sample. docs/aiming.md has the method.

No pool sentence is known to be of that kind or not. So there are two first guesses: topics, which
see a broad kind even from one document, and a separator, which sees a rare kind and the shape of a
line. From each guess, naive Bayes learns the words that a sample of a hundred lines never shows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.selection.bags import bags_of
from corpusal.selection.bayes import Features
from corpusal.selection.mixture import fit_mixture, fitted_rows, softmax
from corpusal.selection.separator import Separator
from corpusal.selection.shapes import SHAPES, with_shapes
from corpusal.text.idlists import IdLists

Floats = NDArray[np.float64]
Rows = NDArray[np.int64]

_TOPICS, _FITS, _EM_ROUNDS = 16, 4, 12
_TEMPERATURE = 2  # a mixture is too sure of its topics, as words are not independent
_ROUNDS, _SEPARATOR_ROUNDS = 3, 2  # of the classifier; with more it drifts away from the sample
_SAMPLE_WEIGHT = 5.0  # in pool sentences
_SLOPE = 1.4  # from the classifier's score to log-odds, as measured on pools of known domains
_MARGIN_WEIGHT = 2.0  # with less, the classifier drifts from a rare kind to its neighbours
_LEAST_EVIDENCE = 6.0  # in nats: draws from the pool itself stayed below it
_STRAYS = 0.02  # the share of a sample that may be of any kind
_EVIDENCE_A_LINE = 0.5  # nats; single documents of a pool's own kind stayed below it
_MERE_LEAN = 0.25  # nats a line; another year's news showed 0.1, and news among debates 0.6
_FEW_ALIKE = 0.1  # as a share of sentences
_HEIGHTS, _MIDDLE = np.arange(1, 9) / 10, slice(2, 7)  # quantiles of the sample's scores
# The kind's size at the top heights, as a share of its size at the lowest. With the kind absent it
# reached 0.34, and with a sample of one document it was mostly no more than a trace.
_TRACE, _LEVEL_IF_AGREED, _LEVEL, _FULLY_LEVEL = 0.05, 0.2, 0.33, 0.65
_SLIGHT_LEAN, _LEAN_IF_COMMON = 0.6, 1.0  # nats a line; with the kind absent, 1.2 or more
_FEWEST_TOKENS, _FEWEST_LINES = 200, 200  # of a kind; the lines, of one that is not level
_AGREEING = 0.45  # of the lines that either guess finds, those that both do
_AGREEMENT, _PURITY = (0.45, 0.65), (0.86, 0.97)  # the purest batch to count on, by agreement
_BARELY_LEVEL_PURITY = 0.25
_SAME = 0.98  # of the lines that the topics find, those that the separator ranks first too
_LEEWAY = 1.4
_BEYOND_DOUBT = 4.0  # log-odds
_HEEDED = 0.35  # of the lines that the separator finds, those that the topics must find too
_DOUBT = 0.5  # in log-odds: a batch favours odd lines, so it is less pure than its odds
_STEM = r"^(\pL{4})"  # "infected" in the sample speaks for "infection" in the pool
_AT_A_TIME = 200_000  # sentences
SMALLEST_POOL = 100  # sentences


@dataclass(frozen=True)
class Relevance:
    odds: Floats | None  # for each pool sentence; None if no kind in the pool is the sample's alone
    chances: Floats | None = None  # cautious ones; None if the kind may be absent from the pool


def relevance(
    pool: IdLists,
    sample: IdLists,
    spelling: pl.Series,
    pool_shapes: Callable[[Rows], IdLists],
    sample_shapes: IdLists,
) -> Relevance:
    """Both hold places in `spelling`, whose first does not count. `pool_shapes` takes rows."""
    is_word = np.arange(len(spelling)) > 0
    starts = spelling.str.extract(_STEM).rank("dense").fill_null(0).to_numpy()
    stems = np.concatenate([np.zeros(SHAPES), starts]).astype(np.int32)
    ours, theirs = Features.of(pool, sample, is_word)
    tokens = pool.lengths() + 1, sample.lengths() + 1
    wanted = with_shapes(theirs.bags, sample_shapes)

    def described(rows: Rows) -> IdLists:
        return with_shapes(ours.bags.take(rows), pool_shapes(rows))

    broad, evidence = _from_topics(pool, sample, is_word, ours, theirs)
    fitted = fitted_rows(len(pool))
    separator = Separator.fit(described(fitted), wanted, stems, fitted)
    parts = np.array_split(np.arange(len(pool)), 1 + len(pool) // _AT_A_TIME)
    margins = np.concatenate([separator.score(described(rows), rows) for rows in parts])
    own_margins = separator.score(wanted)
    guess, lean = _compare_ranks(margins[fitted], own_margins)
    if lean < max(_MERE_LEAN * len(sample), _LEAST_EVIDENCE):  # the kind is most of the pool
        odds = _widened(broad, evidence / len(sample))
        share = min(_sizes(margins, own_margins, *tokens)[1:4].mean() / tokens[0].sum(), 1)
        sure = np.full(len(pool), share) if odds is None else probability(odds - _DOUBT)
        return Relevance(odds, _PURITY[1] * sure)

    # A margin is of a line's average word, and a longer line is more evidence.
    middle, usual = margins.mean(), np.median(tokens[1])
    ours_far, theirs_far = (
        (each - middle) / (margins.std() + 1e-9) * np.minimum(lengths / usual, 3) ** 0.25
        for each, lengths in zip((margins, own_margins), tokens, strict=True)
    )
    narrow, sizes = _from_margins(ours, theirs, guess, (ours_far, theirs_far), tokens)
    lines = len(sample)
    return _weigh(broad, evidence / lines, _Narrow(narrow, sizes, lean / lines), tokens[0])


@dataclass(frozen=True)
class _Narrow:
    """The kind as the separator's guess finds it."""

    odds: Floats
    sizes: Floats  # see `_sizes`
    lean: float  # nats a line, by which the sample differs from a draw of the pool


def _weigh(broad: Floats | None, evidence: float, narrow: _Narrow, tokens: Rows) -> Relevance:
    """Both opinions as one. `broad` is that of the topics, with its `evidence` a line."""
    is_narrow = narrow.odds > 0
    is_broad = np.zeros_like(is_narrow) if broad is None else broad > 0
    both = (is_broad & is_narrow).sum()
    agreement = both / max((is_broad | is_narrow).sum(), 1)
    # A kind that is there spreads over the scores as the sample does; mere neighbours thin out.
    level = narrow.sizes[-4:].mean() / (narrow.sizes[:2].mean() + 1)
    is_agreed = agreement > _AGREEING and level > _LEVEL_IF_AGREED
    is_sure = is_agreed or level > _LEVEL or narrow.lean < _SLIGHT_LEAN
    # The lines of a document lean one way together, so they must do that clearly to be believed.
    if evidence < _EVIDENCE_A_LINE and (not is_sure or is_broad.mean() < _FEW_ALIKE):
        broad = None
    if not is_sure and is_narrow.sum() < _FEWEST_LINES / (2 if level > _TRACE else 1):
        return Relevance(None if broad is None else broad - 2 * _DOUBT)

    odds = narrow.odds
    if not is_sure:  # the separator's own ranking soon runs out, so the topics help to go on
        if broad is not None:
            odds = odds + np.minimum(broad - _BEYOND_DOUBT, 0)
            odds -= np.quantile(odds, 1 - is_narrow.mean())
        return Relevance(odds)
    is_heeded = min(is_broad.sum() / 0.5, both / _HEEDED) >= is_narrow.sum()
    is_too_rare = is_narrow.sum() < min(_FEWEST_LINES, len(is_narrow) / 100)  # to make a topic
    if broad is not None and is_heeded and not is_too_rare:
        odds = np.minimum(broad, narrow.odds)
        if is_agreed:  # a small sample gives the size roughly, so the topics may have more
            lines = min(is_broad.sum(), int(_LEEWAY * is_narrow.sum()))
            edge = np.partition(narrow.odds, -lines)[-lines]
            odds = np.minimum(broad, narrow.odds - min(edge, 0))
            if (narrow.odds[is_broad] >= edge).mean() > _SAME:
                odds = broad
    # Neighbours that the separator takes for the kind swell its size too, so it cannot vouch alone.
    purity = np.interp(agreement, _AGREEMENT, _PURITY)
    if is_agreed or narrow.lean < _LEAN_IF_COMMON:
        return Relevance(odds, purity * probability(odds - _DOUBT))
    purity *= np.interp(level, (_LEVEL, _FULLY_LEVEL), (_BARELY_LEVEL_PURITY, 1))
    return Relevance(odds, purity * _chances(narrow.odds, tokens, narrow.sizes[_MIDDLE].min()))


def log_odds(pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_]) -> Floats | None:
    """The log-odds that each pool sentence is of the sample's kind, by topics alone. None if the
    sample may be a random draw from the pool."""
    if len(pool) < SMALLEST_POOL:
        return None
    return _from_topics(pool, sample, is_word, *Features.of(pool, sample, is_word))[0]


def _from_topics(
    pool: IdLists, sample: IdLists, is_word: NDArray[np.bool_], ours: Features, theirs: Features
) -> tuple[Floats | None, float]:
    """The log-odds, and the evidence in nats that the sample is no random draw from the pool."""
    fitted = fitted_rows(len(pool))
    guess, evidence = _compare_ranks(*_topic_ratios(pool.take(fitted), sample, is_word))
    if evidence < _LEAST_EVIDENCE:
        return None, evidence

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


def _widened(odds: Floats | None, evidence: float) -> Floats | None:
    """A kind that is a share s of the pool shows -log s nats of `evidence` a line."""
    if odds is None or (odds > 0).mean() < _FEW_ALIKE:
        return None
    share, found = np.exp(-evidence), probability(odds).mean()
    return np.asarray(odds + max(np.log(share / (1 - share)) - np.log(found / (1 - found)), 0))


def _from_margins(
    ours: Features,
    theirs: Features,
    guess: Floats,
    margins: tuple[Floats, Floats],
    tokens: tuple[Rows, Rows],
) -> tuple[Floats, Floats]:
    """The log-odds, and the kind's `_sizes`. Pairs are of the pool and the sample."""
    weights = np.full(len(margins[1]), _SAMPLE_WEIGHT), np.zeros(len(margins[1]))
    inside, outside = np.zeros((2, len(margins[0])))
    fitted = fitted_rows(len(inside))
    inside[fitted], outside[fitted] = guess, 1 - guess
    for _ in range(_SEPARATOR_ROUNDS):
        counts = ours.count(inside, outside) + theirs.count(*weights)
        scores = _SLOPE * ours.score(counts, inside, outside) + _MARGIN_WEIGHT * margins[0]
        own = _SLOPE * theirs.score(counts, *weights) + _MARGIN_WEIGHT * margins[1]
        sizes = _sizes(scores, own, *tokens)
        share = min(max(sizes[_MIDDLE].mean(), _FEWEST_TOKENS) / tokens[0].sum(), 0.99)
        odds = scores - np.quantile(scores, 1 - share, weights=tokens[0], method="inverted_cdf")
        inside, outside = probability(odds), probability(-odds)
    return odds, sizes


def _sizes(pool: Floats, sample: Floats, pool_tokens: Rows, sample_tokens: Rows) -> Floats:
    """The kind's tokens in the pool, judged at each height: if half of the sample scores above it,
    so does half of the kind, and little else."""
    heights = np.quantile(sample, _HEIGHTS, weights=sample_tokens, method="inverted_cdf")
    return np.asarray([pool_tokens[pool > height].sum() for height in heights] / (1 - _HEIGHTS))


def _chances(odds: Floats, tokens: Rows, size: float) -> Floats:
    """Lowered until they come to no more than `size` tokens."""
    likely = np.flatnonzero(odds > -4)
    doubts = np.arange(_DOUBT, 8, 0.25)
    fits = (d for d in doubts if probability(odds[likely] - d) @ tokens[likely] <= size)
    return probability(odds - next(fits, doubts[-1]))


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
