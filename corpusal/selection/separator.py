"""A linear support vector machine that tells a sample from a pool, and scores lines out of fold.

All folds are fitted at once, by conjugate gradients on the squared hinge loss.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from corpusal.selection.bags import joined, matrix
from corpusal.text.idlists import IdLists

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Floats = NDArray[np.float32]

_FOLDS, _STEPS = 8, 16
_COST = 1.5  # of an error on a line of the sample; all the pool's lines together weigh as much


@dataclass(frozen=True)
class Separator:
    weights: Floats  # (features, folds), stems included; line x is left out of fold x % folds
    intercepts: Floats  # (folds,)
    squares: Floats  # what each feature adds to a line's squared length

    @classmethod
    def fit(
        cls, pool: IdLists, sample: IdLists, stems: NDArray[np.int32], keys: NDArray[np.int64]
    ) -> Self:
        """Both hold distinct feature ids. A feature with a stem, from 1 in `stems`, also counts as
        that stem. `keys` number the pool's lines."""
        from scipy.sparse import hstack

        lines, sizes = joined([pool, sample]), [len(pool), len(sample)]
        has, to_stem = matrix(lines, len(stems)), IdLists(np.arange(len(stems) + 1), stems)
        has = hstack([has, has @ matrix(to_stem, stems.max() + 1)], format="csr")
        counts = np.bincount(has.indices, minlength=has.shape[1])
        rarity = (1 + np.log((1 + len(lines)) / (1 + counts))).astype(np.float32)
        counts[len(stems)] = rarity[len(stems)] = 0  # the stem 0 is none
        squares = rarity[: len(stems)] ** 2 + rarity[len(stems) + stems] ** 2
        norms = _norms(matrix(lines, len(stems)), squares)
        has.data *= rarity[has.indices] / norms.repeat(np.diff(has.indptr))
        seen = np.flatnonzero(counts)
        rows = hstack([has[:, seen], np.ones((len(lines), 1), np.float32)], format="csr")

        folds = np.concatenate([keys, np.arange(len(sample))]) % _FOLDS
        costs = np.repeat([_COST * len(sample) / len(pool), _COST], sizes)[:, None]
        costs = (costs * (folds[:, None] != np.arange(_FOLDS))).astype(np.float32)
        found = _descend(rows, np.repeat(np.array([-1, 1], np.float32), sizes)[:, None], costs)
        weights = np.zeros((len(rarity), _FOLDS), np.float32)
        weights[seen] = found[:-1] * rarity[seen, None]
        return cls(weights[: len(stems)] + weights[len(stems) + stems], found[-1], squares)

    def score(self, lines: IdLists, keys: NDArray[np.int64] | None = None) -> NDArray[np.float64]:
        """Each line's score by the fold that did not learn from it. Higher is like the sample."""
        folds = (np.arange(len(lines)) if keys is None else keys) % _FOLDS
        has = matrix(lines, len(self.squares))
        sums = (has @ self.weights)[np.arange(len(lines)), folds]
        return np.asarray(sums / _norms(has, self.squares) + self.intercepts[folds], np.float64)


def _norms(has: csr_array, squares: Floats) -> Floats:
    return np.asarray(np.sqrt(has @ squares + np.float32(1e-9)))


def _descend(rows: csr_array, signs: Floats, costs: Floats) -> Floats:
    """For each column of `costs`, the w with the least |w|²/2 + Σ cost max(1 − sign w·row, 0)²."""

    def dot(one: Floats, other: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->j", one, other))

    weights, direction, before = np.zeros((3, rows.shape[1], _FOLDS), np.float32)
    errors, tiny = np.ones_like(costs), np.float32(1e-20)
    for step in range(_STEPS):
        curvature = 2 * costs * (errors > 0)
        gradient = weights - rows.T @ (curvature * errors * signs)
        if step:  # Polak and Ribière's rule
            direction *= np.maximum(dot(gradient, gradient - before), 0) / (
                dot(before, before) + tiny
            )
        direction -= gradient
        change, before = signs * (rows @ direction), gradient
        bend = dot(direction, direction) + dot(curvature * change, change) + tiny
        length = -dot(gradient, direction) / bend
        weights += length * direction
        errors -= length * change
    return np.asarray(weights)
