"""What the ledger reports."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from corpusal.corpus.records import Batch, HeldOutSet, Size, Skipped
from corpusal.store.aims import AimInfo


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
class Step:
    """What to do next."""

    action: str  # add, select, export, import, review or export_labeled
    advice: str
    command: str
    batch: int | None = None
    vendor: str | None = None
    pending: bool = False  # whether to export only what is still out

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
