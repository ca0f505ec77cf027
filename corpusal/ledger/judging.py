"""What becomes of each returned row: accepted, a correction, held, unchanged or skipped."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from hashlib import md5

import polars as pl

from corpusal.checks.problems import find_problems
from corpusal.checks.shifts import find_shifted_runs
from corpusal.ledger.attribution import Row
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
    accept_doubtful: bool = False  # but for late work, and a row that may overwrite the wrong text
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
        needs_a_look = is_copy or row.unconfirmed or _GOES_BACK in row.problems
        is_doubtful = bool(row.problems) and (needs_a_look or not rules.accept_doubtful)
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
        _query_terms(fresh, glossary, settings.source)


def _query_terms(fresh: Sequence[Row], glossary: pl.DataFrame, language: str) -> None:
    """Words inflect, so a missing term is a query that changes no row's outcome."""
    taken = (row for row in fresh if row.outcome in ("accepted", "corrected", "held"))
    rows = [row for row in taken if not (row.run or row.unconfirmed or COPIED in row.problems)]
    for row, terms in zip(rows, missing_terms(glossary, *_texts(rows), language), strict=True):
        row.missing_terms = ", ".join(map(str, terms)) or None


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
        held = [version for version in row.versions if version.status == "held"][-1]
        row.problems, row.run = [held.problem or ""], held.run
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
        key = md5(row.target.encode(), usedforsecurity=False).hexdigest()
        if any(key in (v.earlier_keys or ()) for v in row.versions if v.status == "current"):
            row.problems = [_GOES_BACK]
        return True
    return False


def _check(fresh: Sequence[Row], rows: Sequence[Row], settings: Settings, rules: Rules) -> None:
    if not fresh:
        return
    languages = settings.source, settings.target
    found = find_problems(*_texts(fresh), *languages)
    for row, problem in zip(fresh, found, strict=True):
        if row.unconfirmed:
            row.problems.insert(0, f"only an id, and {row.unconfirmed}")
        if row.target == row.original:
            has_letters = any(map(str.isalpha, row.target))
            row.problems += [COPIED] * (has_letters and not rules.accept_copies)
        elif problem:
            row.problems.append(problem)
        if row.order and row.order.draft == row.target:
            row.problems.append(_DRAFT)
    if not rules.is_typed:
        _find_shifts(fresh, rows, languages)


def _find_shifts(fresh: Sequence[Row], rows: Sequence[Row], languages: tuple[str, str]) -> None:
    """In the file's order, and in the order of sending, in case the file was sorted afterwards."""
    places = {id(row): (row.order.batch, row.order.rank) for row in rows if row.order}
    in_file = [row for row in rows if id(row) in places]
    as_sent = sorted(in_file, key=lambda row: places[id(row)])
    orders = [rows] if [*map(id, as_sent)] == [*map(id, in_file)] else [rows, as_sent]
    runs = [
        (ordered is rows, ordered[run.start : run.stop])
        for ordered in orders
        for run in find_shifted_runs(*_texts(ordered), *languages)
    ]
    open_rows = {id(row) for row in fresh if not row.unconfirmed}
    for is_in_file, run in sorted(runs, key=lambda each: -len(each[1])):
        if shifted := [row for row in run if id(row) in open_rows]:
            open_rows -= {*map(id, shifted)}
            first, last = min(row.line for row in shifted), max(row.line for row in shifted)
            problem = f"shifted: lines {first} to {last} hold their neighbours' targets"
            if not is_in_file:
                problem = (
                    f"shifted: {len(shifted)} rows from line {first} on hold the targets of those"
                    " that were their neighbours when they were sent"
                )
            for row in shifted:
                row.run, row.problems = first, [problem]


def _texts(rows: Sequence[Row]) -> tuple[pl.Series, pl.Series]:
    return (
        pl.Series([row.original for row in rows], dtype=pl.String),
        pl.Series([row.target or None for row in rows], dtype=pl.String),
    )
