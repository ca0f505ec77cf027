"""Sentences as bags of distinct words, and as sparse matrices.

SciPy's sparse products run in one thread and in a fixed order, so a result is the same on any
number of cores.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK = 10_000  # sentences, whose temporary arrays then fit in the processor's cache


def bags_of(sentences: IdLists, wanted: NDArray[np.bool_], least: int = 1) -> IdLists:
    """Each sentence's distinct words, of the `wanted` ones that `least` sentences or more have."""
    bags = joined([_distinct(block, wanted) for _, block in blocks(sentences)])
    if least == 1:
        return bags
    return bags_of(bags, np.bincount(bags.ids, minlength=len(wanted)) >= least)


def matrix(bags: IdLists, words: int) -> csr_array:
    """(sentences, words), with 1 where a sentence has a word."""
    from scipy.sparse import csr_array

    ones = np.ones(len(bags.ids), np.float32)
    return csr_array((ones, bags.ids, bags.offsets.astype(np.int32)), (len(bags), words))


def blocks(lists: IdLists) -> Iterator[tuple[slice, IdLists]]:
    """Runs of sentences, each with its rows. There is always at least one run."""
    for start in range(0, max(len(lists), 1), _BLOCK):
        offsets = lists.offsets[start : start + _BLOCK + 1]
        block = IdLists(offsets - offsets[0], lists.ids[offsets[0] : offsets[-1]])
        yield slice(start, start + _BLOCK), block


def joined(parts: list[IdLists]) -> IdLists:
    lengths = np.concatenate([[0], *(part.lengths() for part in parts)])
    return IdLists(lengths.cumsum(), np.concatenate([part.ids for part in parts]))


def _distinct(sentences: IdLists, wanted: NDArray[np.bool_]) -> IdLists:
    starts = np.arange(len(sentences) + 1) << 32
    keys = (starts[:-1].repeat(sentences.lengths()) | sentences.ids)[wanted.take(sentences.ids)]
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return IdLists(keys.searchsorted(starts), keys.astype(np.int32))
