"""A linear support vector machine that tells a sample from a pool, and scores lines out of fold.

It is fitted by dual coordinate descent on the squared hinge loss (Hsieh and others, 2008), in one
thread and in a fixed order, so a fit is the same on any number of cores.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from corpusal.text.idlists import IdLists

Floats = NDArray[np.float32]

_FOLDS, _PASSES = 8, 8
_COST = 0.5  # of an error on a line of the sample; all the pool's lines together weigh as much


@dataclass(frozen=True)
class Separator:
    weights: Floats  # (features, folds); line x is left out of fold x % folds
    rarity: Floats  # each feature's inverse document frequency

    @classmethod
    def fit(cls, pool: IdLists, sample: IdLists, features: int, keys: NDArray[np.int64]) -> Self:
        """Both hold distinct feature ids below `features`. `keys` number the pool's lines."""
        ids = np.concatenate([pool.ids, sample.ids])
        offsets = np.concatenate([pool.offsets, pool.offsets[-1] + sample.offsets[1:]])
        lines = len(pool) + len(sample)
        rarity = 1 + np.log((1 + lines) / (1 + np.bincount(ids, minlength=features)))
        rarity = rarity.astype(np.float32)
        folds = np.concatenate([keys, np.arange(len(sample))]) % _FOLDS
        order = np.random.default_rng(0).permutation(lines)
        return cls(_descend(offsets, ids, rarity, len(pool), folds, order, _COST), rarity)

    def score(self, lines: IdLists, keys: NDArray[np.int64] | None = None) -> NDArray[np.float64]:
        """Each line's score by the fold that did not learn from it. Higher is like the sample."""
        folds = (np.arange(len(lines)) if keys is None else keys) % _FOLDS
        return np.asarray(_score(lines.offsets, lines.ids, self.rarity, self.weights, folds))


@njit(cache=True, inline="always")
def _length(features: NDArray[np.int32], rarity: Floats) -> float:
    total = 1e-9
    for feature in features:
        total += rarity[feature] ** 2
    return float(np.sqrt(total))


@njit(cache=True, nogil=True)
def _descend(
    offsets: NDArray[np.int64],
    ids: NDArray[np.int32],
    rarity: Floats,
    pooled: int,
    folds: NDArray[np.int64],
    order: NDArray[np.int64],
    cost: float,
) -> Floats:
    """The first `pooled` lines are the pool's. The last row of the weights is the intercept."""
    weights = np.zeros((len(rarity) + 1, _FOLDS), np.float32)
    duals, steps = np.zeros((len(order), _FOLDS), np.float32), np.zeros(_FOLDS, np.float32)
    for _ in range(_PASSES):
        for x in order:
            own = ids[offsets[x] : offsets[x + 1]]
            sign, slack = 1, 0.5 / cost
            if x < pooled:
                sign, slack = -1, slack * pooled / (len(order) - pooled)
            length = _length(own, rarity)
            steps[:] = 0
            for feature in own:
                for fold in range(_FOLDS):
                    steps[fold] += weights[feature, fold] * rarity[feature]
            for fold in range(_FOLDS):
                margin = sign * (steps[fold] / length + weights[-1, fold])
                change = max((1 - margin - slack * duals[x, fold]) / (2 + slack), -duals[x, fold])
                change *= fold != folds[x]
                duals[x, fold] += change
                weights[-1, fold] += sign * change
                steps[fold] = sign * change / length
            for feature in own:
                for fold in range(_FOLDS):
                    weights[feature, fold] += steps[fold] * rarity[feature]
    return weights


@njit(cache=True, nogil=True)
def _score(
    offsets: NDArray[np.int64],
    ids: NDArray[np.int32],
    rarity: Floats,
    weights: Floats,
    folds: NDArray[np.int64],
) -> NDArray[np.float64]:
    scores = np.zeros(len(folds))
    for x, fold in enumerate(folds):
        own = ids[offsets[x] : offsets[x + 1]]
        for feature in own:
            scores[x] += weights[feature, fold] * rarity[feature]
        scores[x] = scores[x] / _length(own, rarity) + weights[-1, fold]
    return scores
