"""What training, evaluating and simulating report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpusal.corpus.records import Batch
    from corpusal.metrics import Score
    from corpusal.store.experiments import ExperimentInfo
    from corpusal.store.models import ModelInfo

BASELINE = "random"  # the strategy that curves are compared with
CEILING = "ceiling"  # not a strategy: one model trained on everything


@dataclass(frozen=True)
class Evaluation:
    """One model on one test set."""

    experiment: str
    model: int
    iteration: int
    test_set: str
    scores: Mapping[str, Score]
    trained_on: int = 0  # lines of the set; with any, the scores are in no curve or report


@dataclass(frozen=True)
class Round:
    """What `iterate` did."""

    model: ModelInfo | None  # None while there is nothing to train on
    evaluations: tuple[Evaluation, ...]
    batch: Batch


@dataclass(frozen=True)
class Simulation:
    name: str
    labeled: int  # sentences at the start
    pool: int
    engine: str | None  # None where nothing is trained
    finished: bool
    arms: tuple[ExperimentInfo, ...]
