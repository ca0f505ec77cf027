"""Which order each returned row answers. Nothing is billed on a guess."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import polars as pl

from corpusal.ledger.tariffs import is_same_vendor
from corpusal.store import Connection, read_sql

_NUMBER = re.compile(r"\s*\d{1,9}\s*")
_FIRST_ROW = 5  # at the latest, below a title and a header


@dataclass(frozen=True)
class Line:
    """A sentence's place in an order."""

    sentence_id: int
    order_id: int
    reference: str
    batch: int
    rank: int
    vendor: str | None
    state: str
    is_sent: bool
    draft: str | None  # the machine draft that went with it, unless it was to be post-edited


@dataclass(frozen=True)
class Version:
    """Something that the project has for a sentence: a translation, or a row that came back."""

    sentence_id: int
    target: str | None
    origin_id: int
    order_id: int | None
    comment: str | None
    problem: str | None
    run: int | None
    is_unconfirmed: bool
    earlier_keys: list[str] | None  # the MD5 of each target that it replaced, if that was undone
    status: str  # a translation is current or earlier; else held, replaced, refused or skipped


@dataclass
class Row:
    """A row of a returned file, and what has been found out about it."""

    line: int
    id: str | None
    source: str | None
    target: str
    comment: str | None
    reference: str | None
    skip: str | None
    sentence_id: int | None
    original: str | None  # the project's source for that id
    words: int | None
    versions: Sequence[Version] = ()
    order: Line | None = None
    outcome: str = "skipped"  # or accepted, corrected, held, unchanged
    problems: list[str] = field(default_factory=list)
    run: int | None = None  # the first line of the shifted rows that it is one of
    missing_terms: str | None = None  # of the glossary
    unconfirmed: str | None = None  # why its id alone is not trusted to say what it translates

    @property
    def order_id(self) -> int | None:
        return self.order.order_id if self.order else None

    @property
    def is_translated(self) -> bool:
        return any(version.status in ("current", "earlier") for version in self.versions)


@dataclass(frozen=True)
class Sender:
    """What the user says of a file."""

    batch: int | None = None
    vendor: str | None = None
    order: str | None = None  # a reference
    is_user: bool = False  # the translations were typed in


def attribute(db: Connection, rows: Sequence[Row], sender: Sender) -> None:
    """Give each row its `versions`, its `order` or a reason to `skip` it, and `unconfirmed`."""
    wanted = pl.Series("id", [row.sentence_id for row in rows], pl.Int32).to_frame()
    lines, versions = defaultdict(list), defaultdict(list)
    for line in db.records(Line, read_sql("returns/lines"), wanted=wanted):
        lines[line.sentence_id].append(line)
    for version in db.records(Version, read_sql("returns/versions"), wanted=wanted):
        versions[version.sentence_id].append(version)
    vendors = dict(db.rows("SELECT reference, vendor FROM private.purchase_order"))
    is_known = any(is_same_vendor(name, sender.vendor) for name in vendors.values())

    def fits(line: Line) -> bool:
        # A name that has no order is a reviewer's, or that of an order's unnamed vendor.
        is_theirs = sender.vendor is None or is_same_vendor(line.vendor, sender.vendor)
        return (
            sender.batch in (None, line.batch)
            and sender.order in (None, line.reference)
            and (is_theirs or line.vendor is None or (not is_known and line.state == "returned"))
        )

    unnamed = []
    for row in rows:
        row.versions = versions[row.sentence_id]  # type: ignore[index]
        own = lines[row.sentence_id]  # type: ignore[index]
        if row.reference and row.reference not in vendors:
            row.skip = row.skip or f"order {row.reference} is not of this project"
        elif row.reference:
            row.order = next((line for line in own if line.reference == row.reference), None)
            if row.order is None:
                row.skip = row.skip or f"not in order {row.reference}"
            elif not fits(row.order):
                whose = f" of {row.order.vendor}" if row.order.vendor else ""
                row.skip = row.skip or f"belongs to order {row.reference}{whose}"
                row.order = None
            elif not _could_answer(row.order):
                row.skip = row.skip or "called off before it went out"
        elif not row.skip:
            answerable = [line for line in own if _could_answer(line)]
            if fitting := [line for line in answerable if fits(line)]:
                unnamed.append((row, fitting))
            elif sender.batch or sender.order or (answerable and sender.vendor):
                row.skip = "not in that batch, order or vendor's share"
            elif not row.is_translated:  # labeled text can be corrected though it was never bought
                row.skip = "called off before it went out" if own else "not in any batch"

    whole = _common({line.order_id for line in fitting} for row, fitting in unnamed if row.target)
    for row, fitting in unnamed:
        likeliest = _likeliest(row, fitting, whole, sender)
        if len(likeliest) == 1:
            row.order = likeliest[0]
        elif row.target:
            names = " and ".join(
                " of ".join(filter(None, (n.reference, n.vendor))) for n in likeliest
            )
            row.skip = f"went out in {names}: say which with --order"
    if not sender.is_user:
        _doubt_bare_ids([row for row in rows if row.source is None], sender)
    for row in rows:
        if not row.unconfirmed:  # what became of such a row says nothing about this one
            row.versions = [version for version in row.versions if not version.is_unconfirmed]


def _doubt_bare_ids(rows: Sequence[Row], sender: Sender) -> None:
    """A row with no source needs its order, named or shared with most of the file, to confirm it.

    The file's order, where nobody named it, confirms only new work that went out in it.
    """
    filled = [row for row in rows if row.target and not row.skip]
    orders = Counter(row.order_id for row in filled)
    half = sum(bool(row.target) for row in rows) / 2
    home = next((order for order, count in orders.items() if count > half), None)
    targets = defaultdict(set)
    for row in filled:
        targets[row.sentence_id, row.order_id].add(row.target)
    is_named = sender.batch is not None or sender.vendor is not None
    counts_rows = _counts_rows(rows)
    for row in filled:
        line = row.order
        if counts_rows:
            row.unconfirmed = "the ids seem to number the rows"
        elif len(targets[row.sentence_id, row.order_id]) > 1:
            row.unconfirmed = "another row has the same id"
        elif len(filled) < half and not row.reference:
            row.unconfirmed = "most of the file's ids are of no such order"
        elif line is not None and (row.reference or sender.order):
            continue
        elif row.is_translated and not (line and line.order_id == home and is_named):
            row.unconfirmed = "it would replace a translation"
        elif line is None or line.order_id != home:
            row.unconfirmed = "most rows are of another order"
        elif not line.is_sent and not is_named:
            row.unconfirmed = "its sentence has not gone out"


def _counts_rows(rows: Sequence[Row]) -> bool:
    """Whether the ids start as a table's rows do and mostly rise by one, as no order's did."""
    numbered = [(int(row.id), row.order) for row in rows if row.id and _NUMBER.fullmatch(row.id)]
    steps = [after[0] - before[0] for before, after in pairwise(numbered)]
    if len(steps) < 2 or numbered[0][0] > _FIRST_ROW or 3 * steps.count(1) < 2 * len(steps):
        return False
    places = [(line.batch, line.rank) for _, line in numbered if line]
    return len(places) < len(numbered) or places != sorted(places)


def _could_answer(line: Line) -> bool:
    return line.is_sent or line.state in ("pending", "returned")


def _common(sets: Iterable[set[int]]) -> set[int]:
    return set.intersection(*[*sets] or [set()])


def _likeliest(row: Row, lines: list[Line], whole: set[int], sender: Sender) -> list[Line]:
    """Narrow a row's possible orders by each sign in turn. `whole` have all the filled rows."""
    answered = {version.order_id for version in row.versions if version.target == row.target}
    signs = [
        lambda line: sender.vendor is not None and is_same_vendor(line.vendor, sender.vendor),
        lambda line: sender.is_user and line.state == "returned",
        lambda line: sender.is_user and line.state == "pending",
        lambda line: line.order_id in whole,
        lambda line: line.order_id in answered,
        lambda line: line.is_sent or line.state == "returned",
    ]
    for sign in signs:
        lines = [*filter(sign, lines)] or lines
    return lines[-1:] if sender.is_user else lines
