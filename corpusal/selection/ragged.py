"""Steps that let numpy work on many lists of unequal length at once."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime.overlap import in_parallel
from corpusal.text.idlists import IdLists

Longs = NDArray[np.int64]
Result = TypeVar("Result")

_AT_A_TIME = 300_000  # items: few enough for the processor's cache, and enough to hide the GIL


def ranges(starts: NDArray[Any], lengths: NDArray[Any]) -> Longs:
    """`arange(start, start + length)` for each, end to end."""
    places: Longs = np.repeat(starts + lengths - lengths.cumsum(dtype=np.int64), lengths)
    places += np.arange(len(places))
    return places


def sums(values: NDArray[Any], offsets: Longs) -> Longs:
    """The sum of each list of whole numbers."""
    totals = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, out=totals[1:])
    return np.diff(totals[offsets])


def weigh(lists: IdLists, values: NDArray[Any]) -> NDArray[np.float64]:
    """Each list's sum of `values[id]`. An id past the end has the last value."""
    offsets, terms = lists.offsets, np.empty(len(lists.ids) + 1, values.dtype)
    terms[-1] = 0
    values.take(lists.ids, mode="clip", out=terms[:-1])
    totals: NDArray[np.float64] = np.add.reduceat(terms, offsets, dtype=np.float64)[:-1]
    totals[offsets[1:] == offsets[:-1]] = 0
    return totals


def parts(lengths: NDArray[Any]) -> list[slice]:
    """Runs of lists, each with about as many items as are best handled at a time."""
    ends = lengths.cumsum()
    cuts = ends.searchsorted(np.arange(_AT_A_TIME, lengths.sum(), _AT_A_TIME))
    return [slice(*pair) for pair in pairwise(sorted({0, *cuts.tolist(), len(lengths)}))]


def by_parts(work: Callable[[slice, IdLists], Result], lists: IdLists) -> Iterator[Result]:
    """The results, in order, of `work` on the rows of each part and a view of their lists."""

    def run(rows: slice) -> Result:
        offsets = lists.offsets[rows.start : rows.stop + 1]
        return work(rows, IdLists(offsets - offsets[0], lists.ids[offsets[0] : offsets[-1]]))

    return in_parallel(run, parts(lists.lengths()))
