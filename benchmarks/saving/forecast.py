"""The forecast from a simulation's first rounds, checked against its later ones.

    python benchmarks/saving/forecast.py DATA WORK

Run it again to resume. Each arm's curve is forecast from its first 3, 4 … models.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from corpora import CURVES, open_project

from corpusal.metrics.forecast import LearningCurve
from corpusal.planning.advice import FEWEST_MODELS

SIMULATION, ROUNDS = "curves", 7
POINTS = """
    SELECT e.strategy, p.metric, p.words_bought, p.value, p.resampled
    FROM private.measurement p JOIN private.experiment e ON e.id = p.experiment_id
    WHERE p.metric IN ('bleu', 'chrf')
    ORDER BY ALL
"""


def errors(words: np.ndarray, scores: np.ndarray, draws: np.ndarray) -> Iterator[dict[str, object]]:
    for known in range(FEWEST_MODELS, len(words)):
        curve = LearningCurve(words[:known], scores[:known], draws[:known])
        last, gain = scores[known - 1], scores[known - 1] - scores[known - 2]
        for ahead, truth in enumerate(scores[known:], 1):
            forecast = curve.score(words[known - 1 + ahead])
            yield {
                "rounds ahead": "1" if ahead == 1 else "2 to 5",
                "forecast": abs(forecast.value - truth),
                "same score": abs(last - truth),
                "same gain": abs(last + ahead * gain - truth),
                "bias": forecast.value - truth,
                "in the interval": forecast.low <= truth <= forecast.high,
                "its width": forecast.high - forecast.low,
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()

    rows = []
    for name, setting in CURVES.items():
        project = open_project(args.data, args.work, name)
        project.run_job("simulate", words=setting.words, rounds=ROUNDS, name=SIMULATION)
        for (_, metric), curve in project.sql(POINTS).group_by("strategy", "metric"):
            columns = (np.array(curve[c].to_list(), float) for c in curve.columns[2:])
            rows += [{"corpus": setting.title, "metric": metric} | row for row in errors(*columns)]
    groups = pl.DataFrame(rows).group_by("metric", "corpus", "rounds ahead")
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=160, float_precision=2):
        print(groups.agg(pl.len(), pl.all().mean()).sort("metric", "corpus", "rounds ahead"))


if __name__ == "__main__":
    main()
