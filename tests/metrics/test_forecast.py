import numpy as np
import pytest

from corpusal.metrics.forecast import LearningCurve

WORDS = 10_000.0 * np.arange(6)


def measured(truth, noise, chance):
    scores = truth + chance.normal(0, noise, len(truth))
    draws = scores[:, None] + chance.normal(0, noise, (len(truth), 1000))
    return LearningCurve(WORDS[: len(truth)], scores, draws)


@pytest.mark.parametrize(
    "curve",
    [
        lambda words: 5 * np.log(words + 8000),
        lambda words: 40 - 3000 / np.sqrt(words + 20_000),
        lambda words: 20 + words / 10_000,
        lambda words: 30 + 0 * words,
    ],
    ids=["logarithm", "power", "line", "flat"],
)
def test_the_interval_holds_the_true_gain_nearly_always(curve):
    chance, truth = np.random.default_rng(1), curve(WORDS)
    gains = [measured(truth[:5], 0.3, chance).gain(*WORDS[4:]) for _ in range(40)]
    assert sum(gain.low <= truth[5] - truth[4] <= gain.high for gain in gains) >= 34
    mean = np.mean([gain.value for gain in gains])  # every shape bends, so a line is underrated
    assert mean == pytest.approx(truth[5] - truth[4], rel=0.25, abs=0.05)


def test_the_resolution_is_that_of_a_paired_test():
    curve = measured(np.zeros(4), 0.5, np.random.default_rng(1))
    assert curve.resolution == pytest.approx(1.96 * 0.5 * 2**0.5, rel=0.1)


def test_equal_scores_without_noise_forecast_themselves():
    curve = LearningCurve(WORDS[:3], np.full(3, 7.0), np.full((3, 1000), 7.0))
    assert list(vars(curve.score(90_000)).values()) == pytest.approx([7, 7, 7], abs=1e-3)


def test_a_curve_that_no_shape_fits_has_a_vague_forecast():
    gain = measured(np.array([0.5, 0.6, 0.66, 0.7, 72]), 0.005, np.random.default_rng(1)).gain(
        *WORDS[4:]
    )
    assert gain.high - gain.low > 10
