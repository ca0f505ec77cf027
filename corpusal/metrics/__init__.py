"""Translation quality: BLEU, chrF, TER and BEER, with intervals and paired tests.

Start at `scoring.score_translations`. This module has no heavy imports, so the names load quickly.
"""

from dataclasses import dataclass

METRIC_LABELS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "beer": "BEER"}
# How much of a test set's source side the labeled set covers. These need no model.
COVERAGE_LABELS = {"word_coverage": "Word coverage", "ngram_coverage": "N-gram coverage"}
OWN = "own:"  # starts the signature of a metric of the user's


def label_of(metric: str) -> str:
    return (METRIC_LABELS | COVERAGE_LABELS).get(metric, metric.upper())


def lower_is_better(metric: str, signature: str) -> bool:
    return metric == "ter" or "|better:lower" in signature


def places_for(metric: str, score: float, usual: int) -> int:
    """The decimal places to show. A metric of the user's may run from 0 to 1, and need two more."""
    is_own = metric not in METRIC_LABELS | COVERAGE_LABELS
    return usual + 2 * (is_own and abs(score) < 2)


@dataclass(frozen=True)
class Score:
    """One metric on one test set, on 0 to 100 (TER can pass 100) or on its own scale."""

    value: float
    low: float  # with `high`, the 95% bootstrap interval over test sentences
    high: float
    signature: str
    p_value: float | None = None  # of the difference from a baseline, where one was given
