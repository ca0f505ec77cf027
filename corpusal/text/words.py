"""Words as a vendor bills them."""

import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from corpusal.text.messages import MARK, MAY_HAVE_CODES, prose_of

# Scripts written without spaces, with their punctuation. A character keeps its combining marks.
UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65]"
)
ETHIOPIC_SPACE = "\u1361"
_WORD = rf"{UNSPACED}|[\p{{L}}\p{{N}}][^ ]*"
# Texts that may not have one word more than they have spaces.
_NOT_PLAIN = rf"{MAY_HAVE_CODES}|{UNSPACED}|{ETHIOPIC_SPACE}|(?:^| )[^ \p{{L}}\p{{N}}]+(?: |$)"
# Scripts whose sentences follow each other without a space.
_NO_SPACE_AFTER = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def only(texts: pl.Expr, wanted: pl.Expr) -> pl.Expr:
    """With the other texts emptied, so that a slow pattern runs on few. Nulls would not do:
    polars goes on matching the text beneath them."""
    return pl.when(wanted).then(texts).otherwise(pl.lit(""))


def space_characters(texts: pl.Expr) -> pl.Expr:
    """Put spaces around each character of a script that has none, and for Ethiopic's `፡`."""
    unspaced = texts.str.contains(f"{UNSPACED}|{ETHIOPIC_SPACE}")
    spaced = only(texts, unspaced).str.replace_all(rf"{UNSPACED}\p{{M}}*", " $0 ")
    spaced = spaced.str.replace_all(f"[ {ETHIOPIC_SPACE}]+", " ").str.strip_chars(" ")
    return pl.when(unspaced).then(spaced).otherwise(texts)


def count_words(texts: pl.Expr) -> pl.Expr:
    """Words between spaces in cleaned text, or characters where the script has no spaces.

    Only prose counts, and a word has a letter or a digit: `({name}),` and a lone dash are none.
    A text that has nothing else counts as one, since scores are per word.
    """
    return texts.map_batches(_count_words, pl.Int32, is_elementwise=True)


def _count_words(texts: pl.Series) -> pl.Series:
    counts = (texts != "").cast(pl.Int32) + _count_spaces(texts)
    rows = texts.str.contains(_NOT_PLAIN).arg_true()
    if not rows.is_empty():
        spaced = space_characters(pl.lit(prose_of(texts.gather(rows), MARK)))
        counts.scatter(rows, pl.select(spaced.str.count_matches(_WORD).clip(1)).to_series())
    return counts.cast(pl.Int32)


def _count_spaces(texts: pl.Series) -> pl.Series:
    """Four times as fast as `str.count_matches`."""
    joined = np.frombuffer(texts.str.join("").cast(pl.Binary).item(), np.uint8)
    ends = texts.str.len_bytes().fill_null(0).to_numpy().cumsum(dtype=np.int64)
    return pl.Series(np.diff(np.flatnonzero(joined == ord(" ")).searchsorted(ends), prepend=0))


def join_sentences(sentences: Iterable[str]) -> str:
    """Tools that split a unit often drop the space between its sentences."""
    parts: list[str] = []
    for sentence in filter(None, sentences):
        seam = parts[-1][-1] + sentence[0] if parts else " "
        if not (seam[0].isspace() or seam[-1].isspace() or _NO_SPACE_AFTER.search(seam)):
            parts.append(" ")
        parts.append(sentence)
    return "".join(parts)
