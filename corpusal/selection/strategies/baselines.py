"""The paper's model-free strategies. The equations are in sql/dwds.sql and sql/sss.sql."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from corpusal.selection.candidates import Candidates, Context
from corpusal.selection.strategy import Scores, Strategy
from corpusal.validation import NonNegative


@dataclass(frozen=True)
class Random(Strategy):
    name = "random"
    summary = "A seeded random draw: the baseline to beat."

    def score(self, candidates: Candidates) -> Scores:
        # Drawn by id, so that a sentence's score does not hang on who else is a candidate; and anew
        # each iteration, or the long sentences that missed the last budget would lead the next.
        context = candidates.context
        generator = np.random.Generator(
            np.random.PCG64([context.seed, context.experiment.iteration])
        )
        return generator.random(int(candidates.ids[-1]) + 1)[candidates.ids]

    def basis(self, context: Context) -> Mapping[str, object]:
        return {"seed": context.seed}


@dataclass(frozen=True)
class DensityWeightedDiversity(Strategy):
    name = "dwds"
    summary = "Density weighted diversity: n-grams common in the pool and rare in labeled text."

    k: NonNegative = 1.0
    lambda_: NonNegative = 1.0

    def score(self, candidates: Candidates) -> Scores:
        return candidates.aggregate("dwds", **self.settings())


@dataclass(frozen=True)
class StaticSentenceSorting(Strategy):
    name = "sss"
    summary = "Static sentence sorting: pool counts of the n-grams that labeled text lacks."

    def score(self, candidates: Candidates) -> Scores:
        return candidates.aggregate("sss")
