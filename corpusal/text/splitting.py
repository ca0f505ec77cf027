"""Paragraphs into sentences."""

import re
from itertools import accumulate

import polars as pl

from corpusal.text.languages import base_language
from corpusal.text.messages import find_codes

_PARAGRAPH_SHARE = 0.3
# Languages that write "12th" as "12."
_ORDINAL_STOP = "bs cs da de et eu fi fo hr hu is lv nb nn no pl sk sl sr tr".split()  # noqa: SIM905
_SHORT_WORD = re.compile(r"(?<![^\s(])[^\s\d(]{1,6}\.$")
_ONE_LETTER = re.compile(r"(?<!\S)[\u0590-\u08ff]\.$")  # a title, in Hebrew or Arabic script
_OWN_FULL_STOP = re.compile("[।۔።]")
_PARTICLE_AFTER_QUOTE = re.compile("[」』）”](?:と|って|など|[をがはのにでも])")


def split_paragraphs(paragraphs: pl.Series, language: str, *, every_cut: bool = False) -> pl.Series:
    """A list of sentences for each cleaned paragraph; a blank one gives one blank sentence.

    A fragment is worse than two sentences in one, so doubtful cuts are made only with `every_cut`.
    """
    from sentencex import segment

    base = base_language(language)

    def sentences(paragraph: str) -> list[str]:
        parts: list[str] = segment(base, paragraph)
        if len(parts) > 1 and not every_cut:
            parts = _without_doubtful_cuts(parts, base)
        return [sentence for part in parts if (sentence := part.strip())] or [""]

    return pl.Series([sentences(text) for text in paragraphs], dtype=pl.List(pl.String))


def look_like_paragraphs(texts: pl.Series) -> bool:
    """Whether many of the lines are long and hold several sentences."""
    texts = texts.filter(texts != "").head(2000)
    several = texts.str.contains(r"\p{Ll}{3}[.!?][\"”’»)]? \p{Lu}|[。！？].{5}")
    return (several & (texts.str.len_bytes() > 100)).sum() > _PARAGRAPH_SHARE * len(texts)


def _without_doubtful_cuts(parts: list[str], language: str) -> list[str]:
    paragraph = "".join(parts)
    uncut, has_capitals = _uncut_spans(paragraph), paragraph != paragraph.lower()
    joined = parts[:1]
    for cut, part in zip(accumulate(map(len, parts)), parts[1:], strict=False):
        before, after = joined[-1].rstrip()[-20:], part.lstrip()
        if (
            any(start < cut < end for start, end in uncut)
            or (has_capitals and after[:1].islower())
            or _PARTICLE_AFTER_QUOTE.match(before[-1:] + after)
            or _ends_in_abbreviation(before, after, language)
        ):
            joined[-1] += part
        else:
            joined.append(part)
    return joined


def _ends_in_abbreviation(before: str, after: str, language: str) -> bool:
    if _SHORT_WORD.search(before) and (after[:1].isdigit() or _OWN_FULL_STOP.search(after)):
        return True
    is_ordinal = language in _ORDINAL_STOP and re.search(r"(?<![\d.,:])\d{1,3}\.$", before)
    return bool(is_ordinal or _ONE_LETTER.search(before))


def _uncut_spans(text: str) -> list[tuple[int, int]]:
    """Each code, and all that lies between a tag and its end, or inside an ICU choice."""
    codes = find_codes(text)
    spans = [(code.start, code.end) for code in codes]
    if choices := [code for code in codes if code.kind == "choice"]:
        spans.append((choices[0].start, choices[-1].end))
    opened: dict[str, int] = {}
    for code in codes:
        name = re.split(r"[\s>]", code.text[1:])[0] if code.kind == "tag" else code.text[0]
        if name == "]" or name.startswith("/"):
            spans.append((opened.pop(name[1:] or "[", code.start), code.end))
        else:
            opened[name] = code.start
    return spans
