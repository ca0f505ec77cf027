"""The gain of `coverage` over a pool whose n-grams need not fit in memory."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.runtime.overlap import in_parallel
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates
from corpusal.selection.greedy import Floats, Greedy, Ints, Longs, Terms, best_of
from corpusal.selection.ragged import by_parts, weigh
from corpusal.selection.stored_ngrams import Block, ngram_blocks
from corpusal.text.idlists import IdLists

Result = TypeVar("Result")

_FEWEST_READ = 20_000  # sentences, of the best, that the greedy has at a time
_MOST_READ = 2_500_000  # which take about 0.8 GB
_READ_A_PICK, _LEAST_READ_SHARE = 8, 0.02
_HEAVIEST = 2**16 - 1  # n-grams, so that a place among them takes two bytes
_MARGIN = 1 + 1e-9  # more than rounding can take from a gain


class Gain:
    """Σ demand(s) / (1 + labeled(s))² / size(x), over the distinct n-grams s of x."""

    def __init__(self, demand: Floats, labeled: Ints) -> None:
        self._terms = Terms(demand, labeled)
        self.labeled = self._terms.labeled  # grows with each pick

    def of_each(self, candidates: Candidates, sizes: Floats) -> Floats:
        """A sentence of infinite size has no gain, and is not even read."""
        found, sizes = np.zeros(len(candidates) + 1), np.append(sizes, np.inf)

        def score(rows: Longs, ngrams: IdLists) -> None:
            found[rows] = self._terms.gains(ngrams, sizes[rows])

        self._scan(score, candidates, np.isfinite(sizes))
        return found[:-1]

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
        bounds, budget, earlier = bounds.copy(), basket.remaining, len(basket.positions)
        likely_picks = budget / max(basket.costs.mean(), 1)
        most = max(_FEWEST_READ, _READ_A_PICK * likely_picks, _LEAST_READ_SHARE * among.sum())
        read, estimate = 0, None
        with candidates.context.reading(), progress.task("Picking", unit="sentences") as task:

            def report() -> None:
                task.advance(len(basket.positions) - earlier - task.done)

            while len(open_rows := np.flatnonzero(is_open := among & basket.wanted())):
                # At first: whether, at the pace so far, the pool would be read twice over.
                done = 1 if estimate else 1 - basket.remaining / budget
                if len(open_rows) > most and read > 2 * len(open_rows) * done:
                    estimate = None  # frees the last one's memory
                    read, estimate = 0, self._estimator(candidates, is_open, sizes)
                if estimate:
                    np.minimum(bounds, estimate(), out=bounds)
                rows, (lowest, last) = best_of(open_rows, bounds, int(min(most, _MOST_READ)))
                ngrams = candidates.subset(rows).ngrams
                list(by_parts(lambda _, some: self._terms.mark_repeats(some), ngrams))
                greedy = Greedy(
                    self._terms, basket, rows, ngrams, sizes[rows], bounds[rows], report
                )
                greedy.pick(np.arange(len(rows)), (lowest, int(rows.searchsorted(last))))
                bounds[rows], read = greedy.bounds, read + len(rows)
                del greedy, ngrams  # before more are read
                report()

    def _estimator(
        self, candidates: Candidates, among: NDArray[np.bool_], sizes: Floats
    ) -> Callable[[], Floats]:
        """A function that bounds every gain closely, and reads nothing.

        While L is small, each pick lowers the gain of nearly every sentence, but through the same
        few n-grams. So only each sentence's heaviest n-grams are followed, in a table that fits
        the processor's cache, and the sum of its others is left as it is now.
        """
        values, sizes = self._terms.values, np.append(sizes, np.inf)
        count = min(_HEAVIEST, len(values) - 1)
        heaviest = np.argpartition(values[:-1], -count)[-count:].copy()
        place_of = np.full(len(values), count, np.uint16)
        place_of[heaviest] = np.arange(count)
        first_terms = values[heaviest]

        def split(rows: Longs, ngrams: IdLists) -> tuple[Longs, IdLists, Floats]:
            places = place_of.take(ngrams.ids, mode="clip")
            kept = np.flatnonzero(places < count)
            heavy = IdLists(kept.searchsorted(ngrams.offsets), places[kept])  # type: ignore[arg-type]
            return rows, heavy, _MARGIN * weigh(ngrams, values) - weigh(heavy, first_terms)

        blocks = self._scan(split, candidates, among)

        def estimate() -> Floats:
            terms, bounds = values[heaviest], np.full(len(sizes), np.inf)

            def bound(block: tuple[Longs, IdLists, Floats]) -> None:
                rows, heavy, others = block
                bounds[rows] = (weigh(heavy, terms) + others) / sizes[rows]

            list(in_parallel(bound, blocks))
            return bounds[:-1]

        return estimate

    def _scan(
        self,
        work: Callable[[Longs, IdLists], Result],
        candidates: Candidates,
        among: NDArray[np.bool_],
    ) -> list[Result]:
        """`work` on blocks of these candidates' rows and n-grams. Other sentences have row -1."""
        rows, results = np.append(np.flatnonzero(among), -1), []

        def run(block: Block) -> tuple[int, Result]:
            positions, ngrams = block[0], IdLists(block[1].offsets, block[1].ids.copy())
            self._terms.mark_repeats(ngrams)
            return int(np.count_nonzero(positions >= 0)), work(rows[positions], ngrams)

        with (
            candidates.context.reading() as db,
            progress.task("Weighing n-grams", len(rows) - 1, "sentences") as task,
        ):
            for done, result in in_parallel(run, ngram_blocks(db, candidates.ids[rows[:-1]])):
                task.advance(done)
                results.append(result)
        return results
