"""What becomes of each returned row: accepted, a correction, held, unchanged or skipped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from corpusal.ledger.attribution import Row
from corpusal.ledger.checks import find_problems
from corpusal.ledger.shifts import find_shifted_runs
from corpusal.runtime import progress
from corpusal.settings import Settings
from corpusal.text.terminology import missing_terms

COPIED = "copied source"
EARLIER = "an earlier version, since corrected"
REFUSED = "refused before"

_GOES_BACK = "goes back to an earlier version"
_LATE = "came after it was called off"
_DRAFT = "the machine draft, unchanged"


@dataclass(frozen=True)
class Rules:
    strict: bool = False  # skip what would be held
    accept_copies: bool = False
    accept_doubtful: bool = False  # but for late work, which costs money that was not set aside
    is_typed: bool = False  # what the user typed stands, even an old version
    is_old_file: bool = False  # these very bytes have been imported before


def judge(
    rows: Sequence[Row],
    settings: Settings,
    rules: Rules,
    repeats: Callable[[int], bool],
    glossary: pl.DataFrame | None = None,
) -> None:
    """Set each row's `outcome`. `repeats` says whether the file has most of an origin's rows."""
    current = {row.sentence_id for row in rows if not row.skip and _statuses(row) & {"current"}}
    fresh, seen = [], set()
    for row in rows:
        if not row.skip and not row.target:
            row.skip = "empty"
        if row.skip:
            continue
        if (key := (row.sentence_id, row.order_id, row.target)) in seen:
            row.outcome = "unchanged"
        elif _is_news(row, rules, repeats, row.sentence_id in current):
            fresh.append(row)
        seen.add(key)
    with progress.task("Checking"):
        _check(fresh, rows, settings, rules)

    answered = set()
    for row in fresh:
        is_late = row.order is not None and row.order.state not in ("pending", "returned")
        is_copy = COPIED in row.problems
        is_doubtful = bool(row.problems) and not (rules.accept_doubtful and not is_copy)
        if is_late:
            row.problems.append(_LATE)
        if rules.strict and is_doubtful:
            row.skip = COPIED if is_copy else "failed a check"
        elif is_late or is_doubtful:
            row.outcome = "unchanged" if "held" in _statuses(row, same_order=True) else "held"
        else:
            place = row.sentence_id, row.order_id
            row.outcome = "accepted" if _is_owed(row) and place not in answered else "corrected"
            if place in answered:
                row.problems.append("translated twice in this file; the last stands")
            answered.add(place)
    if glossary is not None:
        _query_terms(fresh, glossary)


def _query_terms(fresh: Sequence[Row], glossary: pl.DataFrame) -> None:
    """Words inflect, so a missing term is a query that changes no row's outcome."""
    taken = (row for row in fresh if row.outcome in ("accepted", "corrected", "held"))
    rows = [row for row in taken if row.run is None and COPIED not in row.problems]
    for row, terms in zip(rows, missing_terms(glossary, *_texts(rows)), strict=True):
        if terms:  # the last of its problems: history/before_removal.sql cuts it off there
            row.problems.append(f"glossary term missing: {', '.join(map(str, terms))}")


def _is_owed(row: Row) -> bool:
    return row.order is not None and row.order.state != "returned"


def _statuses(row: Row, *, same_order: bool = False) -> set[str]:
    """What has become of this very text before."""
    return {
        version.status
        for version in row.versions
        if version.target == row.target and (not same_order or version.order_id == row.order_id)
    }


def _is_news(row: Row, rules: Rules, repeats: Callable[[int], bool], has_current: bool) -> bool:
    """If it is not, the row gets its outcome here."""
    anywhere, in_order = _statuses(row), _statuses(row, same_order=True)
    if "current" in anywhere and not _is_owed(row):
        row.outcome = "unchanged"
        return False
    if rules.is_typed:
        return True
    if "held" in in_order:
        # The checks might pass it in other company, as they would one shifted row on its own.
        if rules.accept_doubtful or (rules.accept_copies and row.target == row.original):
            return True
        row.outcome = "unchanged"
        row.problems = [v.problem or "" for v in row.versions if v.status == "held"][-1:]
    elif "earlier" in anywhere and not _is_owed(row):
        if not (rules.is_old_file or has_current):
            # A delivery that is sent again, mended or grown, must not undo the corrections since.
            origins = (v.origin_id for v in row.versions if v.target == row.target and v.order_id)
            row.problems = [_GOES_BACK] if any(map(repeats, origins)) else []
            return True
        row.skip = EARLIER
    elif in_order & {"refused", "replaced"}:
        row.skip = REFUSED if "refused" in in_order else EARLIER
    else:
        return True
    return False


def _check(fresh: Sequence[Row], rows: Sequence[Row], settings: Settings, rules: Rules) -> None:
    if not fresh:
        return
    languages = settings.source, settings.target
    found = find_problems(*_texts(fresh), *languages)
    for row, problem in zip(fresh, found, strict=True):
        if row.target == row.original:
            has_letters = any(map(str.isalpha, row.target))
            row.problems += [COPIED] * (has_letters and not rules.accept_copies)
        elif problem:
            row.problems.append(problem)
        if row.order and row.order.draft == row.target:
            row.problems.append(_DRAFT)
    if rules.is_typed:
        return
    unchecked = set(map(id, fresh))
    for run in find_shifted_runs(*_texts(rows), *languages):
        if shifted := [rows[at] for at in run if id(rows[at]) in unchecked]:
            first, last = shifted[0].line, shifted[-1].line
            for row in shifted:
                row.run = first
                row.problems = [f"shifted: lines {first} to {last} hold their neighbours' targets"]


def _texts(rows: Sequence[Row]) -> tuple[pl.Series, pl.Series]:
    return (
        pl.Series([row.original for row in rows], dtype=pl.String),
        pl.Series([row.target or None for row in rows], dtype=pl.String),
    )
