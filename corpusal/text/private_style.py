"""How much a line reads like a part of a ticket, a chat or a note, and not like news or debate.

Such lines are short and informal, and their words are those of `private_style.toml`.
"""

import tomllib
from functools import cache
from importlib.resources import files

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.text.languages import base_language

# A style is a line's points above `LEAST`, which public prose has, plus `SOMEBODY` if that applies.
LEAST, _MOST = -3, 4
SOMEBODY = 8  # the line speaks of a person, as interface strings and manuals do not
WINDOW = 8  # lines
ENOUGH = {3: 6, 4: 6, WINDOW: 5}  # points, by the number of lines that they are added over

# The points for each word of a list, and how many words count. All points are adapted from a
# logistic regression of made-up tickets and notes against news and debates.
_POINTS = {
    "trade": (1.7, 4),
    "people": (0.3, 2),
    "talk": (0.5, 3),
    "public": (-1.4, 3),
    "formal": (-0.6, 4),
    "opening": (-1.4, 1),
}
_MARKS = {"^[a-z]": 1.0, '["“”«»`]': -1.2, " - |;": -0.7}
_BRIEF, _SHORT, _LONG = 65, 120, 200  # bytes
_NAME_OR_NUMBER = "[a-z,] [A-Z][a-z]|^[a-z]|[0-9]{3}"
_CALENDAR = "[A-Z][a-z]+(?:day|uary|ember|tober)|March|April|May|June|July|August"
_FULL_NAME = r"[a-z],? [A-Z][a-z]+ [A-Z][a-z]+[,.]|[A-Z][a-z]+ [A-Z][a-z]+,? [a-z]{2}"


@cache
def style_lists() -> dict[str, dict[str, str]]:
    return tomllib.loads(files("corpusal.text").joinpath("private_style.toml").read_text("utf-8"))


@cache
def _patterns(language: str) -> dict[str, str]:
    """By kind of word."""
    found = {}
    for kind, lists in style_lists().items():
        words = lists.get(language, "").split()
        # Only ASCII has a quick test for the end of a word.
        stems = [word for word in words if word[-1] == "*" or not word[-1].isascii()]
        whole = "|".join(word for word in words if word not in stems)
        ending = "(?:e?[sd]|ing)?" * (kind in ("trade", "public"))
        either = "|".join((rf"(?:{whole}){ending}(?-u:\b)", *(stem.rstrip("*") for stem in stems)))
        flags = "i-u" if either.isascii() else "i"
        start = "^" if kind == "opening" else "(?:^|[ '’(¿¡-])"
        found[kind] = f"{start}(?{flags}:{either.replace('_', ' ')})"
    return found


def styles(texts: pl.Series, has_sign: pl.Series, language: str) -> NDArray[np.int8]:
    """For lines in order. Reading all would be slow, so long ones are taken for public prose."""
    found, language = np.zeros(len(texts), np.int8), base_language(language)
    if language not in style_lists()["trade"] or texts.is_empty():
        return found
    words, signs = _patterns(language), has_sign.to_numpy()
    sizes = np.minimum(texts.str.len_bytes().to_numpy().astype(np.int32), _LONG)
    # A short line says much among long ones, and little among subtitles or interface strings.
    usual = _window_means(sizes, 201)[100:-100]
    points = np.interp(usual, (30, 80), (0.6, 2.2)) - sizes / 29 - (sizes < 25)

    def add(kind: str, chosen: NDArray[np.bool_]) -> NDArray[np.uint32]:
        (each, most), counts = _POINTS[kind], texts.filter(chosen).str.count_matches(words[kind])
        points[chosen] += each * np.minimum(counts.to_numpy(), most)
        return counts.to_numpy()

    is_short = (
        signs | (sizes <= _BRIEF) | in_windows(_window_means(sizes, WINDOW) <= _SHORT, WINDOW)
    )
    has_trade = signs.copy()
    has_trade[is_short] |= add("trade", is_short) > 0
    # The other words bring a line one point or so.
    is_read = np.zeros(len(texts), bool)
    for width, enough in ENOUGH.items():
        hopeful = window_sums(points.clip(LEAST, _MOST) + 1 + signs, width) >= enough
        is_read |= in_windows(hopeful & (window_sums(has_trade, width) > 0), width)
    if not is_read.any():
        return found
    lines = texts.filter(is_read)
    is_of_somebody = add("people", is_read) > 0
    is_of_somebody |= lines.str.contains(_FULL_NAME).to_numpy() & (language != "de")
    # Short lines with no name or number among them are a phrase book.
    may_name = np.zeros(len(texts), bool)
    may_name[is_read] = (
        lines.str.replace_all(_CALENDAR, "X").str.contains(_NAME_OR_NUMBER).to_numpy()
    )
    is_of_somebody &= ((usual > _BRIEF) | (window_sums(may_name, 201)[100:-100] > 0))[is_read]
    for kind in ("talk", "public", "formal", "opening"):
        add(kind, is_read)
    for pattern, each in _MARKS.items():
        points[is_read] += each * lines.str.contains(pattern).to_numpy()
    found[is_read] = points[is_read].round().clip(LEAST, _MOST) - LEAST + SOMEBODY * is_of_somebody
    return found


def _window_means(values: NDArray[np.int32], width: int) -> NDArray[np.float64]:
    return window_sums(values, width) / window_sums(np.ones_like(values), width)


def window_sums(values: NDArray[np.generic], width: int) -> NDArray[np.float64]:
    """The sum of each window that overlaps the values, so `width - 1` more than there are."""
    sums = np.cumsum(np.pad(values, (width, width - 1)), dtype=np.float64)
    return sums[width:] - sums[:-width]


def in_windows(chosen: NDArray[np.bool_], width: int) -> NDArray[np.bool_]:
    """Whether each line is in one of the `chosen` windows of `window_sums`."""
    return window_sums(chosen, width)[width - 1 : 1 - width] > 0
