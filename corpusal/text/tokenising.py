"""Moses tokens, at a fraction of the cost of sending every sentence through sacremoses.

Moses' rules rarely look past a space. So a sentence is cut into *pieces* at the spaces that no rule
crosses, and each distinct piece is tokenised once.
"""

import re
import sys
import unicodedata
from array import array
from functools import cache
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np
import polars as pl
import pyarrow.compute as pc
from numpy.typing import NDArray
from sacremoses import MosesPunctNormalizer, MosesTokenizer

from corpusal.text.idlists import IdLists
from corpusal.text.languages import base_language
from corpusal.text.messages import prose_of
from corpusal.text.shortcuts import changed, evaluated, is_ascii
from corpusal.text.words import space_characters

# Cleaned text has no control characters, which leaves these free as markers.
_GLUE, _FIRST, _LAST, _FENCE = "\x1f", "\x02", "\x03", "\x7f"
_QUOTE = "['`´‘’‚\"“”„«»]"
_ODD_START, _ODD_END = r"^[^\p{L}\p{N}]", r"[^\p{L}\p{N}.?!]$"
_MAY_NEED_MARKS = rf"\. | (?:{_QUOTE}|[.…])|{_ODD_START}|{_ODD_END}"
_PLAIN = re.compile("([A-Za-z][A-Za-z0-9-]*)([,;?!]?)")  # all languages' rules agree on these


class Pieces(NamedTuple):
    distinct: list[str]
    of_sentences: IdLists  # as positions in `distinct`


def cut_into_pieces(sentences: pl.Series) -> Pieces:
    """The part of tokenising that any thread can do. Only prose gives pieces."""
    text = (
        _mark_pieces(prose_of(sentences)).rechunk().to_arrow(compat_level=pl.CompatLevel.oldest())
    )
    pieces = pc.split_pattern(text, " ")
    encoded = pc.dictionary_encode(pieces.flatten())
    positions = IdLists(pieces.offsets.to_numpy(), encoded.indices.to_numpy())
    return Pieces(encoded.dictionary.to_pylist(), positions)


class Tokeniser:
    """Turns cleaned sentences into ids of its own `vocabulary`, which grows as it reads."""

    def __init__(self, language: str, *, case_fold: bool = True) -> None:
        language = base_language(language)
        self._normaliser = MosesPunctNormalizer(language)
        self._moses = _Moses(language)
        self._case_fold = case_fold
        self._pieces: dict[str, int] = {}  # each one's row in the table of their tokens
        self._offsets, self._tokens = array("q", [0]), array("i")
        self._is_word = np.zeros(0, np.bool_)
        self.vocabulary: dict[str, int] = {}

    def encode(self, sentences: pl.Series) -> IdLists:
        return self.encode_pieces(cut_into_pieces(sentences))

    def encode_pieces(self, pieces: Pieces) -> IdLists:
        distinct, sentences = pieces
        rows = np.fromiter(map(self._pieces.get, distinct, repeat(-1)), np.int32)
        new = [distinct[at] for at in np.flatnonzero(rows < 0)]
        self._learn(new)
        rows[rows < 0] = [self._pieces[piece] for piece in new]

        table = IdLists(np.array(self._offsets), np.array(self._tokens))
        tokens = table.take(rows).take(sentences.ids)
        return IdLists(tokens.offsets[sentences.offsets], tokens.ids)

    def is_word(self) -> NDArray[np.bool_]:
        """For each token of the vocabulary, whether it has letters and nothing but."""
        new = pl.Series(list(islice(self.vocabulary, len(self._is_word), None)), dtype=pl.String)
        self._is_word = np.append(
            self._is_word, new.str.contains(r"^[\p{L}\p{M}'-]*\p{L}\p{M}*$").to_numpy()
        )
        return self._is_word

    def _learn(self, pieces: list[str]) -> None:
        inner = []
        for piece in pieces:
            if plain := _PLAIN.fullmatch(piece):
                self._remember(piece, f"{plain[1]} {plain[2]}")
            elif piece.startswith(_FIRST) or piece.endswith(_LAST):
                fenced = f"{_FENCE} {piece} {_FENCE}"
                fenced = fenced.replace(f"{_FENCE} {_FIRST}", "").replace(f"{_LAST} {_FENCE}", "")
                self._remember(piece, self._tokenise(fenced).replace(_FENCE, ""))
            else:
                inner.append(piece)
        # One call for all: sacremoses spends more on a call than on a word.
        together = self._tokenise(f" {_FENCE} ".join(["", *inner, ""]))
        for piece, tokens in zip(inner, together.split(_FENCE)[1:-1], strict=True):
            self._remember(piece, tokens)

    def _tokenise(self, text: str) -> str:
        normalised = self._normaliser.normalize(text.replace(_GLUE, " "))
        return str(self._moses.tokenize(normalised, escape=False, return_str=True))

    def _remember(self, piece: str, tokens: str) -> None:
        vocabulary = self.vocabulary
        words = (tokens.casefold() if self._case_fold else tokens).split()
        self._pieces[piece] = len(self._pieces)
        self._tokens.extend([vocabulary.setdefault(word, len(vocabulary)) for word in words])
        self._offsets.append(len(self._tokens))


def _mark_pieces(texts: pl.Series) -> pl.Series:
    spaced = changed(texts, ~is_ascii(texts), lambda few: evaluated(few, space_characters))
    return changed(spaced, spaced.str.contains(_MAY_NEED_MARKS), _marked)


def _marked(texts: pl.Series) -> pl.Series:
    return (
        # The next word decides whether a full stop ends an abbreviation.
        texts.str.replace_all(". ", f".{_GLUE}", literal=True)
        # A rule for one quotation mark may use up the space that the next one needs.
        .str.replace_all(f" ({_QUOTE}|[.…])", f"{_GLUE}$1")
        # Punctuation is split differently at either end of a line.
        .str.replace(_ODD_START, f"{_FIRST}$0")
        .str.replace(_ODD_END, f"$0{_LAST}")
    )


@cache
class _Moses(MosesTokenizer):  # type: ignore[misc]
    """sacremoses, but combining marks and joiners stay inside their words."""

    PAD_NOT_ISALNUM: tuple[re.Pattern[str], str]

    def __init__(self, language: str) -> None:
        super().__init__(language)
        pattern, padded = self.PAD_NOT_ISALNUM
        no_mark = f"(?:(?<=[ -\u02ff])|(?<![{_marks()}]))"  # the short test spares the long one
        self.PAD_NOT_ISALNUM = re.compile(pattern.pattern + no_mark), padded
        self._lower, self._letters = frozenset(self.IsLower), frozenset(self.IsAlpha)

    # The originals build a set of every letter on each call.
    def islower(self, text: str) -> bool:
        return self._lower.issuperset(text)

    def isanyalpha(self, text: str) -> bool:
        return not self._letters.isdisjoint(text)


@cache
def _marks() -> str:
    characters = map(chr, range(min(sys.maxunicode, 0x1FFFF)))
    marks = (c for c in characters if unicodedata.category(c)[0] == "M")
    return "".join(c for c in marks if not "\ufe00" <= c <= "\ufe0f") + "\u200c\u200d"
