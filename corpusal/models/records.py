"""What training, evaluating and simulating report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from corpusal.ledger.records import Batch
    from corpusal.metrics import Score
    from corpusal.store.experiments import ExperimentInfo
    from corpusal.store.models import ModelInfo

BASELINE = "random"  # the strategy that curves are compared with
CEILING = "ceiling"  # not a strategy: one model trained on everything


@dataclass(frozen=True)
class Rate:
    failed: int
    lines: int  # those that the check concerns, such as the lines with a placeholder

    def __str__(self) -> str:
        return f"{self.failed:,} of {self.lines:,} ({self.failed / self.lines:.1%})"


@dataclass(frozen=True)
class FailedLine:
    position: int  # in the test set
    source: str
    translation: str
    problem: str


@dataclass(frozen=True)
class OutputChecks:
    """What the checks on returns, and the glossary, find in a model's translations."""

    failed: Rate  # any check
    rates: Mapping[str, Rate]  # by check; none for one that has nothing to say
    worst: tuple[FailedLine, ...]


@dataclass(frozen=True)
class CheckedModel:
    """The last model of a curve."""

    test_set: str
    system: str  # the curve's name
    model: int
    checks: OutputChecks


@dataclass(frozen=True)
class Evaluation:
    """One model on one test set."""

    experiment: str
    model: int
    iteration: int
    test_set: str
    scores: Mapping[str, Score]
    trained_on: int = 0  # lines of the set; with any, the scores are in no curve or report
    checks: OutputChecks | None = None  # None where the translations are not stored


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
