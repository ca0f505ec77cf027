"""The labeled pairs nearest to a sentence, by the cosine of their words' IDF weights."""

import numpy as np
import polars as pl

from corpusal.text.words import space_characters

# A word in more sentences than this says little, and would make each search read them all.
_COMMONEST = 50_000


class Retriever:
    def __init__(self, sources: pl.Series) -> None:
        self._size = len(sources)
        words = _words(sources).to_frame("word").with_row_index("row").explode("word").drop_nulls()
        lists = words.group_by("word").agg("row").filter(pl.col("row").list.len() <= _COMMONEST)
        counts = lists["row"].list.len().to_numpy().astype(np.int64)
        self._places = {word: place for place, word in enumerate(lists["word"])}
        self._starts = np.concatenate([[0], counts.cumsum()])
        self._rows = lists["row"].explode().drop_nulls().to_numpy()
        self._weights = np.log1p(self._size / counts) ** 2
        self._norms = np.sqrt(np.bincount(self._rows, self._weights.repeat(counts), self._size))

    def nearest(self, sources: pl.Series, count: int) -> list[list[int]]:
        """For each, the rows of up to `count` that share a word with it, the nearest first."""
        return [self._nearest(words, count) for words in _words(sources).to_list()]

    def _nearest(self, words: list[str], count: int) -> list[int]:
        places = np.array([self._places[word] for word in words if word in self._places], np.int64)
        if not len(places):
            return []
        starts, ends = self._starts[places], self._starts[places + 1]
        found = np.concatenate([self._rows[a:b] for a, b in zip(starts, ends, strict=True)])
        rows, which = np.unique(found, return_inverse=True)
        shared = np.bincount(which, self._weights[places].repeat(ends - starts))
        cosines = np.round(shared / self._norms[rows], 9)  # so that ties go to the earlier pair
        return list(map(int, rows[np.argsort(-cosines, kind="stable")[:count]]))


def _words(texts: pl.Series) -> pl.Series:
    words = space_characters(pl.col("text").str.to_lowercase()).str.extract_all(r"\w+")
    return texts.to_frame("text").select(words.list.unique(maintain_order=True)).to_series()
