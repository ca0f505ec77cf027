"""The base class of metrics: per-sentence statistics, and a score of their sum."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
# One list of sentences for each translator, with None for a sentence that one did not translate.
References = Sequence[Sequence[str | None]]


class Metric(ABC):
    name: ClassVar[str]
    slow: ClassVar[bool] = False  # if so, a large test set is scored in several processes

    def __init__(self, language: str) -> None:
        self.language = language

    @abstractmethod
    def statistics(self, hypotheses: Sequence[str], references: References) -> Floats:
        """(sentences, statistics)."""

    @abstractmethod
    def value(self, total: Floats) -> float:
        """The score, on 0 to 100, of statistics summed over any choice of sentences."""

    @abstractmethod
    def signature(self, references: int) -> str:
        """The settings that reproduce the score, in sacreBLEU's signature format. `references` is
        -1 if their number varies."""
