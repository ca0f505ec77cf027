"""Words as a vendor bills them."""

import re
from collections.abc import Iterable

import polars as pl

from corpusal.text.placeholders import has_placeholders, replace_placeholders

# Scripts written without spaces, with their punctuation. A character keeps its combining marks.
UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\u30fb\u30fc\uff01-\uff0f\uff1a-\uff20\uff5b-\uff65]"
)
# Scripts whose sentences follow each other without a space.
_NO_SPACE_AFTER = re.compile(r"[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")


def only(texts: pl.Expr, wanted: pl.Expr) -> pl.Expr:
    """With the other texts emptied, so that a slow pattern runs on few. Nulls would not do:
    polars goes on matching the text beneath them."""
    return pl.when(wanted).then(texts).otherwise(pl.lit(""))


def space_characters(texts: pl.Expr) -> pl.Expr:
    """Put spaces around each character of a script that has none."""
    unspaced = texts.str.contains(UNSPACED)
    spaced = only(texts, unspaced).str.replace_all(rf"{UNSPACED}\p{{M}}*", " $0 ")
    spaced = spaced.str.replace_all("  +", " ").str.strip_chars(" ")
    return pl.when(unspaced).then(spaced).otherwise(texts)


def count_words(texts: pl.Expr) -> pl.Expr:
    """Words between spaces in cleaned text, or characters where the script has no spaces.

    A placeholder is no word, with or without punctuation around it. A text that has nothing else
    counts as one, since scores are per word.
    """
    spaced = space_characters(texts)
    words = spaced.str.count_matches(" ", literal=True) + (spaced != "")
    suspects = only(texts, texts.str.contains("[{%]"))
    is_marked = has_placeholders(suspects)
    marked = space_characters(replace_placeholders(only(texts, is_marked), "\x01"))
    # `%d` and `({name}),` lose their pieces; `%s's` and a lone dash keep theirs.
    lone = marked.str.replace_all(r"[^ \p{L}\p{N}]*\x01[^ \p{L}\p{N}]*", "")
    real = lone.str.count_matches("[^ ]+")
    return pl.when(is_marked).then(real.clip(1)).otherwise(words).cast(pl.Int32)


def join_sentences(sentences: Iterable[str]) -> str:
    """Tools that split a unit often drop the space between its sentences."""
    parts: list[str] = []
    for sentence in filter(None, sentences):
        seam = parts[-1][-1] + sentence[0] if parts else " "
        if not (seam[0].isspace() or seam[-1].isspace() or _NO_SPACE_AFTER.search(seam)):
            parts.append(" ")
        parts.append(sentence)
    return "".join(parts)
