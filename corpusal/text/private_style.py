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
LEAST, _MOST = -2, 5
SOMEBODY = 8  # the line speaks of a person, as interface strings and manuals do not

# The points for each word of a list, and how many words count. They are rounded from a logistic
# regression of made-up tickets and notes against news, debates and papers.
_POINTS = {
    "trade": (1.7, 4),
    "people": (0.8, 2),
    "talk": (0.8, 3),
    "public": (-2.0, 3),
    "formal": (-0.6, 4),
}
_SHORT, _LONG = 80, 180  # bytes
_FULL_NAME = r"[a-z],? [A-Z][a-z]+ [A-Z][a-z]+[,.]|[A-Z][a-z]+ [A-Z][a-z]+,? [a-z]{2}"


@cache
def _patterns(language: str) -> dict[str, str]:
    """By kind of word. Empty for a language without lists."""
    lists = tomllib.loads(files("corpusal.text").joinpath("private_style.toml").read_text("utf-8"))

    def pattern(word: str, kind: str) -> str:
        if word.endswith("*") or not word[-1].isascii():
            return word.rstrip("*")
        return word + "(?:e?[sd]|ing)?" * (kind in ("trade", "public")) + r"(?-u:\b)"

    return {
        kind: "(?i)(?:^|[ '’(¿¡-])(?:{})".format(
            "|".join(pattern(word, kind) for word in words[language].split()).replace("_", " ")
        )
        for kind, words in lists.items()
        if language in words
    }


def styles(texts: pl.Series, has_sign: pl.Series, language: str) -> NDArray[np.int8]:
    """For speed, a long line is read only if it `has_sign`, such as a word of the trade."""
    language = base_language(language)
    found, words = np.zeros(len(texts), np.int8), _patterns(language)
    if not words:
        return found
    sizes = texts.str.len_bytes()
    is_read = has_sign | (sizes <= _SHORT)
    middling = (~is_read & (sizes <= _LONG)).arg_true()
    is_read.scatter(middling.filter(texts.gather(middling).str.contains(words["trade"])), True)
    lines, size = texts.filter(is_read), sizes.filter(is_read).to_numpy()

    def has(pattern: str) -> NDArray[np.bool_]:
        return lines.str.contains(pattern).to_numpy()

    counts = {kind: lines.str.count_matches(words[kind]).to_numpy() for kind in _POINTS}
    points = 1 - np.minimum(size, 200) / 45 - (size < 25) + has("^[a-z]") - 2 * has('["“”«»]')
    for kind, (each, most) in _POINTS.items():
        points += each * np.minimum(counts[kind], most)
    is_of_somebody = (counts["people"] > 0) | (has(_FULL_NAME) & (language != "de"))
    found[is_read.to_numpy()] = points.round().clip(LEAST, _MOST) - LEAST + SOMEBODY * is_of_somebody
    return found
