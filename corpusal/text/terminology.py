"""Finds a glossary's terms in sources, and their translations in targets."""

import math
import re
from dataclasses import dataclass

import polars as pl

from corpusal.text.placeholders import PLACEHOLDER
from corpusal.text.words import UNSPACED

# Korean has spaces, but writes a particle onto its noun.
_CHARACTER = rf"[{UNSPACED}\p{{Hangul}}]"
_WORD = rf"{_CHARACTER}\p{{M}}*|[\w--{_CHARACTER}]+|\S"
_HIRAGANA_ENDING = re.compile(r"(?<=[^ぁ-ゖ])[ぁ-ゖー]+$")
_STEM = 0.6  # of a word's letters: "válv" of "válvula", "configur" of "configuración"
_SHORT = 3  # letters


@dataclass(frozen=True)
class Term:
    source: str
    targets: tuple[str, ...]  # any of them will do

    def __str__(self) -> str:
        return f"{self.source} = {' / '.join(self.targets)}"


def find_terms(glossary: pl.DataFrame, sources: pl.Series) -> list[list[Term]]:
    """The terms of each source, in its order. `glossary` has a `source` and a `target` a row.

    A term counts as whole words in any case. Of two that overlap, the longer is taken.
    """
    glossary = glossary.with_columns(key=_key(pl.col("source"))).filter(pl.col("key") != "")
    if glossary.is_empty():
        return [[] for _ in sources]
    texts = sources.to_frame("text").select(_key(pl.col("text")))["text"]
    found = texts.str.extract_many(glossary["key"].unique().to_list(), overlapping=True).to_list()
    used = glossary.filter(pl.col("key").is_in({key for keys in found for key in keys}))
    entries = used.group_by("key").agg(
        pl.first("source"), pl.col("target").unique(maintain_order=True)
    )
    terms = {key: Term(source, tuple(targets)) for key, source, targets in entries.iter_rows()}
    return [
        [terms[key] for key in _longest_first(text, keys)]
        for text, keys in zip(texts, found, strict=True)
    ]


def missing_terms(
    glossary: pl.DataFrame, sources: pl.Series, targets: pl.Series
) -> list[list[Term]]:
    """The terms of each source for which its target has no translation, even an inflected one."""
    found = find_terms(glossary, sources)
    translations = {each for terms in found for term in terms for each in term.targets}
    wanted = pl.Series(list(translations), dtype=pl.String)
    is_unspaced = wanted.str.contains(UNSPACED)
    signs = dict(zip(wanted, map(_signs, _bare(wanted), is_unspaced), strict=True))

    def has(text: str, translation: str) -> bool:
        return all(any(sign in text for sign in word) for word in signs[translation])

    return [
        [term for term in terms if not any(has(f" {text}", each) for each in term.targets)]
        for terms, text in zip(found, _bare(targets), strict=True)
    ]


def _key(texts: pl.Expr) -> pl.Expr:
    """Each word between two marks, so that only whole words can match: `<shut><off><valve>`."""
    # NFKC would spell ™ as letters of the word before it.
    plain = texts.str.replace_all(PLACEHOLDER, "\x01").str.replace_all(r"[™℠]", "®")
    plain = plain.str.normalize("NFKC").str.replace_all(r"\p{Cf}", "")
    # By way of capitals, ß is ss, and Greek's two sigmas and Turkish's two i's are one letter.
    folded = plain.str.to_lowercase().str.to_uppercase().str.replace_all("I\u0307", "I")
    words = folded.str.replace_many({"-": " ", "‐": " ", "’": "'"}).str.extract_all(_WORD)
    return words.list.eval("\x02" + pl.element() + "\x03").list.join("")


def _longest_first(text: str, keys: list[str]) -> list[str]:
    places = {}
    for key in sorted(set(keys), key=lambda key: (-len(key), text.find(key))):
        if (place := text.find(key)) >= 0:
            places[place] = key
            text = text.replace(key, " " * len(key))
    return [places[place] for place in sorted(places)]


def _bare(texts: pl.Series) -> pl.Series:
    """Words without case, accents or punctuation. Hangul is in letters, which endings change."""
    letters = texts.str.normalize("NFKD").str.to_uppercase().str.to_lowercase()
    letters = letters.str.replace_all(r"[\p{Mn}\p{Cf}]", "").str.replace_all("ς", "σ")
    return letters.str.replace_all(r"[\W_]+", " ")


def _signs(translation: str, is_unspaced: bool) -> list[tuple[str, ...]]:
    """For each word that matters, the pieces of text of which any one shows that it is there."""
    words = translation.split()
    if is_unspaced:
        return [(_HIRAGANA_ENDING.sub("", word),) for word in words]
    signs: list[tuple[str, ...]] = []
    for word in [word for word in words if len(word) > _SHORT] or words:  # not "de" or "la"
        stem = word[: max(_SHORT, math.ceil(_STEM * len(word)))]
        # A stem may follow a prefix or the first part of a compound. But in scripts with capitals,
        # which write their vowels, three letters are inside too many other words.
        is_common = len(stem) <= _SHORT and stem != stem.upper()
        signs.append((word, f" {stem}") if is_common else (stem,))
    return signs
