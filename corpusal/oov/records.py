"""The expert's result types. This module has no heavy imports."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from corpusal.metrics import Score

FEATURES = ("csim", "dsim", "infoloss", "identity", "hypernym", "clone")
DISCARDED = 5  # the paper's rank for a useless translation; the clusters are 1 to 4
SIMULATED = "simulated from references"


@dataclass(frozen=True)
class Candidate:
    """One replacement of one unknown word, with its features."""

    word: str
    replacement: str
    rewritten: str  # the sentence with the replacement in it
    distance: int  # hypernym links; 0 for a synonym
    csim: float
    dsim: float
    infoloss: float
    identity: int
    hypernym: int
    # The rest needs a model.
    clone: float | None = None
    score: float | None = None
    translation: str | None = None


@dataclass(frozen=True)
class RankingBatch:
    """A row of the view `oov_batches`."""

    batch: int
    purpose: str  # training or test
    model: int
    sentences: int
    translations: int
    ranked: int  # sentences that somebody has ranked in full
    created_at: datetime


@dataclass(frozen=True)
class Translation:
    """A translation to rank. Nothing tells which system or replacement it came from."""

    id: int
    text: str
    rank: int | None


@dataclass(frozen=True)
class RankingTask:
    """A sentence with its translations in shuffled order, as one ranker has left them."""

    sentence_id: int
    source: str
    start: int  # the unknown word is source[start:end]
    end: int
    translations: tuple[Translation, ...]

    @property
    def is_done(self) -> bool:
        return all(each.rank is not None for each in self.translations)


@dataclass(frozen=True)
class ImportedRankings:
    """read = new + changed + unchanged + blank."""

    read: int
    new: int
    changed: int
    unchanged: int
    blank: int
    rankers: tuple[str, ...]


@dataclass(frozen=True)
class Weights:
    """The paper's M after one round."""

    round: int
    model: int
    simulated: bool  # learned from references, not from people
    sentences: int
    pairs: int
    values: Mapping[str, float]  # by feature


@dataclass(frozen=True)
class Standing:
    """One system's results by people's rankings. Shares are from 0 to 1."""

    group: str  # system, ablation or round
    system: str
    mean_rank: float
    sigma: float
    best: float
    acceptance: float
    p_value: float  # Wilcoxon's signed-rank test against no replacement


@dataclass(frozen=True)
class Agreement:
    """Two rankers on the pairs of translations that both ranked: better, tied or worse."""

    first: str
    second: str
    pairs: int
    observed: float
    kappa: float | None  # Cohen's; None where both gave one verdict throughout


@dataclass(frozen=True)
class ExpertEvaluation:
    held_out: bool  # on test batches; else cross-validated on the training batches
    sentences: int
    rankings: int
    standings: tuple[Standing, ...]
    agreements: tuple[Agreement, ...]


@dataclass(frozen=True)
class SimulatedStanding:
    """One system's results against references. `chrf` has the p-value against no replacement."""

    group: str
    system: str
    chrf: Score
    mean_rank: float
    sigma: float
    best: float


@dataclass(frozen=True)
class ExpertSimulation:
    tuning_sentences: int
    test_sentences: int
    gap_closed: float | None  # the expert's share of the way from no replacement to the oracle
    standings: tuple[SimulatedStanding, ...]
    weights: tuple[Weights, ...]  # round by round
    basis: str = SIMULATED
