"""A sentence's unknown words, their replacements, and the features that need no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from corpusal.oov import english
from corpusal.oov.lexicons import Lexicon, NeighbourLexicon
from corpusal.oov.lsa import Lsa
from corpusal.oov.records import Candidate
from corpusal.oov.words import CAPITAL_NOUNS, Vocabulary, find_words

# With no list for the language, a word in this share of many sentences is a function word.
_FUNCTION_SHARE, _FUNCTION_COUNT = 0.05, 50


@dataclass(frozen=True)
class UnknownWord:
    """An unknown word in its sentence."""

    source: str
    start: int
    end: int
    word: str  # folded, as are its neighbours
    left: list[str]
    right: list[str]


class Proposer:
    """`text` is `find_words` of the domain's text. With no lexicon, neighbours are proposed."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        text: pl.DataFrame,
        lexicon: Lexicon | None,
        cache: Path | None = None,
    ) -> None:
        self.vocabulary, self._text, self._lexicon, self._cache = vocabulary, text, lexicon, cache

    def gaps(self, sentences: Sequence[str]) -> list[list[UnknownWord]]:
        """Each sentence's unknown words, from left to right."""
        words = find_words(sentences).with_columns(at=pl.int_range(pl.len()).over("row"))
        unknown = self.vocabulary.unknown(words)
        touched = words.join(unknown, on="row", how="semi", maintain_order="left")
        context = dict(touched.group_by("row").agg("word").iter_rows())
        gaps: list[list[UnknownWord]] = [[] for _ in sentences]
        for row, start, text, word, _, at in unknown.iter_rows():
            left, right = context[row][:at], context[row][at + 1 :]
            gaps[row].append(
                UnknownWord(sentences[row], start, start + len(text), word, left, right)
            )
        return gaps

    def replacements(self, gap: UnknownWord, *, paraphrases: bool = False) -> dict[str, int]:
        """The word's replacements that the model knows, each with its least distance."""
        lexicon = self._neighbours if paraphrases or self._lexicon is None else self._lexicon
        found: dict[str, int] = {}
        for other, distance in lexicon.replacements(gap.word, gap.left, gap.right):
            if self.vocabulary.knows(other):
                found[other] = min(distance, found.get(other, distance))
        return found

    def candidates(self, gap: UnknownWord, *, paraphrases: bool = False) -> list[Candidate]:
        """The word itself, then its replacements by distance, and then by context similarity."""
        written = gap.source[gap.start : gap.end]
        context = self._lsa.vector(self._content([*gap.left, *gap.right]))
        unknown = self._lsa.vector([gap.word])
        fit = float(unknown @ context)
        identity = Candidate(written, written, gap.source, 0, fit, 1.0, 0.0, 1, 0)
        others = []
        for other, distance in self.replacements(gap, paraphrases=paraphrases).items():
            words = other.lower().split()
            vector = self._lsa.vector(self._content(words) or words)
            cased = other[0].upper() + other[1:] if written[0].isupper() else other
            others.append(
                Candidate(
                    written,
                    cased,
                    self._rewrite(gap, cased),
                    distance,
                    csim=float(vector @ context),
                    dsim=float(vector @ unknown),
                    infoloss=1 - 1 / (distance + 1),
                    identity=0,
                    hypernym=int(distance > 0),
                )
            )
        return [identity, *sorted(others, key=lambda each: (each.distance, -each.csim))]

    def _rewrite(self, gap: UnknownWord, replacement: str) -> str:
        before = gap.source[: gap.start]
        if self.vocabulary.language == "en":
            before = english.fit_article(before, replacement)
        return before + replacement + gap.source[gap.end :]

    def _content(self, words: list[str]) -> list[str]:
        return [word for word in words if word not in self._function_words]

    @cached_property
    def _function_words(self) -> frozenset[str]:
        if self.vocabulary.language == "en":
            return english.FUNCTION_WORDS
        least = max(_FUNCTION_SHARE * self._text["row"].n_unique(), _FUNCTION_COUNT)
        spread = self._text.group_by("word").agg(pl.col("row").n_unique())
        return frozenset(spread.filter(pl.col("row") > least)["word"])

    @cached_property
    def _lsa(self) -> Lsa:
        return Lsa(self._text, self._cache)

    @cached_property
    def _neighbours(self) -> Lexicon:
        usable = self.vocabulary.known - self._function_words
        if self.vocabulary.language not in CAPITAL_NOUNS:
            usable -= self.vocabulary.names
        return NeighbourLexicon(self._text, usable)
