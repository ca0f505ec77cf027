"""What the curves come to: the paper's Table 1, and the words that each strategy saves."""

import numpy as np
import polars as pl

from corpusal.metrics.bootstrap import interval, paired_p_value
from corpusal.models.records import BASELINE
from corpusal.reports.curves import Chart, Curve, Floats

SUMMARY_SCHEMA = pl.Schema(
    {
        "test_set": pl.String,
        "metric": pl.String,
        "strategy": pl.String,
        "seeds": pl.Int64,
        "rounds": pl.Int64,  # those that every strategy has finished, which `mean` is over
        "final": pl.Float64,  # after `rounds`, so that random's further purchases do not count
        "mean": pl.Float64,
        "gain": pl.Float64,  # mean, less random's
        "gain_low": pl.Float64,
        "gain_high": pl.Float64,
        "p_value": pl.Float64,
        "words_to_match": pl.Float64,  # random's score after `rounds`; null if it never did
        "saving": pl.Float64,  # as a share of the words that random needs for the same score
        "saving_low": pl.Float64,  # null where over 2.5% of the draws end no better than they start
        "saving_high": pl.Float64,
        "ceiling_share": pl.Float64,  # of all the pairs, to reach the score of training on all
        "lower_is_better": pl.Boolean,
    }
)


def summary_table(charts: list[Chart], against: str = BASELINE) -> pl.DataFrame:
    rows = [_summarise(chart, curve, against) for chart in charts for curve in chart.curves]
    finite = pl.when(pl.col(pl.Float64).is_finite()).then(pl.col(pl.Float64))
    return pl.DataFrame(rows, schema=SUMMARY_SCHEMA).with_columns(finite)


def _summarise(chart: Chart, curve: Curve, against: str) -> dict[str, object]:
    better = -1 if chart.lower_is_better else 1
    # Iteration 0 is left out: it is the same model for all, and nothing had been chosen yet.
    rounds = sorted(set.intersection(*(set(each.iteration) for each in chart.curves)) - {0})
    row: dict[str, object] = {
        "test_set": chart.test_set,
        "metric": chart.metric,
        "strategy": curve.strategy,
        "seeds": curve.seeds.max(),
        "rounds": len(rounds),
        "final": curve.value[-1],
        "lower_is_better": chart.lower_is_better,
    }
    if chart.ceiling is not None:
        pairs = _cost_to_reach(chart.ceiling.value[-1], curve.pairs, curve.value, better)
        row["ceiling_share"] = pairs / chart.ceiling.pairs[-1]
    if not rounds:
        return row
    row["final"] = _score_after(curve, rounds[-1])
    mean, mean_draws = _mean_over(curve, rounds)
    row["mean"] = mean
    baseline = next((each for each in chart.curves if each.strategy == against), None)
    if baseline is None:
        return row
    goal = _score_after(baseline, rounds[-1])
    row["words_to_match"] = _cost_to_reach(goal, curve.words, curve.value, better)
    if curve is not baseline:
        baseline_mean, baseline_draws = _mean_over(baseline, rounds)
        row["gain"] = gain = mean - baseline_mean
        gain_draws = mean_draws - baseline_draws
        row["gain_low"], row["gain_high"] = interval(gain_draws)
        row["p_value"] = paired_p_value(gain, gain_draws)
        row["saving"] = _saving(curve.words, curve.value, baseline.words, baseline.value, better)
        savings = [
            _saving(curve.words, ours, baseline.words, theirs, better)
            for ours, theirs in zip(curve.draws.T, baseline.draws.T, strict=True)
        ]
        row["saving_low"], row["saving_high"] = interval(np.array(savings))
    return row


def _score_after(curve: Curve, iteration: int) -> float:
    return float(curve.value[curve.iteration == iteration][-1])


def _mean_over(curve: Curve, rounds: list[int]) -> tuple[float, Floats]:
    chosen = np.isin(curve.iteration, rounds)
    return float(curve.value[chosen].mean()), curve.draws[chosen].mean(axis=0)


def _saving(
    words: Floats, scores: Floats, random_words: Floats, random_scores: Floats, better: int
) -> float:
    """At the worse of the two final scores, so that nothing is extrapolated.

    Random is charged only up to where it first had that score, as it may have levelled off. A
    strategy that ends behind it is charged all that it bought.
    """
    if better * scores[-1] < better * random_scores[-1]:
        goal, ours = scores[-1], float(words[-1])
    else:
        goal = random_scores[-1]
        ours = _cost_to_reach(goal, words, scores, better)
    theirs = _cost_to_reach(goal, random_words, random_scores, better)
    return 1 - ours / theirs if theirs else -np.inf


def _cost_to_reach(goal: float, costs: Floats, scores: Floats, better: int) -> float:
    """Where the straight lines between the points first reach `goal`; infinite if they never do."""
    reached = better * scores >= better * goal
    at = int(reached.argmax())
    if at == 0:
        return float(costs[0]) if reached[0] else np.inf
    share = (goal - scores[at - 1]) / (scores[at] - scores[at - 1])
    return float(costs[at - 1] + share * (costs[at] - costs[at - 1]))
