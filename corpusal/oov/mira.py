"""Learning M from rankings by averaged MIRA, with the base model's weight frozen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from corpusal.oov.options import UNTRAINED, Floats, Options
from corpusal.oov.records import FEATURES

UNRANKED = 0

# The step is inversely proportional to ‖X_M‖, so a pair that the features hardly tell apart would
# throw M far away.
_MIN_NORM = 0.2
_DRAWS_PER_RANKING = 40  # pairs for each ranking
_MIN_DRAWS, _MAX_DRAWS = 2_000, 20_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """One ranker's clusters for one sentence."""

    options: Options
    ranks: NDArray[np.int64]  # (rows,): 1 to DISCARDED, or UNRANKED
    batch: int = 1
    ranker: str = ""

    def differences(self) -> Floats:
        """(pairs, 1 + FEATURES): Φ = F(better) − F(worse), for rows in different clusters."""
        rows = np.flatnonzero((self.ranks != UNRANKED) & ~self.options.paraphrase)
        better, worse = np.nonzero(self.ranks[rows, None] < self.ranks[rows])
        features = self.options.features[rows]
        return np.asarray(features[better] - features[worse])


def update(omega: Floats, phi: Floats) -> Floats:
    """Ω = Λ ⊕ M after one pair. Both have the base model's part first."""
    if omega @ phi >= 0:
        return omega
    x = 2 * phi
    x_m = np.concatenate(([0.0], x[1:]))
    if x_m @ x_m < _MIN_NORM**2:
        return omega
    tau = (1 - omega @ x) / (x_m @ x_m)
    return np.asarray(omega + tau * x_m)


def fit(rankings: Sequence[Ranking], *, without: Collection[str] = (), seed: int = 0) -> Floats:
    """M, the mean of the iterates. The features named in `without` keep a weight of 0."""
    pairs = [found for each in rankings if len(found := each.differences())]
    if not pairs:
        return UNTRAINED
    # Every ranking has the same weight, however many pairs it has.
    chances = np.concatenate([np.full(len(each), 1 / len(each)) for each in pairs]) / len(pairs)
    draws = min(max(_DRAWS_PER_RANKING * len(pairs), _MIN_DRAWS), _MAX_DRAWS)
    drawn = np.random.default_rng(seed).choice(np.concatenate(pairs), draws, p=chances)
    drawn[:, [1 + FEATURES.index(name) for name in without]] = 0
    omega = np.concatenate(([1.0], UNTRAINED))
    total = np.zeros_like(omega)
    for phi in drawn:
        omega = update(omega, phi)
        total += omega
    return total[1:] / draws


def count_pairs(rankings: Sequence[Ranking]) -> int:
    return sum(len(each.differences()) for each in rankings)
