"""The default strategy: the most new, frequent n-grams of the wanted text for each billed word."""

from collections.abc import Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.signature import digest
from corpusal.selection.strategy import Scores, Strategy
from corpusal.text.debris import DEBRIS, LETTER
from corpusal.validation import Fraction

Floats = NDArray[np.float64]

_SMALL_SAMPLE_WEIGHT = 0.9
_NEAREST = 3  # once the aim runs out, times the budget that is left to choose from


@dataclass(frozen=True)
class Coverage(Strategy):
    """gain(x) = p(x) Σ demand(s) / (1 + #(s|L))² / words(x), over the distinct n-grams s of x.

    p(x) is the probability that x is wanted. demand(s) is the count of s in the pool, each sentence
    weighted by p, and in the aim's sample, less 1. With no aim that is #(s|U) − 1.
    """

    name = "coverage"
    summary = "Greedy: the most new, frequent n-grams of the aim per word, and no phrase twice."
    follows_aim = True

    like_weight: Fraction | None = None  # the sample's share of the demand; unset, its own size

    def basis(self, context: Context) -> Mapping[str, object]:
        rejected = context.focus.rejected
        return {"rejected": digest(rejected.tolist()) if len(rejected) else None}

    def score(self, candidates: Candidates) -> Scores:
        from corpusal.selection.greedy import gains

        with candidates.context.reading():  # one connection for both
            ngrams, labeled = candidates.ngrams, candidates.counts.labeled
        wanted = candidates.context.focus.wanted
        sizes, demand = _sizes(candidates, wanted), self._demand(candidates, wanted)
        _demands[candidates] = demand
        return np.asarray(gains(ngrams.offsets, ngrams.ids, sizes, demand, labeled))

    def fill(self, basket: Basket, candidates: Candidates, scores: Scores) -> None:
        aim, wanted = candidates.context.aim, candidates.context.focus.wanted
        if not basket.near_copies:
            _join_templates(basket, candidates)
        odds, labeled = wanted[candidates.ids], candidates.counts.labeled.copy()
        demand = _demands.pop(candidates, None)
        demand = self._demand(candidates, wanted) if demand is None else demand
        _pick(basket, candidates, odds > 0, _sizes(candidates, wanted), demand, labeled, scores)

        is_left = ~basket.closed[basket.groups]
        if (is_left & (odds > 0)).any() or not basket.wanted().any():
            return
        if aim is not None and aim.is_named:
            if basket.positions:
                progress.note(
                    "The batch stops short: the pool has no more text on the aim,"
                    f" {aim.description}. Add such text, widen the aim, or use --no-aim."
                )
            return
        what = "unlike the rejected lines" if aim is None else f"on the aim, {aim.description}"
        progress.note(f"The pool has no more text {what}. The batch goes on with the nearest.")
        ranked = np.flatnonzero(is_left)[np.argsort(-odds[is_left], kind="stable")]
        cost = np.cumsum(basket.costs[ranked], dtype=np.int64)
        edge = odds[
            ranked[min(int(cost.searchsorted(_NEAREST * basket.remaining)), len(ranked) - 1)]
        ]
        wider = wanted - edge
        _pick(
            basket, candidates, odds >= edge, _sizes(candidates, wider),
            self._demand(candidates, wider), labeled,
        )  # fmt: skip

    def _demand(self, candidates: Candidates, odds: NDArray[np.float32]) -> Floats:
        """How often each n-gram will be met again in the wanted text."""
        from corpusal.selection.greedy import add_weighted, clear_debris

        pool, focus = candidates.pool, candidates.context.focus
        templates = focus.templates[pool.ids] + 1
        lines = np.bincount(templates)
        lines[0] = 1
        weights = _probability(odds[pool.ids]) / lines[templates]
        # Start from the stored counts or from nothing, whichever leaves fewer sentences to add.
        from_counts = (weights == 1).mean() > 0.5
        demand = candidates.counts.pool.astype(np.float64)
        demand *= from_counts
        weights = (weights - from_counts) * pool.copies
        if pool is not candidates:
            pool, weights = pool.subset(weights != 0), weights[weights != 0]
        if len(pool):
            add_weighted(pool.ngrams.offsets, pool.ngrams.ids, weights, demand)

        share = self.like_weight
        if share is None and focus.is_too_small and focus.aim and focus.aim.is_named:
            share = _SMALL_SAMPLE_WEIGHT
        if focus.odds is not None and share is None:
            ids, counts, _ = focus.sample_counts()
            demand[ids] += counts
        total = demand.sum()
        np.maximum(demand - 1, 0, out=demand)
        if focus.odds is not None and share is not None:
            ids, counts, size = focus.sample_counts()
            demand *= 1 - share
            demand[ids] += share * counts * (total / size)
        own, kinds = candidates.ngrams, _unigram_kinds(candidates.context, len(demand))
        rows = np.flatnonzero(_probability(odds[candidates.ids]))  # no other is scored
        clear_debris(own.offsets, own.ids, rows, kinds, demand)
        return demand


# From `score` to `fill`, which would otherwise work it out again.
_demands: WeakKeyDictionary[Candidates, Floats] = WeakKeyDictionary()


def _probability(odds: NDArray[np.float32]) -> Floats:
    """In steps of 2^-10, so that sure sentences count as exactly 1 or 0, and all sums are exact."""
    from corpusal.selection.relevance import probability

    return np.asarray(np.rint(probability(odds) * 1024) / 1024)


def _sizes(candidates: Candidates, odds: NDArray[np.float32]) -> Floats:
    """words(x) / p(x). It is infinite where p is 0, and such a sentence is not even read."""
    with np.errstate(divide="ignore"):
        return candidates.words / _probability(odds[candidates.ids])


def _pick(
    basket: Basket,
    candidates: Candidates,
    among: NDArray[np.bool_],
    sizes: Floats,
    demand: Floats,
    labeled: NDArray[np.int32],
    scores: Scores | None = None,
) -> None:
    from corpusal.selection.greedy import gains, lazy_greedy

    offsets, ngrams = candidates.ngrams.offsets, candidates.ngrams.ids
    rows = np.flatnonzero(among & basket.wanted())
    if not len(rows):
        return
    if basket.shares is not None:  # the gain for the money, then
        sizes, scores = sizes * basket.shares, None
    with progress.task("Picking"):
        first = gains(offsets, ngrams, sizes, demand, labeled) if scores is None else scores
        positions, picked_gains = lazy_greedy(
            offsets, ngrams, sizes, demand, labeled, first,
            basket.costs, basket.remaining, basket.groups, basket.closed.copy(), rows,
        )  # fmt: skip
    for position, gain in zip(positions, picked_gains, strict=True):
        basket.offer(position, gain)


def _join_templates(basket: Basket, candidates: Candidates) -> None:
    """Make one group of each template's lines, closed if one of them is owned or was rejected."""
    focus = candidates.context.focus
    own = focus.templates[candidates.ids]
    if own.max() < 0:
        return
    taken = np.concatenate([candidates.owned_ids(), focus.rejected])
    closed = np.zeros(focus.templates.max() + 2, np.bool_)  # the last is for no template
    closed[focus.templates[taken[taken < len(focus.templates)]]] = True
    joins = (own >= 0) & ~basket.closed[basket.groups]
    basket.groups = np.where(joins, len(basket.closed) + own, basket.groups)
    basket.closed = np.concatenate([basket.closed, closed])


def _unigram_kinds(context: Context, ngrams: int) -> NDArray[np.int8]:
    """By n-gram id: 2 for a unigram that is debris, 1 for one with no letter, else 0."""
    query = """
        SELECT g.id, (1 + regexp_matches(t.text, $debris)::INTEGER)::TINYINT AS kind
        FROM private.ngram g JOIN private.token t ON t.id = g.first
        WHERE g.second < 0
            AND (regexp_matches(t.text, $debris) OR NOT regexp_matches(t.text, $letter))
    """
    with context.reading() as db:
        found = db.arrow(query, debris=DEBRIS, letter=LETTER)
    kinds = np.zeros(ngrams, np.int8)
    kinds[found["id"].to_numpy()] = found["kind"].to_numpy()
    return kinds
