"""Finds dev and test text inside other segments, whatever their case, spacing and punctuation.

A *piece* is a guarded segment, or one of its sentences. A long piece counts wherever it stands. A
short one counts only as a whole sentence or quotation, and "Thank you." never does.
"""

import re
from itertools import accumulate

import polars as pl

from corpusal.text.keys import loose_key
from corpusal.text.messages import without_tags
from corpusal.text.splitting import split_paragraphs
from corpusal.text.words import count_words

_SHORT = 3, 12  # the fewest words, and bytes of the loose key, of a piece that counts at all
_LONG = 6, 30  # and of one that counts anywhere
_MAY_HOLD_SENTENCES = r"[.!?…][\p{Pf}\"')]* \S|[。！？।؟].."
_BOUNDARY = re.compile(r"[.!?…:;\"“”„«»‘()\[\]。！？：，「」।؟—]| '|' | [-–] ")
_PREFIX = 24  # characters; a search for these alone keeps the automaton small


class QuotationFinder:
    def __init__(self, guarded: pl.DataFrame, language: str) -> None:
        """`guarded` has the `guarded_id` and the `source` of each segment."""
        guarded = guarded.with_columns(source=without_tags(guarded["source"]))
        several = guarded.filter(pl.col("source").str.contains(_MAY_HOLD_SENTENCES))
        if several.height:
            sentences = split_paragraphs(several["source"], language, every_cut=True)
            guarded = pl.concat([guarded, several.with_columns(source=sentences).explode("source")])
        words, size = count_words(pl.col("source")), pl.col("piece").str.len_bytes()
        self._pieces = (
            guarded.with_columns(piece=loose_key(pl.col("source")))
            .filter(words >= _SHORT[0], size >= _SHORT[1])
            .select(
                "guarded_id",
                "piece",
                is_long=(words >= _LONG[0]) & (size >= _LONG[1]),
                prefix=pl.col("piece").str.head(_PREFIX),
            )
            .unique()
        )
        self._prefixes = self._pieces["prefix"].unique().to_list()

    def find(self, segments: pl.DataFrame) -> pl.DataFrame:
        """The `sentence_id` and `guarded_id` of each find.

        `segments` has `sentence_id`, `source` and `loose_key`.
        """
        if not self._prefixes:
            return segments.select("sentence_id", guarded_id="sentence_id").clear()
        found = (
            segments.select(
                "sentence_id",
                "source",
                "loose_key",
                prefix=pl.col("loose_key").str.extract_many(self._prefixes, overlapping=True),
            )
            .filter(pl.col("prefix").list.len() > 0)
            .explode("prefix")
            .join(self._pieces, on="prefix")
            .filter(pl.col("loose_key").str.contains(pl.col("piece"), literal=True))
        )
        is_sure = pl.col("is_long") | (pl.col("piece") == pl.col("loose_key"))
        short = found.filter(~is_sure)
        found = pl.concat([found.filter(is_sure), short.filter(_stand_alone(short))])
        return found.select("sentence_id", "guarded_id").unique()


def _stand_alone(finds: pl.DataFrame) -> pl.Series:
    """Whether each `piece` starts and ends where a sentence or a quotation of its `source` does."""
    sources = without_tags(finds["source"])
    parts = pl.Series([_BOUNDARY.split(text) for text in sources], dtype=pl.List(pl.String))
    key = pl.element().str.replace(r"^[^\p{L}\p{N}\p{S}]*$", "")
    answers = []
    for keys, piece in zip(parts.list.eval(loose_key(key)).to_list(), finds["piece"], strict=True):
        whole, edges = "".join(keys), {0, *accumulate(map(len, keys))}
        answers.append(
            any(whole.startswith(piece, at) and at + len(piece) in edges for at in edges)
        )
    return pl.Series(answers, dtype=pl.Boolean)
