"""Translation quality: BLEU, chrF, TER and BEER, with intervals and paired tests.

Start at `scoring.score_translations`. This module has no heavy imports, so the names load quickly.
"""

from dataclasses import dataclass

METRIC_LABELS = {"bleu": "BLEU", "chrf": "chrF", "ter": "TER", "beer": "BEER"}
# How much of a test set's source side the labeled set covers. These need no model.
COVERAGE_LABELS = {"word_coverage": "Word coverage", "ngram_coverage": "N-gram coverage"}
LOWER_IS_BETTER = frozenset({"ter"})


@dataclass(frozen=True)
class Score:
    """One metric on one test set, on 0 to 100 (TER can pass 100)."""

    value: float
    low: float  # with `high`, the 95% bootstrap interval over test sentences
    high: float
    signature: str
    p_value: float | None = None  # of the difference from a baseline, where one was given
