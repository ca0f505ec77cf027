"""What the pool holds, what a budget would bring, and where the project stands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from corpusal.corpus.results import HeldOutSet, Size
from corpusal.ledger.records import Batch, Order
from corpusal.store.aims import AimInfo


@dataclass(frozen=True)
class Part:
    name: str  # a file, or a topic's telling words
    share: float  # of the words
    topic: int | None = None


@dataclass(frozen=True)
class MakeUp:
    """What a batch consists of, the largest parts first."""

    origins: tuple[Part, ...]
    topics: tuple[Part, ...]


@dataclass(frozen=True)
class Topic:
    """Shares are of words, from 0 to 1; None where there is no aim or no batch."""

    topic: int
    words: tuple[str, ...]
    examples: tuple[str, ...]
    sentences: int  # in the pool
    pool: float
    labeled: float
    aim: float | None
    batch: float | None


@dataclass(frozen=True)
class PoolFile:
    """Shares are of words, from 0 to 1."""

    origin: str
    words: int
    translated: float
    words_left: int  # neither translated nor ordered
    cost_to_finish: Decimal | None  # of those, at the project's full rate
    batch: float | None  # its share of the batch


@dataclass(frozen=True)
class StrategyInfo:
    name: str
    summary: str
    needs: tuple[str, ...]
    settings: Mapping[str, object]
    lacks: str | None  # why it cannot run on the project now


@dataclass(frozen=True)
class Suggestion:
    """The size of the next batch."""

    words: int
    reason: str
    stop: bool = False  # whether those words are not worth buying

    def __str__(self) -> str:
        if self.stop:
            return f"Stop buying: {self.reason}."
        if not self.words:
            return f"No batch is suggested: 0 words is {self.reason}."
        return f"Suggested next batch: {self.words:,} words ({self.reason})."


@dataclass(frozen=True)
class PlanPoint:
    """The budget up to here. Coverage is the percentage of held-out 1- to 3-grams that L has."""

    words: int
    sentences: int
    cost: Decimal | None
    on_aim: float | None  # the share of the words since the point before
    coverage: float
    random_on_aim: float | None
    random_coverage: float
    forecast: float | None = None  # of the plan's metric, with its 95% interval
    forecast_low: float | None = None
    forecast_high: float | None = None


@dataclass(frozen=True)
class Plan:
    curve: tuple[PlanPoint, ...]  # from 0 words
    aim: str
    held_out: int  # lines that coverage is measured on
    currency: str
    flattens_at: int | None  # words; None if returns hold up over the whole budget
    metric: str | None  # that is forecast, if any is
    suggestion: Suggestion
    findings: tuple[str, ...]
    limits: tuple[str, ...]  # what the plan cannot know
    conclusion: str = ""  # what to do with the budget


@dataclass(frozen=True)
class LanguageShare:
    """One language's part of a budget."""

    target: str
    rate: Decimal | None
    weight: Decimal
    sentences: int = 0
    words: int = 0
    cost: Decimal | None = None
    gain: float | None = None  # of its first words, weighted and for the money; the best is 1
    why_none: str | None = None  # why it gets nothing
    batch: Batch | None = None  # that was opened
    coverage: tuple[float, float] | None = None  # in a plan: the percentage before and after


@dataclass(frozen=True)
class Split:
    shares: tuple[LanguageShare, ...]
    reason: str
    currency: str
    steps: tuple[tuple[LanguageShare, ...], ...] = ()  # in a plan: after each quarter of the budget

    @property
    def caveat(self) -> str | None:
        """Why a plan's shares are not those of the batches."""
        if not self.steps:
            return None
        return (
            "This split is an estimate, since a plan holds some text out to measure coverage."
            " The batches may differ, within the same budget."
        )


@dataclass(frozen=True)
class Step:
    """What to do next."""

    action: str  # add, aim, select, stop, export, import, review or export_labeled
    advice: str
    command: str
    batch: int | None = None
    vendor: str | None = None
    pending: bool = False  # whether to export only what is still out
    reason: str = ""

    def __str__(self) -> str:
        return f"{self.advice}: {self.command}"


@dataclass(frozen=True)
class Status:
    folder: Path
    source: str
    target: str
    labeled: Size
    pool: Size
    pending: Size
    excluded: Size
    flags: Mapping[str, int]
    sets: tuple[HeldOutSet, ...]
    batches: int
    open_batches: tuple[Batch, ...]
    overdue: tuple[Order, ...]
    held: int  # returned rows that wait to be accepted or refused
    words_bought: int  # accepted
    spent: Decimal | None  # on those
    words_out: int
    committed: Decimal | None  # on both; the budget caps this plus `committed_elsewhere`
    budget: Decimal | None
    currency: str
    next_step: Step
    aim: AimInfo
    suggestion: Suggestion
    unpriced_words: int = 0  # ordered at no rate, and so in neither sum
    aim_question: str | None = None  # why no batch is chosen until the aim is set
    committed_elsewhere: Decimal = Decimal(0)  # by other languages, from the same budget


@dataclass(frozen=True)
class Language:
    """Where one target language stands, to set beside the others."""

    target: str
    labeled: Size
    pending: Size
    pool: Size
    rate: Decimal | None
    weight: Decimal
    cost: Decimal | None  # of what is accepted or still out
    held: int
    overdue: tuple[Order, ...]
    score: float | None  # the latest by the project's metric
    next_step: Step
