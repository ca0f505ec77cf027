"""Exact lazy greedy (Minoux 1978) over n-gram gains, many sentences at a time.

Gains only fall as L grows, so a stale gain is an upper bound. A sentence whose fresh gain is above
every other's bound is the best of all. Of equal gains, the earlier sentence wins.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.runtime.overlap import in_parallel
from corpusal.selection.basket import Basket
from corpusal.selection.ragged import parts, weigh
from corpusal.text.idlists import IdLists

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]
Floor = tuple[float, int]  # the gain and the row of the last sentence that may be picked

NO_FLOOR: Floor = (-np.inf, 0)
# A gain keeps 40 of its 53 bits, so that sums which are equal but for the order of their terms tie.
_ROUNDING = 1 << 13
_FEW = 48  # sentences, whose gains are all worked out again after each pick
_NARROWING = 8


class Terms:
    """demand(s) / (1 + labeled(s))², by n-gram id."""

    def __init__(self, demand: Floats, labeled: Ints) -> None:
        self.labeled = labeled.copy()  # grows with each pick
        self._demand = demand
        self.values = np.zeros(len(demand) + 1)  # the last is for every repeat
        terms = np.add(labeled, 1, out=self.values[:-1])
        terms *= terms
        np.divide(demand, terms, out=terms)

    def mark_repeats(self, ngrams: IdLists) -> None:
        """Sort each list in place, and move its repeats past the last id, where no term counts."""
        ids, lengths = ngrams.ids, ngrams.lengths()
        starts, done = ngrams.offsets[lengths.argsort()], 0
        for length, count in zip(*np.unique(lengths, return_counts=True), strict=True):
            # Lists of one length are sorted as a matrix, five times as fast as all in one.
            windows = np.ndarray((len(ids) - length + 1, length), ids.dtype, ids, 0, (4, 4))
            own, done = starts[done : done + count], done + count
            matrix = windows[own]
            matrix.sort()
            windows[own] = matrix
        is_repeat = np.zeros(len(ids) + 1, np.bool_)
        np.equal(ids[1:], ids[:-1], out=is_repeat[1:-1])
        is_repeat[ngrams.offsets] = False
        ids[np.flatnonzero(is_repeat)] += len(self._demand)

    def gains(self, ngrams: IdLists, sizes: Floats) -> Floats:
        """Each list's sum of terms, over its size. Its repeats must be marked."""
        gains = weigh(ngrams, self.values) / sizes
        bits = gains.view(np.int64)
        bits += _ROUNDING // 2
        bits &= -_ROUNDING
        return gains

    def label(self, ngrams: Ints) -> None:
        """Count one sentence's n-grams in L."""
        ids = ngrams % np.int64(len(self._demand))
        np.add.at(self.labeled, ids, np.int32(1))
        self.values[ids] = self._demand[ids] / np.square(self.labeled[ids] + 1.0)


def best_of(rows: Longs, bounds: Floats, count: int) -> tuple[Longs, Floor]:
    """So many of these ascending rows, those of the highest `bounds[rows]`, and their floor."""
    if len(rows) <= count:
        return rows, NO_FLOOR
    own = bounds[rows]
    lowest = np.partition(own, -count)[-count]
    is_best = own > lowest
    ties = np.flatnonzero(own == lowest)[: count - np.count_nonzero(is_best)]
    is_best[ties] = True
    return rows[is_best], (lowest, rows[ties[-1]])


class Greedy:
    """Picks among sentences that are in memory. Row x is the basket's candidate `positions[x]`."""

    def __init__(
        self,
        terms: Terms,
        basket: Basket,
        positions: Longs,
        ngrams: IdLists,  # with repeats marked
        sizes: Floats,
        bounds: Floats,
        report: Callable[[], None] = lambda: None,  # called often, and may stop the work
    ) -> None:
        self.bounds = bounds  # lowered as gains are worked out
        self._terms, self._basket, self._positions = terms, basket, positions
        self._sizes, self._lengths, self._report = sizes, ngrams.lengths(), report
        self._fresh_at = np.full(len(sizes), -1)  # the number of picks, when each bound was exact
        # As bytes, since Arrow copies a string at once but a list item by item.
        buffers = [None, pa.py_buffer(4 * ngrams.offsets), pa.py_buffer(ngrams.ids)]
        self._ngrams = pa.Array.from_buffers(pa.large_binary(), len(ngrams), buffers)

    def pick(self, rows: Longs, floor: Floor = NO_FLOOR) -> None:
        """Pick among these ascending rows, until none of them is at the floor or above.

        The best few of many are a smaller task of the same kind, with a higher floor.
        """
        basket = self._basket
        while not basket.full:
            own = self.bounds[rows]
            rows = rows[(own > floor[0]) | ((own == floor[0]) & (rows <= floor[1]))]
            rows = rows[basket.wanted(self._positions[rows])]
            if len(rows) <= _FEW:
                self._pick_among_few(rows, floor)
                return
            best, higher = best_of(rows, self.bounds, max(len(rows) // _NARROWING, _FEW))
            if len(best) > _FEW:
                self._refresh(best[self._fresh_at[best] < len(basket.positions)])
            self.pick(best, higher)

    def _refresh(self, rows: Longs) -> None:
        def refresh(part: slice) -> None:
            some = rows[part]
            self.bounds[some] = self._terms.gains(self._ngrams_of(some), self._sizes[some])

        list(in_parallel(refresh, parts(self._lengths[rows])))
        self._fresh_at[rows] = len(self._basket.positions)
        self._report()

    def _pick_among_few(self, rows: Longs, floor: Floor) -> None:
        if not len(rows):
            return
        ngrams, sizes = self._ngrams_of(rows), self._sizes[rows]
        gains, is_open = self._terms.gains(ngrams, sizes), np.ones(len(rows), np.bool_)
        while True:
            at = np.where(is_open, gains, -1).argmax()
            if not is_open[at] or (gains[at], -rows[at]) < (floor[0], -floor[1]):
                break
            is_open[at] = False
            if self._basket.offer(self._positions[rows[at]], gains[at]):
                self._terms.label(ngrams.ids[ngrams.offsets[at] : ngrams.offsets[at + 1]])
                gains = self._terms.gains(ngrams, sizes)
        self.bounds[rows], self._fresh_at[rows] = gains, len(self._basket.positions)

    def _ngrams_of(self, rows: Longs) -> IdLists:
        _, offsets, ids = self._ngrams.take(rows).buffers()
        offsets = np.frombuffer(offsets, np.int64, len(rows) + 1) // 4
        return IdLists(offsets, np.frombuffer(ids, np.int32, offsets[-1]))
