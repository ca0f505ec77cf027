"""What a selection strategy is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from corpusal.validation import validated

if TYPE_CHECKING:
    from corpusal.selection.basket import Basket
    from corpusal.selection.candidates import Candidates, Context

Scores = NDArray[np.float64]

_FIRST_RANKED = 10_000  # sentences


class Need(StrEnum):
    EMBEDDINGS = "embeddings"
    MODEL = "a model"
    REVERSE_MODEL = "a reverse model"


@dataclass(frozen=True)
class MadeBy:
    """The project's model or embedder behind a batch, whose output then explains each pick."""

    model: int | None = None
    embedder: str | None = None


@dataclass(frozen=True)
class Strategy(ABC):
    """Subclass it as a frozen dataclass: its fields, all with defaults, are its settings."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    needs: ClassVar[frozenset[Need]] = frozenset()
    follows_aim: ClassVar[bool] = False  # whether it heeds `Context.aim`

    @abstractmethod
    def score(self, candidates: Candidates) -> Scores:
        """One finite score for each candidate. Higher is bought first."""

    def fill(self, basket: Basket, candidates: Candidates, scores: Scores) -> None:
        """Offer candidates from the top of the list. A greedy strategy overrides this."""
        from corpusal.selection.greedy import best_of

        count = _FIRST_RANKED
        while len(rows := np.flatnonzero(basket.wanted())):  # the whole pool is seldom sorted
            rows, count = best_of(rows, scores, count)[0], 4 * count
            for position in rows[np.argsort(-scores[rows], kind="stable")].tolist():
                if basket.full:
                    break
                basket.offer(position, scores[position])

    def check(self, context: Context) -> None:
        """Raise a `CorpusalError` that says what the strategy lacks. Must be quick."""
        return

    def basis(self, context: Context) -> Mapping[str, object]:
        """What the scores rest on beside settings, L and U, such as a model. It is signed."""
        return {}

    def made_by(self, context: Context) -> MadeBy:
        return MadeBy()

    @property
    def is_greedy(self) -> bool:
        return type(self).fill is not Strategy.fill

    def settings(self) -> dict[str, Any]:
        return {field.name.removesuffix("_"): getattr(self, field.name) for field in fields(self)}

    @classmethod
    def configured(cls, settings: Mapping[str, Any]) -> Self:
        """Made from settings as TOML or the command line gives them."""
        return validated(cls, settings, f"The strategy {cls.name}")
