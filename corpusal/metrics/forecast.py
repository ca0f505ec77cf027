"""What more words will do for a score, from the scores so far.

A learning curve is taken to be  a + b·f(words + c).  f is a logarithm or a power that levels off,
and c is what the starting text or a pretrained model is worth, in words. A few points cannot tell
the shapes apart, so the forecast is a mixture of all, each weighted by how well it fits.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from corpusal.metrics.base import Floats

_POWERS = (0, 0.5, 1, 2)  # 0 is the logarithm
_HEAD_STARTS = np.geomspace(0.03, 100, 15)  # c, in steps between two points
# A point's noise, in times that of the test sentences alone. The last ones are for a curve that no
# shape fits, so that its forecast is vague and not wrong.
_LUCK = (1, 1.5, 2.25, 3.5, 5, 15, 50, 500, 5000)
_LUCK_PRIOR = (0.3, 0.3, 0.2, 0.12, 0.08, 1e-3, 1e-3, 1e-3, 1e-3)
_DRAWS = 4000


@dataclass(frozen=True)
class Estimate:
    """The median, and the middle 95%."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, draws: Floats) -> "Estimate":
        return cls(*map(float, np.quantile(draws, (0.5, 0.025, 0.975))))


class LearningCurve:
    """`words` rise. `draws` (points × draws) are the scores' paired bootstrap draws."""

    def __init__(self, words: Floats, scores: Floats, draws: Floats) -> None:
        differences = np.diff(draws, axis=0).std(axis=1)
        # The least change between two models that the test set can tell from none.
        self.resolution = 1.96 * float(np.median(differences[-3:]))
        noise = max(float(np.median(differences)) / np.sqrt(2), 1e-6 * (1 + np.abs(scores).max()))
        step = (words[-1] - words[0]) / (len(words) - 1)
        shapes = np.array(list(product(_POWERS, _HEAD_STARTS * step - words[0])))
        powers, starts = shapes[:, :1], shapes[:, 1:]

        # With flat priors on a and b, and f scaled to length 1, evidence is the residual's alone.
        shaped = _shape(words, powers, starts)
        centres = shaped.mean(axis=1, keepdims=True)
        lengths = np.linalg.norm(shaped - centres, axis=1, keepdims=True)
        centred = scores - scores.mean()
        slopes = (shaped - centres) / lengths @ centred
        residuals = (centred @ centred - slopes**2)[:, None]
        sigmas = noise * np.array(_LUCK)
        evidence = (
            np.log(_LUCK_PRIOR) - (len(words) - 2) * np.log(sigmas) - residuals / sigmas**2 / 2
        )
        weights = np.exp(evidence - evidence.max()).ravel()

        chance = np.random.default_rng(0)
        drawn = chance.choice(len(weights), _DRAWS, p=weights / weights.sum())
        which, luck = np.unravel_index(drawn, evidence.shape)
        errors = sigmas[luck] * chance.standard_normal((3, _DRAWS))
        self._shapes = powers[which], starts[which]
        self._slopes = (slopes[which] + errors[0]) / lengths[which, 0]
        self._levels = scores.mean() + errors[1] / np.sqrt(len(words))
        self._levels -= self._slopes * centres[which, 0]
        self._luck = errors[2]

    def score(self, words: float) -> Estimate:
        """What the same test set will show for a model of so many words."""
        return Estimate.of(self._curve(words) + self._luck)

    def gain(self, start: float, end: float) -> Estimate:
        """The change between two numbers of words, luck aside."""
        return Estimate.of(self._curve(end) - self._curve(start))

    def _curve(self, words: float) -> Floats:
        shaped = _shape(np.array([words]), *self._shapes)[:, 0]
        return np.asarray(self._levels + self._slopes * shaped)


def _shape(words: Floats, powers: Floats, starts: Floats) -> Floats:
    """(shapes × points)."""
    owned = np.maximum(words + starts, 1e-9)
    return np.where(powers == 0, np.log(owned), -(owned**-powers))
