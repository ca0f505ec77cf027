"""The default strategy: the most new, frequent n-grams of the wanted text for each billed word."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.signature import digest
from corpusal.selection.strategy import Scores, Strategy
from corpusal.text.display import counted
from corpusal.validation import Fraction

if TYPE_CHECKING:
    from corpusal.selection.file_shares import FileShare
    from corpusal.selection.gain import Gain

Floats = NDArray[np.float64]

_SMALL_SAMPLE_WEIGHT = 0.9
_NEAREST = 1.3  # once the aim runs out, times the budget that is left to choose from


@dataclass(frozen=True)
class Coverage(Strategy):
    """gain(x) = p(x) Σ demand(s) / (1 + #(s|L))² / words(x), over the distinct n-grams s of x.

    p(x) is the probability that x is wanted. demand(s) is the count of s in the pool, each sentence
    weighted by p, and in the aim's sample, less 1. With no aim that is #(s|U) − 1.
    """

    name = "coverage"
    summary = "Greedy: the most new, frequent n-grams of the aim per word; repeats count less."
    follows_aim = True

    like_weight: Fraction | None = None  # the sample's share of the demand; unset, its own size

    def basis(self, context: Context) -> Mapping[str, object]:
        rejected = context.focus.rejected
        return {"rejected": digest(rejected.tolist()) if len(rejected) else None}

    def score(self, candidates: Candidates) -> Scores:
        focus = candidates.context.focus
        wanted, _ = focus.wanted, focus.templates  # slow, so before the connection holds others up
        with candidates.context.reading():  # one connection, which reads each block once
            gain = _gains[candidates] = self._gain(candidates, wanted, candidates.counts.labeled)
            return gain.of_each(candidates, _sizes(candidates, wanted))

    def fill(self, basket: Basket, candidates: Candidates, scores: Scores) -> None:
        aim, wanted = candidates.context.aim, candidates.context.focus.wanted
        if not basket.near_copies:
            _join_templates(basket, candidates)
        odds = wanted[candidates.ids]
        gain = _gains.pop(candidates, None) or self._gain(
            candidates, wanted, candidates.counts.labeled
        )
        if aim is not None and len(aim.shares) > 1:
            self._fill_by_file(basket, candidates, aim.shares, gain.labeled)
        else:
            gain.pick(basket, candidates, odds > 0, _sizes(candidates, wanted), scores)

        is_left = ~basket.closed[basket.groups]
        if not (is_left.any() or basket.full or basket.near_copies):
            _note_templates(basket, candidates)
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
        gain = self._gain(candidates, wider, gain.labeled)
        gain.pick(basket, candidates, odds >= edge, _sizes(candidates, wider))

    def _fill_by_file(
        self,
        basket: Basket,
        candidates: Candidates,
        shares: Sequence[FileShare],
        labeled: NDArray[np.int32],
    ) -> None:
        """Each share is spent on its own files' demand. What it cannot spend goes to the rest."""
        focus = candidates.context.focus
        places = np.where(focus.wanted > 0, focus.file_shares, -1)
        own, open_shares = places[candidates.ids], dict(enumerate(shares))
        while open_shares and not basket.full:
            budget, total = basket.remaining, sum(each.share for each in open_shares.values())
            is_spent = True
            for place, each in list(open_shares.items()):
                odds = np.where(places == place, focus.wanted, -np.inf)
                gain = self._gain(candidates, odds, labeled)
                # What the earlier ones left over is too little to be worth another round.
                is_last = is_spent and place == max(open_shares)
                amount = basket.remaining if is_last else int(budget * each.share / total)
                with basket.limited_to(amount):
                    gain.pick(basket, candidates, own == place, _sizes(candidates, odds))
                labeled = gain.labeled
                if not ((own == place) & ~basket.closed[basket.groups]).any():
                    del open_shares[place]
                    is_spent = False
            if is_spent:
                break
        for place, each in enumerate(shares):
            if open_shares and place not in open_shares:
                progress.note(f"There is no more to buy in {each.name}, so the others get more.")
        _interleave(basket, own, shares)

    def _gain(
        self, candidates: Candidates, odds: NDArray[np.float32], labeled: NDArray[np.int32]
    ) -> Gain:
        from corpusal.selection.gain import Gain

        demand, debris = self._demand(candidates, odds), candidates.context.focus.corpus.debris
        demand[debris[debris < len(demand)]] = 0
        return Gain(demand, labeled)

    def _demand(self, candidates: Candidates, odds: NDArray[np.float32]) -> Floats:
        """How often each n-gram will be met again in the wanted text."""
        from corpusal.selection.stored_ngrams import ngram_blocks

        pool, focus = candidates.pool, candidates.context.focus
        templates = focus.templates[pool.ids] + 1
        lines = np.bincount(templates)
        lines[0] = 1
        weights = _probability(odds[pool.ids]) / lines[templates]
        # Start from the stored counts or from nothing, whichever leaves fewer sentences to add.
        from_counts = (weights == 1).mean() > 0.5
        counts = candidates.counts.pool
        demand = counts.astype(np.float64) if from_counts else np.zeros(len(counts))
        weights = (weights - from_counts) * pool.copies
        ids, weights = pool.ids[weights != 0], np.append(weights[weights != 0], 0)
        with pool.context.reading() as db:
            for positions, ngrams in ngram_blocks(db, ids):
                np.add.at(demand, ngrams.ids, weights[positions].repeat(ngrams.lengths()))

        has_sample = focus.odds is not None and focus.aim is not None and bool(focus.aim.sample)
        share = self.like_weight
        if share is None and focus.is_too_small and focus.aim and focus.aim.is_named:
            share = _SMALL_SAMPLE_WEIGHT
        if has_sample and share is None:
            ids, in_sample, _ = focus.sample_counts()
            demand[ids] += in_sample
        total = demand.sum()
        np.maximum(demand, 1, out=demand)
        demand -= 1
        if has_sample and share is not None:
            ids, in_sample, size = focus.sample_counts()
            demand *= 1 - share
            demand[ids] += share * in_sample * (total / size)
        return demand


# From `score` to `fill`, which would otherwise work it out again.
_gains: WeakKeyDictionary[Candidates, Gain] = WeakKeyDictionary()


def _probability(odds: NDArray[np.float32]) -> Floats:
    """In steps of 2^-10, so that sure sentences count as exactly 1 or 0, and all sums are exact."""
    from corpusal.selection.relevance import probability

    return np.asarray(np.rint(probability(odds) * 1024) / 1024)


def _sizes(candidates: Candidates, odds: NDArray[np.float32]) -> Floats:
    """words(x) / p(x). It is infinite where p is 0, and such a sentence is not even read."""
    with np.errstate(divide="ignore"):
        return candidates.words / _probability(odds[candidates.ids])


def _interleave(basket: Basket, places: NDArray[np.int16], shares: Sequence[FileShare]) -> None:
    """Order the picks so that the batch keeps its shares wherever it is cut, as `plan` cuts it."""
    own, costs = places[basket.positions], basket.costs[basket.positions]
    reached = np.zeros(len(own))
    for place, each in enumerate(shares):
        reached[own == place] = costs[own == place].cumsum() / each.share
    order = np.argsort(reached, kind="stable")
    basket.positions = [basket.positions[at] for at in order]
    basket.scores = [basket.scores[at] for at in order]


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


def _note_templates(basket: Basket, candidates: Candidates) -> None:
    is_passed = candidates.context.focus.templates[candidates.ids] >= 0
    is_passed[basket.positions] = False
    if basket.positions and is_passed.any():
        progress.note(
            "The batch stops short: one line of a template is enough, which leaves out"
            f" {counted(int(is_passed.sum()), 'line')}. To buy those too, add --near-copies."
        )
