"""The shape of a line, which its tokens lose: capitals, placeholders, length and last sign.

"Delete %(title)s?" has words of the forms `Aa` and `%(a)a?`, and ends in `?`. Such features tell
interface strings from short sentences, which have much the same words.
"""

import unicodedata
from functools import cache

import numpy as np
import polars as pl
from numba import njit
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists

SHAPES = 1 << 14  # features are hashed to ids below this

_CLASSES = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "a", "Lm": "a", "Mn": "a", "Mc": "a", "Nd": "0"}
_SPACE, _CAPITAL = ord(" "), ord("A")


def shapes_of(lines: pl.Series) -> IdLists:
    """Each line's distinct features."""
    text = lines.cast(pl.Binary).rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
    _, offsets, data = text.buffers()
    starts = np.frombuffer(offsets, np.int64)[text.offset : text.offset + len(text) + 1]
    return IdLists(*_shapes(starts, np.frombuffer(data, np.uint8), _classes()))


def with_shapes(words: IdLists, shapes: IdLists) -> IdLists:
    """Each line's words and shapes in one list, with the words' ids raised by `SHAPES`."""
    ids = np.insert(words.ids + SHAPES, words.offsets[1:].repeat(shapes.lengths()), shapes.ids)
    return IdLists(words.offsets + shapes.offsets, ids)


@cache
def _classes() -> NDArray[np.int32]:
    """By code point: `A` for a capital, `a` for another letter, `0` for a digit, else itself."""
    signs = map(chr, range(0x10000))
    return np.array([ord(_CLASSES.get(unicodedata.category(c), c)) for c in signs], np.int32)


@njit(cache=True, inline="always")
def _mix(first: int, second: int) -> int:
    return ((first * 1_000_003 + second) * 0x9E3779B1 >> 7) & 0xFFFFFFFF


@njit(cache=True, nogil=True)
def _shapes(
    starts: NDArray[np.int64], utf8: NDArray[np.uint8], classes: NDArray[np.int32]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    ends, last_in = np.zeros(len(starts), np.int64), np.full(SHAPES, -1, np.int64)
    ids, size = np.empty((starts[-1] - starts[0]) // 2 + 8 * len(starts), np.int32), 0
    for x in range(len(starts) - 1):
        form = first_form = words = capitals = last = 0
        at = starts[x]
        while at <= starts[x + 1]:
            code, width = _SPACE, 1
            if at < starts[x + 1]:
                code = int(utf8[at])
                if code >= 0xC0:
                    width = 2 + (code >= 0xE0) + (code >= 0xF0)
                    code &= 0x7F >> width
                    for byte in utf8[at + 1 : at + width]:
                        code = code << 6 | byte & 0x3F
            at += width
            if code != _SPACE:
                sign = classes[min(code, len(classes) - 1)]
                capitals += form == 0 and words > 0 and sign == _CAPITAL
                if form == 0 or sign != last:
                    form = _mix(form + 1, sign)
                last = sign
            elif form:
                if not words:
                    first_form = form
                elif last_in[form % SHAPES] != x:
                    last_in[form % SHAPES], ids[size] = x, form % SHAPES
                    size += 1
                form, words = 0, words + 1
        length = int(2 * np.log2(words + 0.5))
        whole = (
            _mix(-1, first_form),
            _mix(-2, length),
            _mix(-3, last),
            _mix(_mix(-4, length // 2), last),
            _mix(-5, (5 * capitals + words - 1) // max(words, 1)),
        )
        for feature in whole:
            if last_in[feature % SHAPES] != x:
                last_in[feature % SHAPES], ids[size] = x, feature % SHAPES
                size += 1
        ends[x + 1] = size
    return ends, ids[:size].copy()
