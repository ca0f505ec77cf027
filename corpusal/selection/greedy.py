"""Exact lazy greedy (Minoux 1978) over n-gram gains, compiled.

Sentence x has the n-gram ids `ngrams[offsets[x]:offsets[x + 1]]`; `demand`, `labeled` and `terms`
are indexed by n-gram id.
"""

import heapq
import math
import sys

import numpy as np
from numba import njit
from numpy.typing import NDArray

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Floats = NDArray[np.float64]

# Gains keep this many bits, so that sums which are equal but for the order of their terms tie.
_PRECISION = 2.0**40


@njit(cache=True, inline="always")
def _gain(ngrams: Ints, words: float, terms: Floats) -> float:
    """Sum each distinct n-gram's term. A term is negated once it has counted, then restored."""
    total = 0.0
    for s in ngrams:
        total += max(terms[s], 0.0)
        terms[s] = -abs(terms[s])
    for s in ngrams:
        terms[s] = abs(terms[s])
    mantissa, exponent = math.frexp(total / words)
    return math.ldexp(np.rint(mantissa * _PRECISION) / _PRECISION, exponent)


def gain_terms(demand: Floats, labeled: Ints) -> Floats:
    """Not compiled: numpy asks for huge pages, in which look-ups are faster."""
    terms: Floats = np.add(labeled, 1, dtype=np.float64)
    terms *= terms
    np.divide(demand, terms, out=terms)
    return terms


@njit(cache=True, nogil=True)
def gains(offsets: Longs, ngrams: Ints, words: Floats, terms: Floats) -> Floats:
    result = np.zeros(len(words))
    for x in range(len(words)):
        if words[x] < np.inf:
            result[x] = _gain(ngrams[offsets[x] : offsets[x + 1]], words[x], terms)
    return result


@njit(cache=True, nogil=True)
def lazy_greedy(
    offsets: Longs,
    ngrams: Ints,
    words: Floats,
    demand: Floats,
    labeled: Ints,
    terms: Floats,
    bounds: Floats,
    costs: Ints,
    budget: int,
    groups: Longs,
    closed: NDArray[np.bool_],
    floor: float = -math.inf,
    patience: int = sys.maxsize,
) -> tuple[list[int], list[float], bool]:
    """The picks with a gain above `floor`, those gains, and whether `patience` gains sufficed.

    It brings `labeled`, `terms`, `bounds` and `closed` up to date, so another call can go on.
    Gains only fall as L grows, so a stale gain is an upper bound: a sentence whose fresh gain still
    tops the heap is the best of all.
    """
    heap = [(-bounds[x], x) for x in range(len(words)) if bounds[x] > floor]
    heapq.heapify(heap)
    cheapest = costs.min()
    picks, picked_gains = [], []
    while heap and budget >= cheapest and patience:
        x = heapq.heappop(heap)[1]
        if costs[x] > budget or closed[groups[x]]:
            continue
        own = ngrams[offsets[x] : offsets[x + 1]]
        gain = bounds[x] = _gain(own, words[x], terms)
        patience -= 1
        if gain <= floor:
            continue
        if heap and (-gain, x) > heap[0]:
            heapq.heappush(heap, (-gain, x))
            continue
        picks.append(x)
        picked_gains.append(gain)
        budget -= costs[x]
        closed[groups[x]] = True
        for s in own:
            labeled[s] += 1
            if terms[s]:  # or it was cleared as debris
                terms[s] = demand[s] / (1.0 + labeled[s]) ** 2
    return picks, picked_gains, patience > 0


@njit(cache=True, nogil=True)
def add_weighted(offsets: Longs, ngrams: Ints, weights: Floats, demand: Floats) -> None:
    for x in np.flatnonzero(weights):
        for s in ngrams[offsets[x] : offsets[x + 1]]:
            demand[s] += weights[x]


@njit(cache=True, nogil=True)
def clear_debris(
    offsets: Longs, ngrams: Ints, rows: Longs, kinds: NDArray[np.int8], terms: Floats
) -> None:
    """Zero the terms of the n-grams of `rows` with a token of kind 2, or only ones of kind 1.

    A sentence of n tokens lists its n unigrams, then its n − 1 bigrams, then its trigrams.
    """
    for x in rows:
        own = ngrams[offsets[x] : offsets[x + 1]]
        tokens = min(len(own), len(own) // 3 + 1)
        since_debris, since_letter = 3, 0
        for at in range(tokens):
            kind = kinds[own[at]]
            since_debris = 0 if kind == 2 else since_debris + 1
            since_letter = since_letter + 1 if kind else 0
            first = 0  # of the n-grams of this order
            for order in range(min(3, at + 1)):
                if since_debris <= order or since_letter > order:
                    terms[own[first + at - order]] = 0
                first += tokens - order
