"""Signs that a translation is wrong, short of reading it."""

import math
import re
import unicodedata
from collections import Counter

import polars as pl

from corpusal.text.identification import can_identify, other_language
from corpusal.text.junk import in_another_script

_LENGTH_RATIO = 2.5
_LENGTH_SLACK = 20  # characters: "OK" may well become "De acuerdo"
_NUMBER = re.compile(r"\d+(?:[.,'’٫٬\s]\d+)*")
_PLACEHOLDER = re.compile(
    r"\{\{?[\w.:]*\}\}?|\$\{\w+\}|%(?:\d+\$|\(\w+\))?\d*(?:\.\d+)?[sdif@](?![^\W\d])|</?\w+/?>"
)


def find_problems(
    sources: pl.Series, targets: pl.Series, source_language: str, language: str
) -> pl.Series:
    """For each pair, its problems in words, or null."""
    pairs = pl.DataFrame({"source": sources, "target": targets})
    found = pairs.select(
        source_length=_length(pl.col("source")),
        target_length=_length(pl.col("target")),
        script=in_another_script(pl.col("target"), language),
    )
    languages = other_language(targets, language) if can_identify(language) else [None] * len(pairs)
    problems = []
    for (source, target), (*lengths, script), rival in zip(
        pairs.iter_rows(), found.iter_rows(), languages, strict=True
    ):
        own = [
            _odd_length(*lengths),
            "numbers differ" if _numbers_differ(source, target) else None,
            "placeholders differ" if _placeholders(source) != _placeholders(target) else None,
            f"wrong language (reads as {rival})" if rival else "wrong language" if script else None,
        ]
        problems.append("; ".join(filter(None, own)) or None)
    return pl.Series(problems, dtype=pl.String)


def _length(texts: pl.Expr) -> pl.Expr:
    """In Latin letters, of which a Han character or a Hangul syllable is worth about three."""
    dense = texts.str.count_matches(r"[\p{Han}\p{Hangul}]")
    return texts.str.len_chars() + 2 * dense


def _odd_length(source: int, target: int) -> str | None:
    if abs(source - target) <= _LENGTH_SLACK or abs(math.log(target / source)) < math.log(
        _LENGTH_RATIO
    ):
        return None
    return f"odd length (much {'longer' if target > source else 'shorter'} than the source)"


def _numbers_differ(source: str, target: str) -> bool:
    """Whether a number of the source is lost. 1,000.5 is 1 000,5, and "two" may become 2."""

    def groups(text: str) -> Counter[str]:
        return Counter(_digits(run).lstrip("0") for run in re.findall(r"\d+", text))

    def wholes(text: str) -> Counter[str]:
        return Counter(_digits(number) for number in _NUMBER.findall(text))

    return bool(groups(source) - groups(target)) and bool(wholes(source) - wholes(target))


def _digits(text: str) -> str:
    return "".join(str(unicodedata.digit(c)) for c in text if c.isdecimal())


def _placeholders(text: str) -> Counter[str]:
    return Counter(_PLACEHOLDER.findall(text))
