"""The shape of a line, which its tokens lose: capitals, placeholders, length and last sign.

"Delete %(title)s?" has words of the forms `Aa` and `%(a)a?`, and ends in `?`. Such features tell
interface strings from short sentences, which have much the same words.
"""

import unicodedata
from functools import cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.selection.bags import bags_of, joined
from corpusal.text.idlists import IdLists

SHAPES = 1 << 14  # features are hashed to ids below this

_CLASSES = {"Lu": "A", "Lt": "A", "Ll": "a", "Lo": "a", "Lm": "a", "Mn": "a", "Mc": "a", "Nd": "0"}
_SPACE, _CAPITAL = ord(" "), ord("A")
_BLOCK = 4_000  # lines


def shapes_of(lines: pl.Series) -> IdLists:
    """Each line's distinct features."""
    return joined([_shapes(lines.slice(at, _BLOCK)) for at in range(0, len(lines), _BLOCK)])


def with_shapes(words: IdLists, shapes: IdLists) -> IdLists:
    """Each line's words and shapes in one list, with the words' ids raised by `SHAPES`."""
    ids = np.insert(words.ids + SHAPES, words.offsets[1:].repeat(shapes.lengths()), shapes.ids)
    return IdLists(words.offsets + shapes.offsets, ids)


@cache
def _classes() -> NDArray[np.uint16]:
    """By UTF-16 code: `A` for a capital, `a` for another letter, `0` for a digit, else itself."""
    signs = map(chr, range(0x10000))
    return np.array([ord(_CLASSES.get(unicodedata.category(c), c)) for c in signs], np.uint16)


def _mix(first: NDArray[np.integer] | int, second: NDArray[np.integer]) -> NDArray[np.uint32]:
    mixed = (np.uint32(first) * np.uint32(65_599) + second.astype(np.uint32)) * np.uint32(
        0x9E3779B1
    )
    return np.asarray(mixed ^ mixed >> 15)


def _shapes(lines: pl.Series) -> IdLists:
    # A line is its words and then a tab, each after a space, so that no line is without a word.
    text = (" " + lines.str.replace_all("\t", " ", literal=True) + " \t").str.join().item() + " "
    signs = _classes().take(np.frombuffer(text.encode("utf-16-le"), np.uint16))
    signs = signs.compress(np.append(True, signs[1:] != signs[:-1]))  # a run counts once
    spaces = np.flatnonzero(signs == _SPACE)
    forms = np.diff(_mix(signs[:-1], signs[1:]).cumsum(dtype=np.uint32)[spaces[1:] - 1], prepend=0)
    firsts = signs[spaces[:-1] + 1]
    ends = np.flatnonzero(firsts == ord("\t"))
    starts = np.append(0, ends[:-1] + 1)
    words, last = ends - starts, signs[spaces[ends] - 1]
    capitals = np.add.reduceat(firsts == _CAPITAL, starts, dtype=int) - (firsts[starts] == _CAPITAL)
    length = (2 * np.log2(np.maximum(words, 1) + 0.5)).astype(np.int64)
    forms[starts] = _mix(1, forms[starts])
    forms[ends] = _mix(2, length)
    of_line = (
        _mix(3, last),
        _mix(_mix(4, length // 2), last),
        _mix(5, (5 * capitals + words - 1) // np.maximum(words, 1)),
    )
    ids = np.insert(forms, ends.repeat(len(of_line)), np.transpose(of_line).ravel()) % SHAPES
    offsets = np.append(0, (words + 1 + len(of_line)).cumsum())
    return bags_of(IdLists(offsets, ids.astype(np.int32)), np.ones(SHAPES, np.bool_))
