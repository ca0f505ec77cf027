"""Accepting and refusing returned rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from corpusal.errors import UsageError
from corpusal.ledger.batches import find_batch
from corpusal.ledger.orders import check_overall_budget, find_order, list_orders, spending
from corpusal.ledger.pricing import check_batch_money
from corpusal.ledger.records import Reviewed
from corpusal.runtime import progress
from corpusal.store import Connection, Database, find_experiment, read_sql, redo_if_stale
from corpusal.store.actions import record_action
from corpusal.store.queries import returns_where
from corpusal.store.states import settle
from corpusal.text.display import counted

STATUSES = ("held", "accepted", "refused", "replaced", "skipped")


@dataclass(frozen=True)
class RowChoice:
    """Rows of the view `returns` that meet all that is given."""

    ids: Sequence[int] = ()  # of sentences
    order: str | int | None = None
    batch: int | None = None
    vendor: str | None = None
    where: str | None = None
    status: str | None = None  # None for any


def list_rows(db: Connection, choice: RowChoice) -> pl.DataFrame:
    """`db` must be a reading connection, since `where` is a user's SQL."""
    if choice.status not in (None, *STATUSES):
        raise UsageError(f"A row's status is one of {', '.join(STATUSES)}, not {choice.status!r}.")
    query = """
        FROM returns
        WHERE ($status::VARCHAR IS NULL OR status = $status)
            AND ($order::VARCHAR IS NULL OR order_reference = $order)
            AND ($batch::INTEGER IS NULL OR batch = $batch)
            AND ($vendor::VARCHAR IS NULL OR lower(vendor) = lower($vendor))
            AND (len($ids::BIGINT[]) = 0 OR sentence_id IN (SELECT unnest($ids::BIGINT[])))
        ORDER BY row_id
    """
    rows = db.frame(
        query,
        status=choice.status,
        order=None if choice.order is None else find_order(db, choice.order).reference,
        batch=None if choice.batch is None else find_batch(db, choice.batch).batch,
        vendor=choice.vendor,
        ids=[id if abs(id) < 2**31 else -1 for id in choice.ids],  # -1 is no sentence's
    )
    if choice.where is None:
        return rows
    return rows.filter(pl.col("row_id").is_in(returns_where(db, choice.where).implode()))


def accept(database: Database, choice: RowChoice, *, over_budget: bool) -> Reviewed:
    """Held rows; or for a sentence that is named and has none, the row that was refused last."""

    def attempt() -> Reviewed:
        with database.reading() as db:
            live, rows = find_experiment(db), _chosen(db, choice, "accept", "refused")
        rows = rows.filter(pl.struct("order_reference", "sentence_id").is_last_distinct())
        with database.writing() as db:
            live.check_unmoved(db)
            before = spending(db)
            batches = {n: spending(db, n) for n in set(rows["batch"].drop_nulls())}
            query = """
                UPDATE private.returned_row
                SET status = 'accepted', decided_at = make_timestamp(epoch_us(now()))
                WHERE id IN (FROM accepted)
            """
            db.run(query, accepted=rows.select("row_id"))
            store_accepted(db, rows.select("row_id"))
            if not over_budget:
                cure = "Accept fewer rows, add --over-budget"
                check_overall_budget(db, database.settings, before.committed, cure)
                for number, earlier in batches.items():
                    if spending(db, number).committed > earlier.committed:
                        how = "Add --over-budget to accept this late work: with it"
                        check_batch_money(db, number, how)
            _note_other_orders(db, rows)
            return _reviewed(db, database, "accept", rows, before.accepted_words)

    return redo_if_stale(attempt)


def refuse(database: Database, choice: RowChoice) -> Reviewed:
    """Held rows; or for a sentence that is named and has none, all its accepted versions."""

    def attempt() -> Reviewed:
        with database.reading() as db:
            live, rows = find_experiment(db), _chosen(db, choice, "refuse", "accepted")
        with database.writing() as db:
            live.check_unmoved(db)
            before = spending(db)
            db.run(read_sql("returns/refuse"), refused=rows.select("row_id"))
            settle(db)
            return _reviewed(db, database, "refuse", rows, before.accepted_words)

    return redo_if_stale(attempt)


def store_accepted(db: Connection, ids: pl.DataFrame) -> None:
    """Bill the returned rows with these ids, and make them their sentences' translations."""
    db.run(read_sql("returns/accept"), accepted=ids)
    settle(db, is_purchase=True)
    query = """
        SELECT count(DISTINCT s.id)
        FROM private.sentence s JOIN private.returned_row r ON r.sentence_id = s.id
        WHERE s.banned IS NOT NULL AND r.id IN (FROM accepted)
    """
    if barred := db.value(query, accepted=ids):
        progress.note(f"{barred:,} of these sentences are excluded from training; see `restore`.")


def _note_other_orders(db: Connection, accepted: pl.DataFrame) -> None:
    query = """
        SELECT l.reference, count(*)
        FROM private.ledger l JOIN accepted a USING (sentence_id)
        WHERE l.bought AND NOT l.is_erased AND l.reference <> a.order_reference
        GROUP BY ALL ORDER BY ALL
    """
    for reference, count in db.rows(query, accepted=accepted["sentence_id", "order_reference"]):
        progress.note(
            f"{count:,} of these sentences are in order {reference} too, so you pay for them twice,"
            " and train on the one accepted last. To pay once, reject or refuse them in one order."
        )


def _chosen(db: Connection, choice: RowChoice, verb: str, other: str) -> pl.DataFrame:
    """`other` is the status that the verb reverses."""
    if choice.status not in (None, "held", other):
        raise UsageError(f"To {verb} a row, it must be held or {other}.")
    rows = list_rows(db, choice).filter(pl.col("status").is_in(["held", other]))
    if choice.status is None:
        is_held = pl.col("status") == "held"
        rows = rows.filter(is_held | (bool(choice.ids) & ~is_held.any().over("sentence_id")))
    wanted = choice.status or (f"held or {other}" if choice.ids else "held")
    if missing := sorted(set(choice.ids) - set(rows["sentence_id"])):
        listed = ", ".join(map(str, missing[:10]))
        raise UsageError(f"No {wanted} row is for sentence {listed}; see `corpusal returns list`.")
    if rows.is_empty():
        raise UsageError(f"There is no such {wanted} row; see `corpusal returns list`.")
    twice = rows.filter(pl.col("order_reference").n_unique().over("sentence_id") > 1)
    if twice.height and (choice.ids or verb == "accept"):
        first = twice.filter(sentence_id=twice["sentence_id"][0])
        orders = " and ".join(
            first["order_reference"].fill_null("none").unique(maintain_order=True)
        )
        raise UsageError(
            f"Sentence {first['sentence_id'][0]} came back for the orders {orders}. Say which to"
            f" {verb} with --order."
        )
    return rows


def _reviewed(
    db: Connection, database: Database, verb: str, rows: pl.DataFrame, words_before: int
) -> Reviewed:
    references = rows["order_reference"].drop_nulls().unique(maintain_order=True)
    record_action(
        db, verb, ": ".join(filter(None, (", ".join(references), counted(rows.height, "row"))))
    )
    words = abs(spending(db).accepted_words - words_before)
    return Reviewed(
        rows.height, words, tuple(o for o in list_orders(db) if o.reference in references)
    )
