"""Other scripts' digits, full-width letters and typographic dashes, as patterns expect them."""

import unicodedata
from functools import cache

import polars as pl


def is_beyond_ascii(texts: pl.Series) -> pl.Series:
    """Ten times as fast as a pattern."""
    return texts.str.len_bytes() != texts.str.len_chars()


def in_plain_forms(texts: pl.Series) -> pl.Series:
    """Each character stays in its place, so a span of the result is a span of the text."""
    rows = is_beyond_ascii(texts).arg_true()
    rows = rows.filter(texts.gather(rows).str.contains(r"[[\d--[0-9]]＃-ｚ‐-–−]"))
    if rows.is_empty():
        return texts
    return texts.clone().scatter(rows, texts.gather(rows).str.replace_many(_forms()))


@cache
def _forms() -> dict[str, str]:
    digits = filter(str.isdecimal, map(chr, range(0x660, 0x1FBFA)))
    wide = [code for code in range(0x23, 0x7B) if chr(code) not in ",;?"]
    return {
        **{digit: str(unicodedata.decimal(digit)) for digit in digits},
        **{chr(code + 0xFEE0): chr(code) for code in wide},
        **dict.fromkeys("‐‑‒–−", "-"),
    }
