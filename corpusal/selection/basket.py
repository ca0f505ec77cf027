"""A batch in the making. The basket, not the strategy, keeps to the budget."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

if TYPE_CHECKING:
    from corpusal.selection.candidates import Candidates

_ALL = slice(None)


@dataclass(frozen=True)
class Budget:
    amount: int
    unit: Literal["words", "sentences"]

    @classmethod
    def of(cls, words: int | None, sentences: int | None) -> Budget:
        """From whichever of the two is given."""
        return cls(int(words), "words") if words else cls(int(sentences or 0), "sentences")

    def __str__(self) -> str:
        return f"{self.amount:,} {self.unit if self.amount != 1 else self.unit[:-1]}"


class Basket:
    """Takes candidates, by position, that fit the budget and are no near-copy of anything owned."""

    def __init__(
        self,
        candidates: Candidates,
        budget: Budget,
        *,
        near_copies: bool = False,
        shares: np.ndarray | None = None,
    ) -> None:
        """`shares` says what part of its words each candidate is billed for."""
        count = len(candidates)
        self.near_copies = near_copies
        self.costs = candidates.words if budget.unit == "words" else np.ones(count, np.int32)
        self.shares, amount = shares, budget.amount
        if shares is not None:  # in hundredths of a word, and never free
            self.shares, amount = np.maximum(shares, 0.01), 100 * amount
            self.costs = np.ceil(100 * self.shares * self.costs - 1e-6).astype(np.int32)
        self.remaining = min(amount, int(self.costs.sum(dtype=np.int64)))
        # One sentence of a group is bought at most. closed[group] says that one is owned or taken.
        self.groups = np.arange(count)
        self.closed = np.zeros(count, np.bool_)
        if not near_copies:
            self.groups = np.unique(candidates.near_keys, return_inverse=True)[1]
            self.closed[self.groups[candidates.near_copy]] = True
        self.positions: list[int] = []
        self.scores: list[float] = []
        self._cheapest = int(self.costs.min()) if count else 1

    @property
    def full(self) -> bool:
        return self.remaining < self._cheapest

    def offer(self, position: int, score: float) -> bool:
        """Take the candidate if it may be bought, and say whether it was."""
        cost = int(self.costs[position])
        if cost > self.remaining or self.closed[self.groups[position]]:
            return False
        self.closed[self.groups[position]] = True
        self.remaining -= cost
        self.positions.append(int(position))
        self.scores.append(float(score))
        return True

    @contextmanager
    def limited_to(self, amount: int) -> Iterator[None]:
        """Meanwhile only so much of what remains may be spent."""
        kept = self.remaining - amount
        self.remaining = amount
        yield
        self.remaining += kept

    def wanted(self, positions: np.ndarray | slice = _ALL) -> np.ndarray:
        """For each candidate, or each of these, whether `offer` would take it now."""
        fits = self.costs[positions] <= self.remaining
        return np.asarray(fits & ~self.closed[self.groups[positions]])
