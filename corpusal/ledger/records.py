"""Batches, orders, and what exports and imports report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

from corpusal.corpus.results import Skipped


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
    on_aim: float | None = None  # the estimated share of its words

    @property
    def is_open(self) -> bool:
        return self.state not in ("closed", "cancelled")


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
class Band:
    """An order's words that match at least so well, and the share of the rate that they cost."""

    match: int
    share: Decimal
    quoted_words: int
    accepted_words: int
    rate: Decimal | None = None  # that the share is of
    post_editing: bool = False  # whether these words went out with drafts, at the rate for that

    @property
    def name(self) -> str:
        if self.match:
            return f"{'drafts' if self.post_editing else 'match'} {self.match}+"
        return "drafts" if self.post_editing else "new words"

    @property
    def price(self) -> Decimal | None:
        """Of one word."""
        return None if self.rate is None else (self.rate * self.share).normalize()


def is_itemised(bands: Sequence[Band]) -> bool:
    """Whether one rate does not explain the cost."""
    return len(bands) > 1 or any(band.match for band in bands)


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
    currency: str | None = None
    bands: tuple[Band, ...] = ()  # the best matches first
    language: str | None = None  # in a project that has several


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
    language: str | None = None  # in a project that has several


@dataclass(frozen=True)
class Reviewed:
    """What accepting or refusing rows did."""

    rows: int
    words: int  # that came onto the bill, or went off it
    orders: tuple[Order, ...]  # those that it touched, as they now stand
