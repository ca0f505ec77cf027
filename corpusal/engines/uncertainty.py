"""Equations 1 to 6 of Zeng et al. (2019). The higher the score, the less sure the model."""

from collections.abc import Sequence

import numpy as np

from corpusal.engines.base import Floats, Hypothesis

SCORES = ("lc", "nse", "cs", "rttl")
N_BEST = 5
LEAST_COVERAGE = 1e-10  # keeps log 0 finite


def least_confidence(best: Hypothesis) -> float:
    """Equation 1: −log p(ŷ|x) / |ŷ|."""
    return -best.log_prob / best.length


def n_best_sequence_entropy(n_best: Sequence[Hypothesis]) -> float:
    """Equations 2 and 3: the entropy of the n best's probabilities, scaled to sum to 1."""
    log_p = np.array([hypothesis.log_prob for hypothesis in n_best])
    log_p = log_p[np.isfinite(log_p)]  # 0 log 0 = 0
    log_share = log_p - np.logaddexp.reduce(log_p)
    return float(-np.sum(np.exp(log_share) * log_share))


def coverage_sampling(attention: Floats) -> float:
    """Equation 4: −Σⱼ log min(Σᵢ αᵢⱼ, 1) / |x|, for attention α of shape (|ŷ|, |x|)."""
    coverage = attention.sum(axis=0, dtype=np.float64)
    return float(-np.log(coverage.clip(LEAST_COVERAGE, 1)).sum() / max(len(coverage), 1))


def round_trip_likelihood(source_token_scores: Floats) -> float:
    """Equation 6: −log p_rev(x|ŷ) / |x|, from the reverse model's score for each token of x."""
    return float(-source_token_scores.mean(dtype=np.float64))
