"""What the actions on the corpus and the ledger report."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from corpusal.store.aims import AimInfo


@dataclass(frozen=True)
class Skipped:
    """Lines set aside for one reason."""

    reason: str
    count: int
    lines: tuple[int, ...]  # the first few


@dataclass(frozen=True)
class Added:
    """One file's fate: read = kept + skipped."""

    origin: str
    read: int
    kept: int
    skipped: tuple[Skipped, ...]
    parts: Mapping[str, int] = field(default_factory=dict)  # kept lines, by where they went
    new: int = 0  # sentences that the project did not have
    states: Mapping[str, int] = field(default_factory=dict)  # of the file's distinct sentences
    flags: Mapping[str, int] = field(default_factory=dict)  # why the excluded ones are
    already_added: int | None = None  # the action that added the same text; nothing changed


@dataclass(frozen=True)
class Addition:
    action: int | None  # None if nothing changed
    files: tuple[Added, ...]

    @property
    def read(self) -> int:
        return sum(file.read for file in self.files)

    @property
    def kept(self) -> int:
        return sum(file.kept for file in self.files)

    @property
    def new(self) -> int:
        return sum(file.new for file in self.files)


@dataclass(frozen=True)
class Action:
    id: int
    kind: str
    summary: str
    created_at: datetime
    undone: bool

    @property
    def is_undoable(self) -> bool:
        """Whether it is of a kind that `undo` reverts."""
        return self.kind.split()[0] in ("add", "import", "holdout")


@dataclass(frozen=True)
class Removal:
    origin: str
    sentences: int
    still_held: tuple[str, ...]  # the models, snapshots and exports that have its text


@dataclass(frozen=True)
class Batch:
    batch: int  # its number, from 1
    iteration: int
    strategy: str
    state: str  # draft, sent, partly returned, closed, cancelled
    sentences: int
    words: int
    cost: Decimal | None
    pending: int
    test_set: str | None
    signature: str
    created_at: datetime
    experiment: str
    aim: str | None = None  # what it was aimed at
    on_aim: float | None = None  # the share of its words

    @property
    def is_open(self) -> bool:
        return self.state not in ("closed", "cancelled")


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
class StrategyInfo:
    name: str
    summary: str
    needs: tuple[str, ...]
    settings: Mapping[str, object]
    lacks: str | None  # why it cannot run on the project now


@dataclass(frozen=True)
class Scored:
    strategy: str
    iteration: int
    sentences: int
    lowest: float
    median: float
    highest: float
    signature: str


@dataclass(frozen=True)
class Size:
    sentences: int = 0
    words: int = 0


@dataclass(frozen=True)
class HeldOutSet:
    name: str
    kind: str  # dev or test
    sentences: int


@dataclass(frozen=True)
class Band:
    """An order's words that match at least so well, and the share of the rate that they cost."""

    match: int
    share: Decimal
    quoted_words: int
    accepted_words: int


@dataclass(frozen=True)
class Order:
    """One vendor's part of one batch."""

    reference: str
    batch: int
    vendor: str | None
    state: str  # as a batch's
    rate: Decimal | None
    minimum: Decimal | None
    post_editing: bool
    quoted_sentences: int
    quoted_words: int
    quoted_cost: Decimal | None
    accepted_sentences: int
    accepted_words: int
    accepted_cost: Decimal | None
    pending_words: int
    held: int  # rows that wait to be accepted or refused
    sent_at: datetime | None
    due: date | None
    overdue: bool
    vendor_reference: str | None
    invoiced: Decimal | None  # what the vendor asks
    instructions: str | None
    bands: tuple[Band, ...] = ()  # the best matches first


@dataclass(frozen=True)
class Quote:
    """What an exported file asks of one order."""

    order: str
    vendor: str | None
    rate: Decimal | None
    sentences: int
    words: int
    cost: Decimal | None
    bands: tuple[Band, ...]
    is_minimum: bool  # whether the cost is the vendor's minimum


@dataclass(frozen=True)
class Exported:
    files: tuple[Path, ...]
    sentences: int
    batches: tuple[int, ...] = ()
    quotes: tuple[Quote, ...] = ()  # for the sentences still to translate
    screened: str | None = None  # what was looked for and left out, in a file for a vendor


@dataclass(frozen=True)
class Query:
    """A point to raise with the translator."""

    line: int
    id: str | None
    source: str | None
    target: str | None
    problem: str
    status: str  # the row is held, accepted all the same, or skipped
    comment: str | None = None
    sentences: int = 1  # more for a run of shifted rows

    @property
    def accepted(self) -> bool:
        return self.status == "accepted"


@dataclass(frozen=True)
class Imported:
    """read = accepted + corrected + held + unchanged + skipped."""

    origin: str
    read: int
    accepted: int
    corrected: int
    held: int
    unchanged: int
    skipped: tuple[Skipped, ...]
    words: int  # newly billable
    queries: tuple[Query, ...]
    comments: int  # new ones
    batches: tuple[Batch, ...]  # those that it touched, as they now stand
    dry_run: bool
    action: int | None


@dataclass(frozen=True)
class Reviewed:
    """What accepting or refusing rows did."""

    rows: int
    words: int  # that came onto the bill, or went off it
    orders: tuple[Order, ...]  # those that it touched, as they now stand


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


@dataclass(frozen=True)
class Step:
    """What to do next."""

    action: str  # add, select, stop, export, import, review or export_labeled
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
    committed: Decimal | None  # on both; the budget caps this
    budget: Decimal | None
    currency: str
    next_step: Step
    aim: AimInfo
    suggestion: Suggestion
