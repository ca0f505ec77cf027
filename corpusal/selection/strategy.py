"""What a selection strategy is."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import StrEnum
from typing import TYPE_CHECKING, Any, ClassVar, Self, get_type_hints

import numpy as np
from numpy.typing import NDArray

from corpusal.errors import UsageError
from corpusal.validation import check_keys

if TYPE_CHECKING:
    from corpusal.selection.basket import Basket
    from corpusal.selection.candidates import Candidates, Context

Scores = NDArray[np.float64]


class Need(StrEnum):
    EMBEDDINGS = "embeddings"
    MODEL = "a model"
    REVERSE_MODEL = "a reverse model"


@dataclass(frozen=True)
class Strategy(ABC):
    """Subclass it as a frozen dataclass: its fields, all with defaults, are its settings."""

    name: ClassVar[str]
    summary: ClassVar[str] = ""
    needs: ClassVar[frozenset[Need]] = frozenset()
    follows_sample: ClassVar[bool] = False  # whether it heeds `Context.sample`

    @abstractmethod
    def score(self, candidates: Candidates) -> Scores:
        """One finite score for each candidate. Higher is bought first."""

    def fill(self, basket: Basket, candidates: Candidates, scores: Scores) -> None:
        """Offer candidates from the top of the list. A greedy strategy overrides this."""
        for position in np.argsort(-scores, kind="stable").tolist():
            if basket.full:
                break
            basket.offer(position, scores[position])

    def check(self, context: Context) -> None:
        """Raise a `CorpusalError` that says what the strategy lacks. Must be quick."""
        return

    def basis(self, context: Context) -> Mapping[str, object]:
        """What the scores rest on beside settings, L and U, such as a model. It is signed."""
        return {}

    @property
    def is_greedy(self) -> bool:
        return type(self).fill is not Strategy.fill

    def settings(self) -> dict[str, Any]:
        return {_public(field.name): getattr(self, field.name) for field in fields(self)}

    @classmethod
    def configured(cls, settings: Mapping[str, Any]) -> Self:
        """Made from settings as TOML or the command line gives them."""
        names = {_public(field.name): field.name for field in fields(cls)}
        check_keys(settings, tuple(names), f"The strategy {cls.name}")
        kinds = get_type_hints(cls) if settings else {}
        return cls(
            **{names[key]: _typed(key, value, kinds[names[key]]) for key, value in settings.items()}
        )


def _public(field_name: str) -> str:
    return field_name.removesuffix("_")  # lambda_


def _typed(name: str, value: Any, annotation: Any) -> Any:
    kinds = getattr(annotation, "__args__", (annotation,))
    text = str(value).strip()
    if value is None and type(None) in kinds:
        return None
    if bool in kinds:
        if text.lower() not in ("true", "false"):
            raise UsageError(f"{name} must be true or false, not {value!r}.")
        return text.lower() == "true"
    for kind, wanted in ((float, "a number"), (int, "a whole number")):
        if kind in kinds:
            try:
                number = kind(text)
            except ValueError:
                number = np.nan
            if not np.isfinite(float(number)):
                raise UsageError(f"{name} must be {wanted}, not {value!r}.")
            return number
    return value
