"""Whole words, where they stand, and which of them a model has never seen.

Moses tokens will not do here: a replacement has to go back into the sentence as it was written.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from corpusal.text.languages import base_language
from corpusal.text.words import UNSPACED

_GAP = r"\s—–…"
_CHUNK = rf"[^{_GAP}]+[{_GAP}]*|[{_GAP}]+"
_LETTERS = rf"[\p{{L}}\p{{M}}\u200c\u200d--{UNSPACED}]"
_QUOTES = r"\"'“”„‘’‚«»‹›"
# Letters and the punctuation of prose, so that numbers, addresses and placeholders are no words.
# An elided article (l'homme) and a possessive (dog's) stay outside.
_WORD = (
    rf"^(?<lead>[{_QUOTES}(¿¡]*(?:(?i:[cdjlmnst]|qu)['’])?)"
    rf"(?<text>{_LETTERS}+(?:[-'’]{_LETTERS}+)*?)"
    rf"(?:['’]s)?[{_QUOTES}).,;:!?।؟،]*[{_GAP}]*$"
)
_ENDS_SENTENCE = rf"[.!?:…][{_QUOTES})]*\s*$|^[^\p{{L}}\p{{N}}]*$"
_CAPITALISED = r"^\p{Lu}[^\p{Lu}]*$"
CAPITAL_NOUNS = ("de", "lb")
_BLOCK = 100_000  # sentences


def fold(texts: pl.Expr) -> pl.Expr:
    return texts.str.to_lowercase().str.replace_all("’", "'", literal=True)


def find_words(sentences: Sequence[str] | pl.Series) -> pl.DataFrame:
    """A row for each word, in order: `row`, `start`, `text`, `word` (folded) and `initial`."""
    chunk, row = pl.col("chunk"), pl.col("row")
    chunks = (
        pl.DataFrame({"chunk": pl.Series(sentences, dtype=pl.String).str.extract_all(_CHUNK)})
        .with_row_index("row")
        .explode("chunk")
        .drop_nulls()
    )
    parsed = (
        chunks.select(chunk.unique())
        .with_columns(parts=chunk.str.extract_groups(_WORD))
        .unnest("parts")
        .with_columns(
            word=fold(pl.col("text")),
            lead=pl.col("lead").str.len_chars(),
            length=chunk.str.len_chars().cast(pl.Int64),
            final=chunk.str.contains(_ENDS_SENTENCE),
        )
    )
    opens = (row != row.shift(1)).fill_null(True)
    passed = pl.col("length").cum_sum() - pl.col("length")
    return (
        chunks.join(parsed, on="chunk", how="left", maintain_order="left")
        .select(
            "row",
            start=passed - pl.when(opens).then(passed).forward_fill() + pl.col("lead"),
            text="text",
            word="word",
            initial=opens | pl.col("final").shift(1),
        )
        .drop_nulls("word")
    )


def count_words(sentences: pl.Series) -> pl.DataFrame:
    """The `count` of each `word`, also of one beside a tag, a slash or a number."""
    sentences = sentences.str.replace_all(rf"[^{_LETTERS}'’-]+", " ")
    counts = [
        find_words(sentences.slice(start, _BLOCK)).group_by("word").len("count")
        for start in range(0, len(sentences) or 1, _BLOCK)
    ]
    return pl.concat(counts).group_by("word").sum()


def find_names(words: pl.DataFrame) -> frozenset[str]:
    """Words that have a capital more often than not, where their place does not ask for one."""
    capital = pl.col("text").str.contains(r"\p{Lu}")
    votes = words.with_columns(
        vote=pl.when(~capital).then(-1).when(~pl.col("initial")).then(1).otherwise(0)
    )
    return frozenset(votes.group_by("word").agg(pl.sum("vote")).filter(pl.col("vote") > 0)["word"])


@dataclass(frozen=True)
class Vocabulary:
    """The words that a model knows."""

    known: frozenset[str]
    names: frozenset[str]
    language: str

    @classmethod
    def learn(
        cls,
        training: pl.DataFrame,
        text: pl.DataFrame,
        language: str,
        *,
        max_count: int = 0,
        listed: Iterable[str] = (),
    ) -> "Vocabulary":
        """`training` is from `count_words`. `text` is from `find_words`, and identifies names."""
        known = training.filter(pl.col("count") > max_count)["word"]
        return cls(frozenset(known).union(listed), find_names(text), base_language(language))

    def knows(self, phrase: str) -> bool:
        return self.known.issuperset(phrase.lower().replace("’", "'").split())

    def unknown(self, words: pl.DataFrame) -> pl.DataFrame:
        """The rows of `find_words` that are unknown, and no name or symbol."""
        text, word = pl.col("text"), pl.col("word")
        words = words.join(self._known, on="word", how="anti", maintain_order="left")
        names = [each for each in words["word"].unique() if each in self.names]
        may_have_capital = pl.col("initial") & ~word.is_in(names)
        return words.filter(
            text.str.len_chars() > 1,
            ~text.str.contains(r"\p{Lu}")
            | text.str.contains(_CAPITALISED)
            & (may_have_capital | (self.language in CAPITAL_NOUNS)),
        )

    @cached_property
    def _known(self) -> pl.DataFrame:
        return pl.DataFrame({"word": list(self.known)}, schema={"word": pl.String})
