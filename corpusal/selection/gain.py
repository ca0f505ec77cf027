"""The gain of `coverage` over a pool whose n-grams need not fit in memory."""

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime import progress
from corpusal.runtime.overlap import overlapped
from corpusal.selection.basket import Basket
from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.greedy import (
    Floats,
    Ints,
    Longs,
    clear_debris,
    gain_terms,
    gains,
    lazy_greedy,
)
from corpusal.selection.stored_ngrams import Block, ngram_blocks
from corpusal.text.debris import DEBRIS, LETTER
from corpusal.text.idlists import IdLists

_FEWEST_READ = 100_000  # sentences, of the best, that the greedy starts with
_MOST_READ = 2_500_000  # which take about 0.8 GB
_WIDENING = 5
_PATIENCE = 5_000_000  # gains between two reports of progress, at which the work can be stopped


class Gain:
    """Σ demand(s) / (1 + labeled(s))² / size(x), over the distinct n-grams s of x but debris."""

    def __init__(self, context: Context, demand: Floats, labeled: Ints) -> None:
        self.labeled = labeled.copy()  # grows with each pick
        self._demand, self._terms = demand, gain_terms(demand, labeled)
        self._kinds = _unigram_kinds(context, len(demand))

    def of_each(self, candidates: Candidates, sizes: Floats) -> Floats:
        """A sentence of infinite size has no gain, and is not even read."""
        rows = np.flatnonzero(np.isfinite(sizes))
        sizes, found = np.append(sizes[rows], np.inf), np.zeros(len(candidates))

        def score(block: Block) -> int:
            positions, ngrams = block
            own = np.flatnonzero(positions >= 0)
            clear_debris(ngrams.offsets, ngrams.ids, own, self._kinds, self._terms)
            scores = gains(ngrams.offsets, ngrams.ids, sizes[positions], self._terms)
            found[rows[positions[own]]] = scores[own]
            return len(own)

        with (
            candidates.context.reading() as db,
            progress.task("Weighing n-grams", len(rows), "sentences") as task,
        ):
            for done in overlapped(score, ngram_blocks(db, candidates.ids[rows])):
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
        most, floor, bounds = _FEWEST_READ, np.inf, bounds.copy()
        with progress.task("Picking", unit="sentences") as task:
            while floor > -np.inf and (is_open := among & basket.wanted()).any():
                rows = np.flatnonzero(is_open)
                if most > _MOST_READ:  # fresh bounds, in place of more sentences
                    bounds = self.of_each(candidates, np.where(is_open, sizes, np.inf))
                    most //= _WIDENING
                floor = np.partition(bounds[rows], -most)[-most] if len(rows) > most else -np.inf
                most *= _WIDENING
                if not (bounds[rows] > floor).any():  # the best all tie
                    floor = -np.inf
                rows = rows[bounds[rows] > floor]
                bounds[rows] = self._pick_above(
                    floor,
                    basket,
                    candidates.subset(rows).ngrams,
                    rows,
                    sizes[rows],
                    bounds[rows],
                    task,
                )

    def _pick_above(
        self,
        floor: float,
        basket: Basket,
        read: IdLists,
        rows: Longs,
        sizes: Floats,
        bounds: Floats,
        task: progress.Task,
    ) -> Floats:
        """Returns the bounds, lowered."""
        clear_debris(read.offsets, read.ids, np.arange(len(rows)), self._kinds, self._terms)
        costs, groups, is_done = basket.costs[rows], basket.groups[rows], False
        while not is_done:
            picks, picked_gains, is_done = lazy_greedy(
                read.offsets, read.ids, sizes, self._demand, self.labeled, self._terms, bounds,
                costs, basket.remaining, groups, basket.closed.copy(), floor, _PATIENCE,
            )  # fmt: skip
            for position, gain in zip(rows[picks], picked_gains, strict=True):
                basket.offer(position, gain)
            task.advance(len(picks))
        return bounds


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
