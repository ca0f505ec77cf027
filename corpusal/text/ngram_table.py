"""A compiled hash table of n-grams, for text that is large enough to repay loading numba."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists
from corpusal.text.ngrams import ABSENT, MAX_ORDER, count_ngrams

_MAX_LOAD = 0.75
_GROWTH = 1.5


def expected_ngrams(tokens: int) -> int:
    """How many distinct ones so much text has at most, as a rule: Heaps' law, from Europarl."""
    return int(min(MAX_ORDER * tokens, 33 * tokens**0.75))


class NgramIndex:
    """A hash table from token triples to ids; each unseen n-gram takes the next id."""

    def __init__(self, next_id: int, expected: int = 0) -> None:
        """Room for `expected` n-grams spares it growing."""
        self.next_id = next_id
        self._size = 0
        self._slots = _empty_slots(expected)  # [slot, (first, second, third, id)]

    def load(self, rows: NDArray[np.int32]) -> None:
        """Enter known n-grams, given as [n-gram, (first, second, third, id)]."""
        self._make_room(len(rows))
        _enter(self._slots, rows)
        self._size += len(rows)

    def encode(self, tokens: IdLists) -> tuple[IdLists, NDArray[np.int32]]:
        """Each sentence's n-gram ids, repeats kept, and the rows of the n-grams that were new."""
        offsets = np.append(0, count_ngrams(tokens.lengths()).cumsum())
        ids = np.empty(offsets[-1], np.int32)
        unseen = np.empty((offsets[-1], 4), np.int32)  # pages never written cost no memory
        sentence = found = 0
        while sentence < len(tokens):
            self._make_room(int(offsets[sentence + 1] - offsets[sentence]))
            room = int(len(self._slots) * _MAX_LOAD) - self._size
            sentence, added = _encode(
                self._slots, room, self.next_id, tokens.offsets, tokens.ids, sentence,
                offsets, ids, unseen[found:],
            )  # fmt: skip
            found += added
            self._size += added
            self.next_id += added
        return IdLists(offsets, ids), unseen[:found]

    def _make_room(self, more: int) -> None:
        if self._size + more > int(len(self._slots) * _MAX_LOAD):
            full, self._slots = self._slots, _empty_slots(int(_GROWTH * (self._size + more)))
            _enter(self._slots, full)


def _empty_slots(entries: int) -> NDArray[np.int32]:
    return np.full((1024 + int(entries / _MAX_LOAD), 4), ABSENT, np.int32)


@njit(cache=True, inline="always")
def _home(slots: NDArray[np.int32], first: int, second: int, third: int) -> int:
    mixed = first * 0x2545F4914F6CDD1D + second * 0x61C8864680B583EB + third * 0x5851F42D4C957F2D
    fraction = ((mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D >> 33) & 0x7FFFFFFF
    return fraction * len(slots) >> 31


@njit(cache=True, inline="always")
def _find(slots: NDArray[np.int32], first: int, second: int, third: int) -> int:
    """The slot that holds the n-gram, or the empty one where it belongs."""
    slot: int = _home(slots, first, second, third)
    while slots[slot, 3] != ABSENT and (
        slots[slot, 0] != first or slots[slot, 1] != second or slots[slot, 2] != third
    ):
        slot = slot + 1 if slot + 1 < len(slots) else 0
    return slot


@njit(cache=True, nogil=True)
def _enter(slots: NDArray[np.int32], rows: NDArray[np.int32]) -> None:
    for row in range(len(rows)):
        if rows[row, 3] != ABSENT:
            slot = _find(slots, rows[row, 0], rows[row, 1], rows[row, 2])
            for column in range(4):
                slots[slot, column] = rows[row, column]


@njit(cache=True, nogil=True)
def _encode(
    slots: NDArray[np.int32],
    room: int,
    next_id: int,
    token_offsets: NDArray[np.int64],
    tokens: NDArray[np.int32],
    start: int,
    offsets: NDArray[np.int64],
    ids: NDArray[np.int32],
    unseen: NDArray[np.int32],
) -> tuple[int, int]:
    """Encode from sentence `start` while there is room. Returns where it stopped, and how many
    n-grams it added."""
    added = 0
    for sentence in range(start, len(offsets) - 1):
        at = offsets[sentence]
        if added + offsets[sentence + 1] - at > room:
            return sentence, added
        # Touch the slots first. These loads hang on no branch, so their cache misses overlap.
        for i in range(token_offsets[sentence], token_offsets[sentence + 1] - 2):
            bigram = _home(slots, tokens[i], tokens[i + 1], ABSENT)
            trigram = _home(slots, tokens[i], tokens[i + 1], tokens[i + 2])
            ids[at] ^= slots[bigram, 3] ^ slots[trigram, 3]  # overwritten below
        for n in range(1, MAX_ORDER + 1):
            for i in range(token_offsets[sentence], token_offsets[sentence + 1] - n + 1):
                second = tokens[i + 1] if n > 1 else ABSENT
                third = tokens[i + 2] if n > 2 else ABSENT
                slot = _find(slots, tokens[i], second, third)
                if slots[slot, 3] == ABSENT:
                    slots[slot, 0], slots[slot, 1], slots[slot, 2] = tokens[i], second, third
                    slots[slot, 3] = next_id + added
                    for column in range(4):
                        unseen[added, column] = slots[slot, column]
                    added += 1
                ids[at] = slots[slot, 3]
                at += 1
    return len(offsets) - 1, added
