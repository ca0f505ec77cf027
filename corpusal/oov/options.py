"""Translations of a sentence's rewritings, with the paper's F = G ⊕ H for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from corpusal.oov.records import FEATURES, Candidate, Weights

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

UNTRAINED: Floats = np.zeros(len(FEATURES))


def as_vector(weights: Weights) -> Floats:
    return np.array([weights.values[name] for name in FEATURES])


@dataclass(frozen=True, eq=False)
class Options:
    """What a system may choose from for one unknown word: a row for each (r, t)."""

    source: str
    start: int
    end: int
    rows: tuple[Candidate, ...]  # each with its translation, score and clone
    paraphrase: Mask  # rows that only the paraphrase baseline may choose

    @property
    def word(self) -> str:
        return self.source[self.start : self.end].lower()

    @cached_property
    def texts(self) -> list[str]:
        return [row.translation or "" for row in self.rows]

    @cached_property
    def features(self) -> Floats:
        """(rows, 1 + FEATURES): the base model's score Λ·G, then H."""
        names = ("score", *FEATURES)
        return np.array([[getattr(row, name) for name in names] for row in self.rows], np.float64)

    def column(self, name: str) -> Floats:
        return self.features[:, ("score", *FEATURES).index(name)]

    @property
    def kept(self) -> Mask:
        return self.column("identity") > 0

    @property
    def replaced(self) -> Mask:
        return ~self.kept & ~self.paraphrase

    def scores(self, weights: Floats) -> Floats:
        """Λ·G + M·H"""
        return self.features[:, 0] + self.features[:, 1:] @ weights

    def best(self, among: Mask, *keys: NDArray[Any]) -> int:
        """The row of `among` with the highest keys, then score; if empty, the unchanged word's."""
        rows = np.flatnonzero(among)
        if not len(rows):
            rows, keys = np.flatnonzero(self.kept), ()
        order = np.lexsort([-key[rows] for key in (self.column("score"), *reversed(keys))])
        return int(rows[order[0]])

    def decide(self, weights: Floats, *, identity: bool = True) -> int:
        return self.best(~self.paraphrase if identity else self.replaced, self.scores(weights))

    def translated_as(self, rows: Sequence[int]) -> "Options":
        """Every row that has the translation of one of these."""
        texts = {self.texts[row] for row in rows}
        keep = [row for row, text in enumerate(self.texts) if text in texts]
        chosen = tuple(self.rows[row] for row in keep)
        return replace(self, rows=chosen, paraphrase=self.paraphrase[keep])
