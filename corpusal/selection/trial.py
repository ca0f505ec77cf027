"""A choice that is not bought, measured on wanted text that it has not seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.choosing import Scoring, allowed_candidates
from corpusal.selection.requirements import check_request

_MOST_HELD_OUT = 1000  # lines
_POOL_SHARE = 20  # at most one line in so many of the wanted pool text is held out


@dataclass(frozen=True, eq=False)
class Trial:
    """The held-out lines are not bought, and add nothing to any n-gram's demand."""

    scoring: Scoring
    held_out: int  # lines
    is_from_pool: bool  # or else from the aim's sample
    is_unseen: bool  # not so where they are all that there is to buy
    _counts: NDArray[np.int64]  # by n-gram id: its count in those lines, or 0 if L has it
    _known: int  # how many of their n-grams L has
    _size: int

    @classmethod
    def of(cls, context: Context) -> "Trial":
        aim = context.aim
        # Every other line of a sample. Not so if it is a part of the pool, or is covered already.
        is_owned = aim and (aim.members or aim.kind == "labeled")
        own = () if aim is None or is_owned else aim.sample[1::2][:_MOST_HELD_OUT]
        [strategy] = check_request(context)
        pool = Candidates.load(context)
        allowed = allowed_candidates(context, pool).ids
        lines = own or _drawn_from(pool)
        if aim is not None:
            context.focus.hidden.extend(own or filter(set(lines).__contains__, aim.sample))
        is_hidden = np.isin(pool.ids, context.focus.ids_of(lines))
        if not own:  # a line's other copies would be met again, and so stay in the pool
            is_hidden &= pool.copies == 1
        wanted = allowed[context.focus.wanted[allowed] > 0]
        is_unseen = not np.isin(wanted if len(wanted) else allowed, pool.ids[is_hidden]).all()
        pool = pool.without(is_hidden & is_unseen)
        candidates = allowed_candidates(context, pool)
        scoring = Scoring(strategy, candidates, strategy.score(candidates), "")

        ids, counts, size = context.focus.ngrams_of(lines)
        is_known = candidates.counts.labeled[ids] > 0
        lacking = np.zeros(len(candidates.counts.labeled), np.int64)
        lacking[ids[~is_known]] = counts[~is_known]
        return cls(
            scoring, len(lines), not own, is_unseen, lacking, int(counts[is_known].sum()), size
        )

    def coverage(self, positions: NDArray[np.int64]) -> NDArray[np.float64]:
        """The percentage of the held-out n-grams that L has, before these and after each."""
        ascending, order = np.unique(positions, return_inverse=True)
        ngrams = self.scoring.candidates.subset(ascending).ngrams.take(order)
        picks = np.arange(len(positions)).repeat(ngrams.lengths())
        is_wanted = self._counts[ngrams.ids] > 0
        ids, first = np.unique(ngrams.ids[is_wanted], return_index=True)
        gains = np.bincount(picks[is_wanted][first], self._counts[ids], len(positions))
        return np.asarray(100 * (self._known + np.append(0, gains.cumsum())) / max(self._size, 1))


def _drawn_from(pool: Candidates) -> tuple[str, ...]:
    """Lines of the wanted part of the pool, templated ones aside."""
    focus = pool.context.focus
    is_wanted = (focus.wanted[pool.ids] > 0) & (focus.templates[pool.ids] < 0)
    rows = np.flatnonzero(is_wanted if is_wanted.any() else pool.copies)
    count = min(_MOST_HELD_OUT, max(len(rows) // _POOL_SHARE, 1))
    drawn = np.random.default_rng(0).choice(rows, count, replace=False)
    return tuple(pool.sources(pool.ids[np.sort(drawn)]))
