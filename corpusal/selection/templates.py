"""Finds the lines that a program made from one template, such as "Order N for NAME has shipped."

Lines that share their lowest-hashing bigrams suggest a *core*: the tokens that nearly all of them
have. Such lines may share a slot's value too, so the lines of each of the core's bigrams suggest
a core as well. A line belongs to a core if it has all those tokens and their rarest bigram, they
make up half of it or more, and its other tokens stand in short slots.
"""

from collections.abc import Iterator
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpusal.runtime.overlap import in_parallel
from corpusal.selection.ragged import by_parts, parts, ranges, sums
from corpusal.text.idlists import IdLists

Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
Flags = NDArray[np.bool_]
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
_BINS = 1 << 23  # of bigrams; one more is for the end of a line


def find_templates(sentences: IdLists, is_word: Flags) -> Ints:
    """For each sentence the number of its template, or -1. All numbers must share one token id."""
    keys, uses = np.empty((_BANDS, len(sentences)), np.int64), np.zeros(_BINS + 1, np.int32)
    for bins in by_parts(lambda rows, lines: _min_hash(lines, keys[:, rows]), sentences):
        np.add.at(uses, bins, np.int32(1))
    found: set[Core] = set()
    lengths, is_fixed = sentences.lengths(), np.zeros(_BINS, np.bool_)  # by bin: if a core has it

    def add_cores(members: Longs, sizes: Longs) -> None:
        """`members` is (buckets, `_MOST_COMPARED`) rows. A small bucket repeats its last."""
        is_long = lengths[members[:, 0]] >= FEWEST_WORDS
        members, sizes = members[is_long], sizes[is_long]
        for cores, bigrams in in_parallel(
            lambda part: _cores(sentences, is_word, uses, members[part], sizes[part]),
            parts(lengths[members[:, 0]] * np.minimum(sizes, _MOST_COMPARED)),
        ):
            found.update(cores)
            is_fixed[bigrams[uses[bigrams] >= FEWEST_LINES]] = True

    for buckets in in_parallel(_buckets, keys):
        add_cores(*buckets)
    fixed = np.flatnonzero(is_fixed)
    if len(fixed):
        counts = uses[fixed].astype(np.int64)
        add_cores(_lines_by_bigram(sentences, fixed, counts), counts)

    cores, sizes = sorted(found), np.zeros(len(found), np.int64)
    fits_any = np.zeros(len(sentences), np.bool_)
    for rows, fitted in _matches(sentences, cores):
        np.add.at(sizes, fitted, 1)
        fits_any[rows] = True
    anchor_uses = uses[[anchor for anchor, _ in cores]]
    is_template = sizes >= np.maximum(FEWEST_LINES, _OWN_SHARE * anchor_uses)

    templates, fitting = np.full(len(sentences), -1, np.int32), np.flatnonzero(fits_any)
    cores, sizes = list(compress(cores, is_template)), sizes[is_template]
    for rows, fitted in _matches(sentences.take(fitting), cores):
        order = np.argsort(-sizes[fitted], kind="stable")  # a line goes to its largest template
        rows, firsts = np.unique(rows[order], return_index=True)
        templates[fitting[rows]] = fitted[order[firsts]]
    return templates


def hash_pairs(first: NDArray[Any], second: NDArray[Any]) -> Longs:
    mixed: Longs = first * np.int64(0x2545F4914F6CDD1D)
    mixed += second * np.int64(0x61C8864680B583EB)
    mixed ^= mixed >> 29
    mixed *= 0x5851F42D4C957F2D
    return mixed


def _bigrams(lines: IdLists) -> tuple[Longs, Longs]:
    """For each token, the hash and the bin of the bigram that starts there."""
    hashes = hash_pairs(lines.ids, np.roll(lines.ids, -1))
    bins = hashes >> 32
    bins &= _BINS - 1
    bins[lines.offsets[lines.offsets > 0] - 1] = _BINS
    return hashes, bins


def _min_hash(lines: IdLists, keys: Longs) -> Longs:
    """Fills (bands, lines) `keys`, each made of two min-hashes. Returns the bigrams' bins."""
    (hashes, bins), highest = _bigrams(lines), 2**63 - 1
    rows = np.flatnonzero(lines.lengths())
    starts, ends = lines.offsets[rows], lines.offsets[rows + 1] - 1
    lowest, numbers = np.full((2 * _BANDS, len(lines)), highest), np.arange(2 * _BANDS)
    permuted = np.empty_like(hashes)
    for n, factor in enumerate(hash_pairs(numbers + 1, numbers + 7) | 1):
        np.multiply(hashes, factor, out=permuted)
        permuted[ends] = highest
        lowest[n, rows] = np.minimum.reduceat(permuted, starts)
    keys[:] = hash_pairs(lowest[::2], lowest[1::2]) & highest
    return bins


def _buckets(keys: Longs) -> tuple[Longs, Longs]:
    """The first rows of each set that shares a key, and its size."""
    row_bits = len(keys).bit_length()
    # Each key carries its row in its low bits, as sorting numbers beats sorting indices.
    ordered = np.sort(keys >> row_bits << row_bits | np.arange(len(keys)))
    starts = np.flatnonzero(np.diff(ordered >> row_bits, prepend=-1, append=-1))
    large = np.flatnonzero(np.diff(starts) >= _FEWEST_IN_BUCKET)
    first, sizes = starts[large, None], np.diff(starts)[large, None]
    members = ordered[first + np.minimum(np.arange(_MOST_COMPARED), sizes - 1)]
    return members & (1 << row_bits) - 1, sizes[:, 0]


def _lines_by_bigram(sentences: IdLists, bins: Longs, uses: Longs) -> Longs:
    """For each of these bins, the rows of `_MOST_COMPARED` evenly spaced ones of its uses."""
    bucket_of = np.zeros(_BINS + 1, np.int32)  # from 1
    bucket_of[bins] = np.arange(1, len(bins) + 1)

    def by_bucket(part: slice, lines: IdLists) -> tuple[Longs, Longs]:
        buckets = bucket_of.take(_bigrams(lines)[1]).astype(np.int64)
        rows = np.arange(part.start, part.stop).repeat(lines.lengths())
        counts = np.bincount(buckets, minlength=len(bins) + 1)[1:]
        return np.sort((buckets << 32 | rows).compress(buckets > 0)) & 0xFFFFFFFF, counts

    members, before = np.zeros((len(bins), _MOST_COMPARED), np.int64), np.zeros_like(uses)
    for rows, counts in by_parts(by_bucket, sentences):
        taken = before * _MOST_COMPARED // uses
        more = (before + counts) * _MOST_COMPARED // uses - taken
        bucket, n = np.arange(len(bins)).repeat(more), ranges(taken, more)
        use = ((n + 1) * uses[bucket] - 1) // _MOST_COMPARED
        members[bucket, n] = rows[(counts.cumsum() - counts - before)[bucket] + use]
        before += counts
    return members


def _tokens(sentences: IdLists, rows: Longs) -> IdLists:
    starts = sentences.offsets[rows]
    lengths = sentences.offsets[rows + 1] - starts
    return IdLists(np.append(0, lengths.cumsum()), sentences.ids.take(ranges(starts, lengths)))


def _cores(
    sentences: IdLists, is_word: Flags, uses: Ints, members: Longs, sizes: Longs
) -> tuple[list[Core], Longs]:
    """The cores of those buckets that have one; and the bins of the bigrams of likely cores."""
    bucket, member = np.nonzero(np.diff(members, prepend=-1))
    others = _tokens(sentences, members[bucket, member])
    keys = (bucket << 40 | member).repeat(others.lengths()) | others.ids * np.int64(_MOST_COMPARED)
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0] // _MOST_COMPARED  # once for each line that has it

    lines = _tokens(sentences, members[:, 0])
    lengths, bins = lines.lengths(), _bigrams(lines)[1]
    bucket = np.arange(len(lines)).repeat(lengths)
    own = (bucket << 40) // _MOST_COMPARED | lines.ids
    lines_with = keys.searchsorted(own, "right") - keys.searchsorted(own)
    is_fixed = lines_with >= 0.8 * np.minimum(sizes, _MOST_COMPARED)[bucket]
    distinct = np.flatnonzero(is_fixed)[np.unique(own[is_fixed], return_index=True)[1]]
    words = np.bincount(bucket[distinct], is_word[lines.ids[distinct]], len(lines))
    is_likely = (words >= FEWEST_WORDS) & (2 * sums(is_fixed, lines.offsets) >= lengths)

    is_pair = is_likely[bucket] & is_fixed & np.roll(is_fixed, -1) & (bins < _BINS)
    bins, owners = bins[is_pair], bucket[is_pair]
    # A bigram that is rarer than the bucket's lines comes from a slot.
    shared = np.flatnonzero(uses[bins] >= 0.8 * sizes[owners])
    shared = shared[np.argsort(uses[bins[shared]], kind="stable")]
    anchored, firsts = np.unique(owners[shared], return_index=True)
    anchors = bins[shared[firsts]]
    is_core = (uses[anchors] >= FEWEST_LINES) & (uses[anchors] <= _USES_A_MEMBER * sizes[anchored])
    tokens = lines.ids[distinct]
    spans = bucket[distinct].searchsorted(anchored[is_core, None] + np.arange(2)).tolist()
    cores = (tuple(tokens[start:end].tolist()) for start, end in spans)
    return [*zip(anchors[is_core].tolist(), cores, strict=True)], bins[np.isin(owners, anchored)]


def _matches(sentences: IdLists, cores: list[Core]) -> Iterator[tuple[Longs, Longs]]:
    """For each part of the sentences, pairs of a row and the place of a core that it fits."""
    if not cores:
        return iter(())
    anchors, firsts, counts = np.unique(
        [anchor for anchor, _ in cores], return_index=True, return_counts=True
    )
    anchor_of = np.zeros(_BINS + 1, np.int32)  # from 1
    anchor_of[anchors] = np.arange(1, len(anchors) + 1)
    own = IdLists(
        np.cumsum([0, *(len(core) for _, core in cores)]),
        np.fromiter(chain.from_iterable(core for _, core in cores), np.int32),
    )
    sketches, sizes = _sketches(own), own.lengths()
    keys = np.arange(len(cores)).repeat(sizes) << 32 | own.ids

    def fit(lines: IdLists, fitted: Longs) -> Flags:
        lengths, starts = lines.lengths(), lines.offsets[:-1]
        wanted = (fitted << 32).repeat(lengths) | lines.ids
        places = keys.searchsorted(wanted)
        is_fixed = keys.take(places, mode="clip") == wanted
        offsets = np.append(0, sizes[fitted].cumsum())
        is_met = np.zeros(offsets[-1], np.bool_)  # for each token of each line's core
        is_met[(places + (offsets[:-1] - own.offsets[fitted]).repeat(lengths))[is_fixed]] = True
        at = np.arange(len(is_fixed))
        slots = at - np.maximum.accumulate(np.where(is_fixed, at, starts.repeat(lengths) - 1))
        is_short = np.maximum.reduceat(slots, starts) <= _LONGEST_SLOT
        is_half = 2 * sums(is_fixed, lines.offsets) >= lengths
        return np.asarray(is_short & is_half & (sums(is_met, offsets) == sizes[fitted]))

    def match(part: slice, lines: IdLists) -> tuple[Longs, Longs]:
        met, lengths = anchor_of.take(_bigrams(lines)[1]), lines.lengths()
        at, lacking = np.flatnonzero(met), ~_sketches(lines)
        met, met_in = met[at] - 1, lines.offsets.searchsorted(at, "right") - 1
        found = [np.empty((2, 0), np.int64)]
        for some in parts(counts[met]):
            rows = met_in[some].repeat(counts[met[some]])
            fitted = ranges(firsts[met[some]], counts[met[some]])
            is_likely = sketches[fitted] & lacking[rows] == 0
            likely = np.stack([rows[is_likely], fitted[is_likely]])
            for few in parts(lengths[likely[0]]):
                pairs = likely[:, few]
                found.append(pairs[:, fit(_tokens(lines, pairs[0]), pairs[1])])
        rows, fitted = np.hstack(found)
        return rows + part.start, fitted

    return by_parts(match, sentences)


def _sketches(lists: IdLists) -> Longs:
    """A bit for each token: a line cannot fit a core that has a bit which it lacks."""
    bits = np.append(np.int64(1) << (lists.ids & 63), 0)
    return np.asarray(np.bitwise_or.reduceat(bits, lists.offsets[:-1]))
