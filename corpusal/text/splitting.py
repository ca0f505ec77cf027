"""Paragraphs into sentences."""

import polars as pl

from corpusal.text.languages import base_language

_PARAGRAPH_SHARE = 0.3


def split_paragraphs(paragraphs: pl.Series, language: str) -> pl.Series:
    """A list of sentences for each cleaned paragraph; a blank one gives one blank sentence."""
    from sentencex import segment

    base = base_language(language)

    def sentences(paragraph: str) -> list[str]:
        return [part for sentence in segment(base, paragraph) if (part := sentence.strip())] or [""]

    return pl.Series([sentences(text) for text in paragraphs], dtype=pl.List(pl.String))


def look_like_paragraphs(texts: pl.Series) -> bool:
    """Whether many of the lines are long and hold several sentences."""
    texts = texts.filter(texts != "").head(2000)
    several = texts.str.contains(r"\p{Ll}{3}[.!?][\"”’»)]? \p{Lu}|[。！？].{5}")
    return (several & (texts.str.len_bytes() > 100)).sum() > _PARAGRAPH_SHARE * len(texts)
