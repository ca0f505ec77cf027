"""The gain of `coverage` over a pool whose n-grams need not fit in memory."""

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.runtime.overlap import in_parallel
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates
from corpusal.selection.greedy import Floats, Greedy, Ints, Terms, best_of
from corpusal.selection.ragged import by_parts
from corpusal.selection.stored_ngrams import Block, ngram_blocks
from corpusal.text.idlists import IdLists

_FEWEST_READ = 100_000  # sentences, of the best, that the greedy starts with
_MOST_READ = 2_500_000  # which take about 0.8 GB
_WIDENING = 5


class Gain:
    """Σ demand(s) / (1 + labeled(s))² / size(x), over the distinct n-grams s of x."""

    def __init__(self, demand: Floats, labeled: Ints) -> None:
        self._terms = Terms(demand, labeled)
        self.labeled = self._terms.labeled  # grows with each pick

    def of_each(self, candidates: Candidates, sizes: Floats) -> Floats:
        """A sentence of infinite size has no gain, and is not even read."""
        rows = np.flatnonzero(np.isfinite(sizes))
        sizes, found = np.append(sizes[rows], np.inf), np.zeros(len(candidates))

        def score(block: Block) -> int:
            positions, ngrams = block[0], IdLists(block[1].offsets, block[1].ids.copy())
            own = np.flatnonzero(positions >= 0)
            self._terms.mark_repeats(ngrams)
            found[rows[positions[own]]] = self._terms.gains(ngrams, sizes[positions])[own]
            return len(own)

        with (
            candidates.context.reading() as db,
            progress.task("Weighing n-grams", len(rows), "sentences") as task,
        ):
            for done in in_parallel(score, ngram_blocks(db, candidates.ids[rows])):
                task.advance(done)
        return found

    def pick(
        self,
        basket: Basket,
        candidates: Candidates,
        among: NDArray[np.bool_],
        sizes: Floats,
        bounds: Floats | None = None,
    ) -> None:
        """Fill the basket as a greedy over all would, reading only the best while they stay so.

        `bounds` are what `of_each` gave for these sizes. Gains only fall, so a pick whose gain is
        above the bound of every unread sentence is the best of all.
        """
        if basket.shares is not None:  # the gain for the money, then
            sizes, bounds = sizes * basket.shares, None
        if bounds is None:
            bounds = self.of_each(candidates, np.where(among, sizes, np.inf))
        most, bounds, earlier = _FEWEST_READ, bounds.copy(), len(basket.positions)
        with progress.task("Picking", unit="sentences") as task:

            def report() -> None:
                task.advance(len(basket.positions) - earlier - task.done)

            while (is_open := among & basket.wanted()).any():
                rows, (lowest, last) = best_of(np.flatnonzero(is_open), bounds, most)
                most = min(most * _WIDENING, _MOST_READ)
                ngrams = candidates.subset(rows).ngrams
                list(by_parts(lambda _, some: self._terms.mark_repeats(some), ngrams))
                greedy = Greedy(
                    self._terms, basket, rows, ngrams, sizes[rows], bounds[rows], report
                )
                greedy.pick(np.arange(len(rows)), (lowest, int(rows.searchsorted(last))))
                bounds[rows] = greedy.bounds
                del greedy, ngrams  # before more are read
                report()
