"""Intervals and paired tests by resampling test sentences (Koehn, 2004).

The draws, the percentiles and the p-value are sacreBLEU's, so `--confidence` and `--paired-bs`
there give the same figures.
"""

from collections.abc import Callable

import numpy as np

from corpusal.metrics.base import Floats

RESAMPLES = 1000
_SEED = 12345


def resample(value: Callable[[Floats], float], statistics: Floats) -> Floats:
    """(RESAMPLES,) scores. The draws are the same for every system, so scores pair by index."""
    sentences = len(statistics)
    random = np.random.default_rng(_SEED)
    scores = np.empty(RESAMPLES)
    for draw in range(RESAMPLES):
        times_drawn = np.bincount(random.integers(sentences, size=sentences), minlength=sentences)
        scores[draw] = value(times_drawn @ statistics)
    return scores


def interval(resampled: Floats) -> tuple[float, float]:
    """The middle 95%."""
    ordered = np.sort(resampled)
    tail = len(ordered) // 40
    return float(ordered[tail]), float(ordered[-1 - tail])


def paired_p_value(difference: float, resampled_differences: Floats) -> float:
    """How often the choice of test sentences alone would give so large a difference.

    Ties count, which sacreBLEU's do not: it calls two equal systems significantly different.
    """
    sizes = np.abs(resampled_differences)
    as_large = np.count_nonzero(sizes - sizes.mean() >= abs(difference))
    return float(as_large + 1) / (len(sizes) + 1) if difference else 1.0
