"""Finds a glossary's terms in sources, and their translations in targets."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import polars as pl

from corpusal.text.languages import base_language
from corpusal.text.messages import MARK, prose_of
from corpusal.text.number_words import locale_of
from corpusal.text.words import UNSPACED

# Korean has spaces, but writes a particle onto its noun.
_CHARACTER = rf"[{UNSPACED}\p{{Hangul}}]"
_WORD = rf"{_CHARACTER}\p{{M}}*|[\w--{_CHARACTER}]+|\S"
_HIRAGANA_ENDING = re.compile(r"(?<=[^ぁ-ゖ])[ぁ-ゖー]+$")
_ACRONYM = r"^(?:\p{Lu}[.&]?){2,5}$"
_STEM = 0.6  # of a word's letters: "válv" of "válvula", "configur" of "configuración"
_SHORT = 3  # letters


@dataclass(frozen=True)
class Term:
    source: str
    targets: tuple[str, ...]  # any of them will do

    def __str__(self) -> str:
        return f"{self.source} = {' / '.join(self.targets)}"


@dataclass(frozen=True)
class _Entry:
    term: Term
    words: list[str]  # folded
    acronym: list[str] | None  # its words as they must be written


def find_terms(glossary: pl.DataFrame, sources: pl.Series, language: str) -> list[list[Term]]:
    """The terms of each source, in its order. `glossary` has a `source` and a `target` a row.

    A term counts as whole words, inflected or not, and in any case unless it is an acronym.
    Of two that overlap, the longer is taken.
    """
    glossary = glossary.with_columns(written=_words(glossary["source"]))
    glossary = glossary.filter(pl.col("written").list.len() > 0)
    if glossary.is_empty() or sources.is_empty():
        return [[] for _ in sources]
    written = _words(sources)
    folded, glossary = _folded(written), glossary.with_columns(words=_folded(glossary["written"]))
    stems = _stems(folded, glossary["words"], language)
    texts, glossary = _key(folded, stems), glossary.with_columns(key=_key(glossary["words"], stems))
    found = texts.str.extract_many(glossary["key"].unique().to_list(), overlapping=True).to_list()
    entries = _entries(glossary, {key for keys in found for key in keys})
    longest_ending = 1 if base_language(language) == "en" else 2
    return [
        _longest_first(text, {key: entries[key] for key in keys}, words, cased, longest_ending)
        for text, keys, words, cased in zip(
            texts, found, folded.to_list(), written.to_list(), strict=True
        )
    ]


def missing_terms(
    glossary: pl.DataFrame, sources: pl.Series, targets: pl.Series, language: str
) -> list[list[Term]]:
    """The terms of each source for which its target has no translation, even an inflected one.

    `language` is that of the sources.
    """
    found = find_terms(glossary, sources, language)
    translations = {each for terms in found for term in terms for each in term.targets}
    wanted = pl.Series(list(translations), dtype=pl.String)
    is_unspaced = wanted.str.contains(UNSPACED)
    signs = dict(zip(wanted, map(_signs, _bare(wanted), is_unspaced), strict=True))

    def has(text: str, translation: str) -> bool:
        return all(any(sign in text for sign in word) for word in signs[translation])

    return [
        [term for term in terms if not any(has(f" {text}", each) for each in term.targets)]
        for terms, text in zip(found, _bare(prose_of(targets)), strict=True)
    ]


def _words(texts: pl.Series) -> pl.Series:
    # NFKC would spell ™ as letters of the word before it.
    plain = prose_of(texts.fill_null(""), MARK).str.replace_all(r"[™℠]", "®").str.normalize("NFKC")
    plain = plain.str.replace_all(r"\p{Cf}", "").str.replace_many({"-": " ", "‐": " ", "’": "'"})
    return plain.str.extract_all(_WORD)


def _folded(words: pl.Series) -> pl.Series:
    # By way of capitals, ß is ss, and Greek's two sigmas and Turkish's two i's are one letter.
    capitals = pl.element().str.to_lowercase().str.to_uppercase().str.replace_all("I\u0307", "I")
    return words.list.eval(capitals.str.to_lowercase())


def _stems(texts: pl.Series, terms: pl.Series, language: str) -> dict[str, str]:
    """Snowball's stems, if it knows the language, of the words that begin alike on both sides."""
    import snowballstemmer

    name = locale_of("en").languages.get(base_language(language), "?").split()[0].lower()
    if name not in snowballstemmer.algorithms():
        return {}
    ours, theirs = (side.explode().drop_nulls().unique() for side in (texts, terms))
    shared = set(ours.str.head(_SHORT)) & set(theirs.str.head(_SHORT))
    words = [word for word in {*ours, *theirs} if word[:_SHORT] in shared and len(word) >= _SHORT]
    return dict(zip(words, snowballstemmer.stemmer(name).stemWords(words), strict=True))


def _key(words: pl.Series, stems: dict[str, str]) -> pl.Series:
    """Each stem between two marks, so that only whole words can match: `<shut><off><valv>`."""
    stem = pl.element().replace(stems) if stems else pl.element()
    return words.list.eval("\x02" + stem + "\x03").list.join("")


def _entries(glossary: pl.DataFrame, keys: set[str]) -> dict[str, list[_Entry]]:
    """By key. A glossary that is in capitals throughout does not show which are acronyms."""
    source = pl.col("source")
    is_acronym = source.str.contains(_ACRONYM)
    in_capitals = source.str.contains(r"\p{Lu}{6}").any() & ~source.str.contains(r"\p{Ll}").any()
    used = (
        glossary.with_columns(acronym=pl.when(is_acronym & ~in_capitals).then("written"))
        .filter(pl.col("key").is_in(keys))
        .group_by("key", "words", "acronym", maintain_order=True)
        .agg(pl.first("source"), pl.col("target").unique(maintain_order=True))
    )
    entries = defaultdict(list)
    for key, words, acronym, term, targets in used.iter_rows():
        entries[key].append(_Entry(Term(term, tuple(targets)), words, acronym))
    return entries


def _longest_first(
    text: str,
    entries: dict[str, list[_Entry]],
    words: list[str],
    written: list[str],
    longest_ending: int,
) -> list[Term]:
    """`text` is the key of a source, which has these folded and `written` words."""
    hits = []
    for key, own in entries.items():
        at = -1
        while (at := text.find(key, at + 1)) >= 0:
            first = text.count("\x02", 0, at)
            for entry in own:
                span = slice(first, first + len(entry.words))
                if _fits(entry, words[span], written[span], longest_ending):
                    is_exact = entry.words == words[span]
                    rank = -len(entry.words), -len(key), not is_exact, not entry.acronym, first
                    hits.append((rank, range(span.start, span.stop), entry.term))
    taken: set[int] = set()
    places = {}
    for _, covered, term in sorted(hits, key=lambda hit: hit[0]):
        if taken.isdisjoint(covered):
            taken.update(covered)
            places[covered.start] = term
    return list(dict.fromkeys(places[place] for place in sorted(places)))


def _fits(entry: _Entry, words: list[str], written: list[str], longest_ending: int) -> bool:
    """A stemmer also joins "setting" and "set", so a word may lose only a short ending."""
    if entry.acronym:
        return written == entry.acronym
    return all(
        word.startswith(own[: max(_SHORT, len(own) - longest_ending)])
        for own, word in zip(entry.words, words, strict=True)
    )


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
