"""Finds the lines that a program made from one template, such as "Order N for NAME has shipped."

Lines that share their lowest-hashing bigrams suggest a *core*: the tokens that nearly all of them
have. A line belongs to a core if it has all those tokens and their rarest bigram, they make up
half of it or more, and its other tokens stand in short slots.
"""

from itertools import chain, compress

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]

FEWEST_LINES = 20
FEWEST_WORDS = 4  # fixed ones; all numbers together count as one
# People repeat themselves too ("I don't want to …"), but in bigrams that other lines have as well.
# A template has at least one bigram for which it accounts for this share of all the uses.
_OWN_SHARE = 0.4
_LONGEST_SLOT = 5  # tokens
_BANDS = 6
_FEWEST_IN_BUCKET, _MOST_COMPARED = 4, 16
_USES_A_MEMBER = 100  # a bucket whose rarest bigram is commoner than this is no template's
_BIGRAM_BITS = 23


def find_templates(sentences: IdLists, is_word: NDArray[np.bool_]) -> Ints:
    """For each sentence the number of its template, or -1. All numbers must share one token id."""
    offsets, tokens = sentences.offsets, sentences.ids
    keys, bigram_counts = _hash_bigrams(offsets, tokens)
    anchors: dict[tuple[int, ...], int] = {}  # by core: the bin of its rarest bigram
    marks = np.zeros((len(is_word), 2), np.int32)
    row_bits = len(sentences).bit_length()
    for band in keys:
        # Each key carries its row in its low bits, as sorting numbers beats sorting indices.
        ordered = np.sort(band >> row_bits << row_bits | np.arange(len(band)))
        rows = ordered & (1 << row_bits) - 1
        starts = np.flatnonzero(np.diff(ordered >> row_bits, prepend=-1, append=-1))
        large = np.flatnonzero(np.diff(starts) >= _FEWEST_IN_BUCKET)
        buckets = rows, starts[large], starts[large + 1]
        for *core, anchor in _cores(offsets, tokens, is_word, *buckets, bigram_counts, marks):
            anchors.setdefault(tuple(sorted(core)), anchor)

    def match(cores: list[tuple[int, ...]], ranks: Longs) -> tuple[Ints, Longs]:
        bins = np.array([anchors[core] for core in cores], np.int64)
        is_anchor = np.zeros(len(bigram_counts), np.bool_)
        is_anchor[bins] = True
        core_offsets = np.cumsum([0, *map(len, cores)])
        core_tokens = np.fromiter(chain.from_iterable(cores), np.int64)
        found: tuple[Ints, Longs] = _match(
            offsets, tokens, is_anchor, bins, core_offsets, core_tokens, len(is_word), ranks
        )
        return found

    cores = sorted(anchors, key=anchors.__getitem__)
    sizes = match(cores, np.zeros(len(cores), np.int64))[1]
    uses = bigram_counts[[anchors[core] for core in cores]]
    is_template = sizes >= np.maximum(FEWEST_LINES, _OWN_SHARE * uses)
    return match(list(compress(cores, is_template)), sizes[is_template])[0]


@njit(cache=True, inline="always")
def _hash(first: int, second: int) -> int:
    mixed = first * 0x2545F4914F6CDD1D + second * 0x61C8864680B583EB
    return (mixed ^ (mixed >> 29)) * 0x5851F42D4C957F2D


@njit(cache=True, inline="always")
def _bin(first: int, second: int) -> int:
    mixed: int = _hash(first, second)
    return (mixed >> 32) & ((1 << _BIGRAM_BITS) - 1)


@njit(cache=True, nogil=True)
def _hash_bigrams(offsets: Longs, tokens: Ints) -> tuple[Longs, Ints]:
    """(bands, sentences) keys of two min-hashes each, and each bigram's count by its bin."""
    keys = np.empty((_BANDS, len(offsets) - 1), np.int64)
    counts = np.zeros(1 << _BIGRAM_BITS, np.int32)
    factors = np.array([_hash(n + 1, n + 7) | 1 for n in range(2 * _BANDS)])
    lowest = np.empty(2 * _BANDS, np.int64)
    for x in range(len(offsets) - 1):
        lowest[:] = 2**63 - 1
        for at in range(offsets[x], offsets[x + 1] - 1):
            counts[_bin(tokens[at], tokens[at + 1])] += 1
            bigram = _hash(tokens[at], tokens[at + 1])
            for n in range(2 * _BANDS):
                lowest[n] = min(lowest[n], bigram * factors[n])
        for band in range(_BANDS):
            keys[band, x] = _hash(lowest[2 * band], lowest[2 * band + 1]) & (2**63 - 1)
    return keys, counts


@njit(cache=True, nogil=True)
def _cores(
    offsets: Longs,
    tokens: Ints,
    is_word: NDArray[np.bool_],
    order: Longs,
    starts: Longs,
    ends: Longs,
    bigram_counts: Ints,
    marks: Ints,
) -> list[list[int]]:
    """Each bucket's core, if it has one, followed by the bin of the core's rarest bigram."""
    found = []
    lines_with, last_in = marks[:, 0], marks[:, 1]
    for bucket in range(len(starts)):
        size = ends[bucket] - starts[bucket]
        members = order[starts[bucket] : ends[bucket]][:_MOST_COMPARED]
        for x in members:
            for token in tokens[offsets[x] : offsets[x + 1]]:
                lines_with[token] += last_in[token] != x + 1
                last_in[token] = x + 1
        line = tokens[offsets[members[0]] : offsets[members[0] + 1]]
        core, fixed, words, rarest = [0][:0], 0, 0, -1
        least = 0.8 * len(members)
        for at, token in enumerate(line):
            if lines_with[token] >= least:
                fixed += 1
                if last_in[token]:
                    core.append(int(token))
                    words += is_word[token]
                    last_in[token] = 0
                if at and lines_with[line[at - 1]] >= least:
                    bigram = _bin(line[at - 1], token)
                    if rarest < 0 or bigram_counts[bigram] < bigram_counts[rarest]:
                        rarest = bigram
        is_rare = rarest >= 0 and FEWEST_LINES <= bigram_counts[rarest] <= _USES_A_MEMBER * size
        if words >= FEWEST_WORDS and 2 * fixed >= len(line) and is_rare:
            core.append(rarest)
            found.append(core)
        for x in members:
            for token in tokens[offsets[x] : offsets[x + 1]]:
                lines_with[token] = last_in[token] = 0
    return found


@njit(cache=True, nogil=True)
def _match(
    offsets: Longs,
    tokens: Ints,
    is_anchor: NDArray[np.bool_],
    anchors: Longs,
    core_offsets: Longs,
    core_tokens: Longs,
    words: int,
    ranks: Longs,
) -> tuple[Ints, Longs]:
    """Each sentence's core of the highest rank above 0, or -1; and how many sentences fit each."""
    best, sizes = np.full(len(offsets) - 1, -1, np.int32), np.zeros(len(ranks), np.int64)
    marks = np.zeros(words, np.int8)
    for x in range(len(best)):
        line = tokens[offsets[x] : offsets[x + 1]]
        for at in range(len(line) - 1):
            bigram = _bin(line[at], line[at + 1])
            core = np.searchsorted(anchors, bigram) if is_anchor[bigram] else len(anchors)
            while core < len(anchors) and anchors[core] == bigram:
                if _fits(line, core_tokens[core_offsets[core] : core_offsets[core + 1]], marks):
                    sizes[core] += 1
                    if ranks[core] > (ranks[best[x]] if best[x] >= 0 else 0):
                        best[x] = core
                core += 1
    return best, sizes


@njit(cache=True, inline="always")
def _fits(line: Ints, core: Longs, marks: NDArray[np.int8]) -> bool:
    for token in core:
        marks[token] = 1
    fixed = distinct = slot = longest_slot = 0
    for token in line:
        slot = 0 if marks[token] else slot + 1
        longest_slot = max(longest_slot, slot)
        if marks[token]:
            fixed, distinct, marks[token] = fixed + 1, distinct + (marks[token] == 1), 2
    for token in core:
        marks[token] = 0
    return distinct == len(core) and 2 * fixed >= len(line) and longest_slot <= _LONGEST_SLOT
