"""The 1- to 3-grams of sentences: first a sentence's unigrams, then bigrams, then trigrams."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists

MAX_ORDER = 3
ABSENT = -1  # the token past the end of a unigram or bigram, and the id of an empty slot


def count_ngrams(tokens: NDArray[np.int64]) -> NDArray[np.int64]:
    """For sentences of these lengths."""
    return np.asarray(sum(np.maximum(tokens - n, 0) for n in range(MAX_ORDER)))


def distinct_ngrams(tokens: IdLists) -> tuple[IdLists, NDArray[np.int32]]:
    """Each sentence's n-grams, repeats kept, as positions among the distinct n-grams.

    Those are [n-gram, (first, second, third)], in the order in which they first appear.
    """
    orders = np.arange(MAX_ORDER)
    counts = np.maximum(tokens.lengths()[:, None] - orders, 0).ravel()  # [sentence * order]
    edges = np.append(0, counts.cumsum())
    shifts = tokens.offsets[:-1].repeat(MAX_ORDER) - edges[:-1]
    starts = np.arange(edges[-1]) + shifts.repeat(counts)
    triples = np.empty((len(starts), MAX_ORDER), np.int32)
    for n in orders:
        is_long_enough = np.tile(orders >= n, len(tokens)).repeat(counts)
        triples[:, n] = np.where(is_long_enough, tokens.ids.take(starts + n, mode="clip"), ABSENT)
    buffers = [None, pa.py_buffer(triples)]
    found = pa.Array.from_buffers(
        pa.binary(4 * MAX_ORDER), len(starts), buffers
    ).dictionary_encode()
    distinct = np.frombuffer(found.dictionary.buffers()[1], np.int32).reshape(-1, MAX_ORDER)
    return IdLists(edges[::MAX_ORDER].copy(), found.indices.to_numpy()), distinct
