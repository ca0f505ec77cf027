"""Language identification, which speaks up only when it is sure."""

import textwrap
from collections import Counter
from contextlib import suppress
from threading import Lock, Thread
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.errors import MissingPartError, UsageError
from corpusal.text.identifier_model import load_identifier
from corpusal.text.idlists import IdLists
from corpusal.text.languages import base_language, likely_script

_SHORTEST = 20  # bytes; names and stock phrases belong to no language
_ENOUGH = 160  # characters
_RIVAL_AT_LEAST = 0.5
_OWN_AT_MOST = 0.001
_FEWEST_WORDS = 4
_KNOWN_LINES = 1000
_COMMON_SHARE = 0.45
_FEWEST_RIVALS = 5  # lines, and a fifth of a file, for a language to be suspected throughout it
_SUSPECT_ODDS = 3
_SURE = ((_RIVAL_AT_LEAST, _OWN_AT_MOST), (0.9, 0.01))  # the rival's chance, and the own
# The identifier takes these for one another.
_TWINS = (
    {"bs", "hr", "sr"},
    {"id", "ms"},
    {"no", "nn"},
    {"zh", "wuu", "yue"},
    {"ar", "ary", "arz"},
    {"xh", "zu"},
    {"he", "hbo"},
)
_loading = Lock()


def can_identify(language: str) -> bool:
    return base_language(language) in map(base_language, _identifier().labels)


def other_language(texts: pl.Series, language: str) -> pl.Series:
    """For each text that is clearly not in `language`, the code of its own; else null."""
    if not can_identify(language):
        raise UsageError(f"The language identifier does not know {language}.")
    identifier, expected = _identifier(), base_language(language)

    def rival(text: str) -> str | None:
        if len(text.encode()) < _SHORTEST:
            return None
        found, probability = identifier.classify(text)
        if base_language(found) == expected or probability < _RIVAL_AT_LEAST:
            return None
        own = sum(p for label, p in identifier.rank(text) if base_language(label) == expected)
        return str(found) if own < _OWN_AT_MOST else None

    return pl.Series([rival(text) for text in texts], dtype=pl.String)


def other_language_in_file(texts: pl.Series, language: str) -> list[str | None]:
    """As `other_language`, for the lines of one file, and silent about an unknown language.

    One line seldom tells Portuguese from Spanish for sure. Where many read as one other
    language, less is asked of each.
    """
    found: list[str | None] = [None] * len(texts)
    rows = (texts.str.len_bytes() >= _SHORTEST).arg_true().to_list()
    if not rows or not can_identify(language):  # short lines spare loading the model
        return found
    identifier, expected = _identifier(), base_language(language)
    own = next((twins for twins in _TWINS if expected in twins), {expected})
    if expected == "sr":  # short Serbian in Cyrillic reads as Macedonian, but not the reverse
        own = {*own, "mk"}
    doubtful = {}  # each row's probability of each language, the likeliest first
    for row, text in zip(rows, texts.gather(rows).str.head(_ENOUGH), strict=True):
        if base_language(identifier.classify(text)[0]) not in {*own, "zxx"}:  # "no language"
            doubtful[row] = dict(identifier.rank(text))
    for_lines = Counter(next(iter(chances)) for chances in doubtful.values())
    suspects = [c for c, n in for_lines.items() if n >= max(_FEWEST_RIVALS, len(rows) / 5)]
    for row, chances in doubtful.items():
        own_chance = sum(p for label, p in chances.items() if base_language(label) in own)
        rival, chance = next(iter(chances.items()))
        is_sure = any(chance >= least and own_chance < most for least, most in _SURE)
        likely = (label for label in suspects if chances[label] > _SUSPECT_ODDS * own_chance)
        found[row] = next(likely, rival if is_sure else None)
    return found


def prevailing_other_language(texts: pl.Series, language: str) -> str | None:
    """The other language that most of a sample is in, if any. Short lines are read together."""
    pieces = pl.Series(textwrap.wrap(_sample(texts), _ENOUGH)[:40], dtype=pl.String)
    found = Counter(map(base_language, filter(None, other_language_in_file(pieces, language))))
    return next((code for code, count in found.items() if 2 * count > len(pieces)), None)


def is_rather_in(texts: pl.Series, language: str, other: str) -> bool:
    """Whether a sample is far likelier to be in one of two languages than in the other."""
    are_twins = any({language, other} <= twins for twins in _TWINS)
    if len((sample := _sample(texts)).encode()) < _SHORTEST or are_twins or not can_identify(other):
        return False
    chances = Counter[str]()
    for label, chance in _identifier().rank(sample):
        chances[base_language(label)] += chance
    return chances.most_common(1)[0][0] == language and chances[language] > 10 * chances[other]


def _sample(texts: pl.Series) -> str:
    return " ".join(texts.gather_every(len(texts) // 200 + 1).str.head(_ENOUGH))


def in_other_han(text: str, language: str) -> str | None:
    """`zh-Hant` for traditional characters where simplified ones are wanted, and the reverse."""
    script = likely_script(language)
    if script not in ("Hans", "Hant"):
        return None
    han = [character for character in text if "\u4e00" <= character <= "\u9fff"]
    own, other = ("gb2312", "big5") if script == "Hans" else ("big5", "gb2312")
    foreign = sum(not c.encode(own, "ignore") and bool(c.encode(other, "ignore")) for c in han)
    if foreign < max(2, len(han) / 10):  # a name may have one
        return None
    return "zh-Hant" if script == "Hans" else "zh-Hans"


class ForeignLines:
    """Finds the lines in another language among millions, by identifying only the suspects.

    The first lines that prove to be in the language supply its common words. A later line that
    has enough of these is not looked at. Give it the blocks of one `Tokeniser`, in order.
    """

    def __init__(self, language: str) -> None:
        self._language = language
        self._uses = np.zeros(0, np.int64)  # of each token, in lines known to be in the language
        self._known_lines = 0

    def find(self, texts: pl.Series, tokens: IdLists, is_word: NDArray[np.bool_]) -> pl.Series:
        foreign = np.zeros(len(texts), np.bool_)
        words = _count_in_each(tokens, is_word)
        long_enough = np.flatnonzero(words >= _FEWEST_WORDS)
        if not len(long_enough) or not can_identify(self._language):
            return pl.Series(foreign)
        self._uses = np.pad(self._uses, (0, len(is_word) - len(self._uses)))
        if self._known_lines < _KNOWN_LINES:
            rows = long_enough[:: 1 + len(long_enough) // _KNOWN_LINES]
            own = rows[other_language(texts.gather(rows), self._language).is_null().to_numpy()]
            self._uses += np.bincount(tokens.take(own).ids, minlength=len(is_word))
            self._known_lines += len(own)
        common = _count_in_each(tokens, is_word & (self._uses >= 2))
        suspects = long_enough[(common < _COMMON_SHARE * words)[long_enough]]
        found = other_language(texts.gather(suspects), self._language)
        foreign[suspects] = found.is_not_null().to_numpy()
        return pl.Series(foreign)


def _count_in_each(tokens: IdLists, wanted: NDArray[np.bool_]) -> NDArray[np.int64]:
    running = np.concatenate([[0], np.cumsum(wanted[tokens.ids], dtype=np.int32)])
    return np.diff(running[tokens.offsets])


def load_identifier_early() -> None:
    """Another thread can spend the time of the first unpacking. A failure shows on first use."""

    def load() -> None:
        with suppress(MissingPartError):
            _identifier()

    Thread(target=load).start()


def _identifier() -> Any:
    with _loading:
        return load_identifier()
