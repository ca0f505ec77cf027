"""Finds the lines that a program made from one template, such as "Order N for NAME has shipped."

Lines that share their lowest-hashing bigrams suggest a *core*: the tokens that nearly all of them
have. Such lines may share a slot's value too, so the lines of each of the core's bigrams suggest
a core as well. A line belongs to a core if it has all those tokens and their rarest bigram, they
make up half of it or more, and its other tokens stand in short slots.
"""

from itertools import chain, compress

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Core = tuple[int, tuple[int, ...]]  # the bin of its rarest bigram, and its tokens

FEWEST_LINES = 20
FEWEST_WORDS = 4  # fixed ones; all numbers together count as one
# People repeat themselves too ("I don't want to …"), but in bigrams that other lines have as well.
# A template has at least one bigram for which it accounts for this share of all the uses.
_OWN_SHARE = 0.4
_LONGEST_SLOT = 5  # tokens
_BANDS = 4
_FEWEST_IN_BUCKET, _MOST_COMPARED = 4, 16
_USES_A_MEMBER = 100  # a bucket whose rarest bigram is commoner than this is no template's
_BIGRAM_BITS = 23


def find_templates(sentences: IdLists, is_word: NDArray[np.bool_]) -> Ints:
    """For each sentence the number of its template, or -1. All numbers must share one token id."""
    offsets, tokens = sentences.offsets, sentences.ids
    # Tables by bin are made here: numpy asks for huge pages, in which look-ups are faster.
    bigram_counts = np.zeros(1 << _BIGRAM_BITS, np.int32)
    keys = _hash_bigrams(offsets, tokens, bigram_counts)
    found: set[Core] = set()
    marks = np.zeros((len(is_word), 2), np.int32)
    is_fixed = np.zeros(len(bigram_counts), np.bool_)  # by bin: whether it is in a core

    def add_cores(*buckets: Longs) -> None:
        cores = _cores(offsets, tokens, is_word, *buckets, bigram_counts, marks, is_fixed)
        found.update((anchor, tuple(sorted(core))) for *core, anchor in cores)

    row_bits = len(sentences).bit_length()
    for band in keys:
        # Each key carries its row in its low bits, as sorting numbers beats sorting indices.
        ordered = np.sort(band >> row_bits << row_bits | np.arange(len(band)))
        starts = np.flatnonzero(np.diff(ordered >> row_bits, prepend=-1, append=-1))
        large = np.flatnonzero(np.diff(starts) >= _FEWEST_IN_BUCKET)
        first, sizes = starts[large], np.diff(starts)[large]
        add_cores(ordered & (1 << row_bits) - 1, first, sizes)
    fixed, until = np.flatnonzero(is_fixed), np.zeros(len(bigram_counts), np.int32)
    uses = bigram_counts[fixed].astype(np.int64)
    rows = _lines_by_bigram(offsets, tokens, fixed, uses, until)
    add_cores(rows, np.arange(len(fixed)) * _MOST_COMPARED, uses)

    def match(cores: list[Core], ranks: Longs) -> tuple[Ints, Longs]:
        bins = np.array([anchor for anchor, _ in cores], np.int64)
        anchors, firsts = np.unique(bins, return_index=True)
        first_core = np.zeros(len(bigram_counts), np.int32)
        first_core[anchors] = firsts + 1
        core_offsets = np.cumsum([0, *(len(core) for _, core in cores)])
        core_tokens = np.fromiter(chain.from_iterable(core for _, core in cores), np.int64)
        matched: tuple[Ints, Longs] = _match(
            offsets, tokens, first_core, bins, core_offsets, core_tokens, len(is_word), ranks
        )
        return matched

    cores = sorted(found)
    sizes = match(cores, np.zeros(len(cores), np.int64))[1]
    anchor_uses = bigram_counts[[anchor for anchor, _ in cores]]
    is_template = sizes >= np.maximum(FEWEST_LINES, _OWN_SHARE * anchor_uses)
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
def _hash_bigrams(offsets: Longs, tokens: Ints, counts: Ints) -> Longs:
    """(bands, sentences) keys of two min-hashes each. Each bigram is counted in its bin."""
    keys = np.empty((_BANDS, len(offsets) - 1), np.int64)
    factors = np.array([_hash(n + 1, n + 7) | 1 for n in range(2 * _BANDS)])
    lowest = np.empty(2 * _BANDS, np.int64)
    for x in range(len(offsets) - 1):
        lowest[:] = 2**63 - 1
        for at in range(offsets[x], offsets[x + 1] - 1):
            counts[_bin(tokens[at], tokens[at + 1])] += 1
        for at in range(offsets[x], offsets[x + 1] - 1):
            bigram = _hash(tokens[at], tokens[at + 1])
            for n in range(2 * _BANDS):
                lowest[n] = min(lowest[n], bigram * factors[n])
        for band in range(_BANDS):
            keys[band, x] = _hash(lowest[2 * band], lowest[2 * band + 1]) & (2**63 - 1)
    return keys


@njit(cache=True, nogil=True)
def _lines_by_bigram(offsets: Longs, tokens: Ints, bins: Longs, uses: Longs, until: Ints) -> Longs:
    """For each of these bins in turn, `_MOST_COMPARED` evenly spaced ones of its lines.

    `until` starts as zeros, and counts each bin's uses down to the next that is taken.
    """
    rows, taken = np.zeros(len(bins) * _MOST_COMPARED, np.int64), np.zeros(len(bins), np.int64)
    for bucket in range(len(bins)):
        until[bins[bucket]] = _uses_up_to(1, uses[bucket])
    for x in range(len(offsets) - 1):
        for at in range(offsets[x], offsets[x + 1] - 1):
            bigram = _bin(tokens[at], tokens[at + 1])
            until[bigram] -= 1
            if until[bigram] == 0:
                bucket = np.searchsorted(bins, bigram)
                n = taken[bucket] = taken[bucket] + 1
                rows[bucket * _MOST_COMPARED + n - 1] = x
                until[bigram] = _uses_up_to(n + 1, uses[bucket]) - _uses_up_to(n, uses[bucket])
    return rows


@njit(cache=True, inline="always")
def _uses_up_to(taken: int, uses: int) -> int:
    return (taken * uses + _MOST_COMPARED - 1) // _MOST_COMPARED


@njit(cache=True, nogil=True)
def _cores(
    offsets: Longs,
    tokens: Ints,
    is_word: NDArray[np.bool_],
    order: Longs,
    starts: Longs,
    sizes: Longs,
    bigram_counts: Ints,
    marks: Ints,
    is_fixed: NDArray[np.bool_],
) -> list[list[int]]:
    """Each bucket's core, if it has one, followed by the bin of the core's rarest bigram.

    A bucket's rows begin at its start in `order`. The cores' bigrams are marked in `is_fixed`.
    """
    found = []
    lines_with, last_in = marks[:, 0], marks[:, 1]
    for bucket in range(len(starts)):
        size = sizes[bucket]
        members = order[starts[bucket] : starts[bucket] + min(size, _MOST_COMPARED)]
        for x in members:
            for token in tokens[offsets[x] : offsets[x + 1]]:
                lines_with[token] += last_in[token] != x + 1
                last_in[token] = x + 1
        line = tokens[offsets[members[0]] : offsets[members[0] + 1]]
        core, bigrams, fixed, words, rarest = [0][:0], [0][:0], 0, 0, -1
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
                    bigrams.append(bigram)
                    # One that is rarer than the bucket's lines comes from a slot.
                    is_shared = bigram_counts[bigram] >= 0.8 * size
                    if is_shared and (rarest < 0 or bigram_counts[bigram] < bigram_counts[rarest]):
                        rarest = bigram
        if words >= FEWEST_WORDS and 2 * fixed >= len(line) and rarest >= 0:
            for bigram in bigrams:
                is_fixed[bigram] |= bigram_counts[bigram] >= FEWEST_LINES
            if FEWEST_LINES <= bigram_counts[rarest] <= _USES_A_MEMBER * size:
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
    first_core: Ints,  # by bin, from 1
    anchors: Longs,
    core_offsets: Longs,
    core_tokens: Longs,
    words: int,
    ranks: Longs,
) -> tuple[Ints, Longs]:
    """Each sentence's core of the highest rank above 0, or -1; and how many sentences fit each."""
    best, sizes = np.full(len(offsets) - 1, -1, np.int32), np.zeros(len(ranks), np.int64)
    marks = np.zeros(words, np.int8)
    sketches = [
        _sketch(core_tokens[core_offsets[core] : core_offsets[core + 1]])
        for core in range(len(anchors))
    ]
    for x in range(len(best)):
        line = tokens[offsets[x] : offsets[x + 1]]
        lacking = ~_sketch(line)
        for at in range(len(line) - 1):
            bigram = _bin(line[at], line[at + 1])
            core = first_core[bigram] - 1
            while 0 <= core < len(anchors) and anchors[core] == bigram:
                if not sketches[core] & lacking and _fits(
                    line, core_tokens[core_offsets[core] : core_offsets[core + 1]], marks
                ):
                    sizes[core] += 1
                    if ranks[core] > (ranks[best[x]] if best[x] >= 0 else 0):
                        best[x] = core
                core += 1
    return best, sizes


@njit(cache=True, inline="always")
def _sketch(tokens: Ints | Longs) -> int:
    """A bit for each token: a line cannot fit a core that has a bit which it lacks."""
    bits = 0
    for token in tokens:
        bits |= 1 << (token & 63)
    return bits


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
