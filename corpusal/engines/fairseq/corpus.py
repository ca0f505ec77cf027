"""Parallel text as token ids, and the order in which training sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from corpusal.engines.batching import length_sorted_batches
from corpusal.engines.fairseq.network import EOS, UNKNOWN
from corpusal.engines.fairseq.subwords import Subwords

_ROWS_AT_ONCE = 20_000

Batch = list[int]


@dataclass(frozen=True)
class Side:
    """Sentence n is `ids[starts[n] : starts[n + 1]]`, with its end token."""

    ids: NDArray[np.int32]
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]], dictionary: Any) -> "Side":
        """From pieces. One that is spelt like a special token is unknown."""
        found = map(dictionary.indices.get, chain.from_iterable(sentences), repeat(UNKNOWN))
        ends = np.fromiter(map(len, sentences), np.int64).cumsum()
        ids = np.insert(np.fromiter(found, np.int32).clip(UNKNOWN), ends, EOS)
        return cls(ids, np.append(0, ends) + np.arange(len(ends) + 1))

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.starts)


@dataclass(frozen=True)
class Bitext:
    source: Side
    target: Side
    usable: NDArray[np.int64]  # the pairs that are not too long

    def batches(self, max_tokens: int, shuffle: Sequence[int] | None = None) -> list[Batch]:
        """One pass. With the seed `shuffle`, both their order and their members vary."""
        random = np.random.default_rng(shuffle or 0)
        rows = random.permutation(self.usable)
        source, target = self.source.lengths, self.target.lengths
        rows = rows[np.argsort(-target[rows], kind="stable")]  # less padding on the costly side
        lengths = np.maximum(source, target)[rows]
        batches = [rows[batch].tolist() for batch in length_sorted_batches(lengths, max_tokens)]
        return [batches[n] for n in random.permutation(len(batches))] if shuffle else batches

    def save(self, path: Path) -> None:
        sides = self.source.ids, self.source.starts, self.target.ids, self.target.starts
        np.savez(path, *sides, self.usable)

    @classmethod
    def load(cls, path: Path) -> "Bitext":
        with np.load(path) as file:
            arrays = [file[f"arr_{n}"] for n in range(5)]
        return cls(Side(*arrays[:2]), Side(*arrays[2:4]), arrays[4])


def encode_pairs(
    pairs: pl.DataFrame,
    subwords: Subwords,
    languages: tuple[str, str],
    dictionaries: Sequence[Any],
    max_length: int,
) -> Bitext:
    source, target = (
        _encode_side(pairs[column], subwords, language, dictionary)
        for column, language, dictionary in zip(
            ("source", "target"), languages, dictionaries, strict=True
        )
    )
    longest = np.maximum(source.lengths, target.lengths) - 1
    return Bitext(source, target, np.flatnonzero(longest <= max_length))


def _encode_side(texts: pl.Series, subwords: Subwords, language: str, dictionary: Any) -> Side:
    parts = [
        Side.of(subwords.encode(texts.slice(start, _ROWS_AT_ONCE).to_list(), language), dictionary)
        for start in range(0, len(texts) or 1, _ROWS_AT_ONCE)
    ]
    lengths = np.concatenate([[0], *(part.lengths for part in parts)])
    return Side(np.concatenate([part.ids for part in parts]), lengths.cumsum())
