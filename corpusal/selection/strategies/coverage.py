"""The default strategy: the most new, frequent n-grams for each billed word."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates
from corpusal.selection.strategy import Scores, Strategy
from corpusal.validation import Fraction


@dataclass(frozen=True)
class Coverage(Strategy):
    """gain(x) = Σ (#(s|U) − 1) / (1 + #(s|L))² / words(x), over the distinct n-grams s of x."""

    name = "coverage"
    summary = "Greedy: the most new, frequent n-grams per word, with no phrase bought twice."
    follows_sample = True

    like_weight: Fraction = 0.9  # the sample's share of the demand, where one is given

    def score(self, candidates: Candidates) -> Scores:
        from corpusal.selection.greedy import gains

        with candidates.context.reading():  # one connection for both
            ngrams, labeled = candidates.ngrams, candidates.counts.labeled
        demand = self._demand(candidates)
        return np.asarray(gains(ngrams.offsets, ngrams.ids, candidates.words, demand, labeled))

    def fill(self, basket: Basket, candidates: Candidates, scores: Scores) -> None:
        from corpusal.selection.greedy import lazy_greedy

        with progress.task("Picking"):
            positions, picked_gains = lazy_greedy(
                candidates.ngrams.offsets,
                candidates.ngrams.ids,
                candidates.words,
                self._demand(candidates),
                candidates.counts.labeled.copy(),
                scores,
                basket.costs,
                basket.remaining,
                basket.groups,
                basket.closed.copy(),
            )
        for position, gain in zip(positions, picked_gains, strict=True):
            basket.offer(position, gain)

    def _demand(self, candidates: Candidates) -> NDArray[np.float64]:
        """How often each n-gram will be met again: in the rest of the pool, or in the sample."""
        pool = candidates.counts.pool
        demand = np.maximum(pool - 1, 0).astype(np.float64)
        if candidates.context.sample:
            from corpusal.selection.sample import count_sample

            ids, counts, size = count_sample(candidates.context)
            demand *= 1 - self.like_weight
            demand[ids] += self.like_weight * counts * (pool.sum(dtype=np.int64) / size)
        return demand
