"""The little that corpusal changes in a text: NFC, control characters and white space."""

import polars as pl

from corpusal.text.shortcuts import changed

# The control characters that separate words become a space; the others vanish.
_SPACE = r"[\s\x1c-\x1f]"
_BREAKING_SPACE = rf"[{_SPACE}--[\u00a0\u202f]]"
_COLOUR_CODE = r"\x1b\[[0-9;]*m"
_INVISIBLE = rf"{_COLOUR_CODE}|[[\p{{Cc}}\ufeff\ufffe\uffff]--{_SPACE}]"
# Latin letters and common punctuation are NFC as they stand, which spares most lines the work.
_MAY_NEED_CLEANING = r"[^ -~\u00a1-\u02ff\u2010-\u2027€]|  |^ | $"


def clean_sources(texts: pl.Series) -> pl.Series:
    """Sources identify sentences, so every kind of white space becomes a plain one."""
    return _clean(texts, rf"{_SPACE}{{2,}}|[{_SPACE}--[ ]]")


def clean_targets(texts: pl.Series) -> pl.Series:
    """A lone no-break space stays in a translation: it is typography that was paid for."""
    return _clean(texts, rf"{_SPACE}{{2,}}|[{_BREAKING_SPACE}--[ ]]")


def _clean(texts: pl.Series, spaces: str) -> pl.Series:
    def cleaned(suspects: pl.Series) -> pl.Series:
        visible = suspects.str.replace_all(_INVISIBLE, "").str.normalize("NFC")
        return visible.str.replace_all(spaces, " ").str.strip_chars()

    return changed(texts, texts.str.contains(_MAY_NEED_CLEANING), cleaned)
