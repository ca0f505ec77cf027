"""Batches and what they cost."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from corpusal.corpus.records import Batch, InvoiceLine
from corpusal.errors import UsageError
from corpusal.settings import Settings
from corpusal.store import LIVE, Connection, Database, find_experiment, read_sql
from corpusal.store.actions import record_action
from corpusal.store.states import settle

if TYPE_CHECKING:
    import polars as pl


def list_batches(db: Connection, experiment: str = LIVE) -> list[Batch]:
    find_experiment(db, experiment)
    return db.records(
        Batch,
        """
        SELECT
            batch, iteration, strategy, state, sentences, words, cost::DECIMAL(28, 6) AS cost,
                pending,
            test_set, signature, created_at, experiment, aim, on_aim
        FROM batches
        WHERE experiment = $experiment
        ORDER BY batch
        """,
        experiment=experiment,
    )


def find_batch(db: Connection, number: int | None, experiment: str = LIVE) -> Batch:
    """The batch with that number, or else the latest that was not cancelled."""
    batches = list_batches(db, experiment)
    if not batches:
        raise UsageError("There is no batch yet. Open one with `corpusal select --words N`.")
    if number is None:
        return next((b for b in reversed(batches) if b.state != "cancelled"), batches[-1])
    if not 1 <= number <= len(batches):
        raise UsageError(f"There is no batch {number}; the latest is {len(batches)}.")
    return batches[number - 1]


def find_open_batch(db: Connection, number: int | None) -> Batch:
    batch = find_batch(db, number)
    if not batch.is_open:
        raise UsageError(f"Batch {batch.batch} is {batch.state}: none of its sentences is pending.")
    return batch


def selections(db: Connection, batch: Batch, limit: int | None, offset: int) -> pl.DataFrame:
    """A page of a batch, with the columns that say why each pick was made."""
    page = {"experiment": batch.experiment, "batch": batch.batch, "limit": limit, "offset": offset}
    return db.frame(read_sql("ledger/selections"), **page)


def committed(db: Connection, settings: Settings, batch: int | None = None) -> tuple[int, Decimal]:
    """The words and money of all that is returned or pending, in one batch or in all."""
    query = """
        -- Words bought at no stated rate count at today's.
        SELECT
            coalesce(sum(words), 0)::BIGINT AS words,
            coalesce(sum(words * coalesce(rate, $rate::DECIMAL(18, 6))::DECIMAL(28, 6)), 0) AS money
        FROM private.ledger
        WHERE experiment_id = 0 AND bought AND ($batch::INTEGER IS NULL OR batch = $batch)
    """
    ((words, money),) = db.rows(query, rate=settings.rate, batch=batch)
    return words, Decimal(money)


def cancel(database: Database, number: int) -> Batch:
    with database.writing() as db:
        batch = find_open_batch(db, number)
        query = """
            -- Returned lines are struck too, so that undoing their import does not reopen them.
            UPDATE private.selection SET struck = 'cancelled'
            WHERE experiment_id = 0 AND batch = $batch AND struck IS NULL;
            UPDATE private.batch SET cancelled_at = make_timestamp(epoch_us(now()))
            WHERE experiment_id = 0 AND number = $batch
        """
        db.run(query, batch=number)
        summary = f"batch {number}: {batch.pending:,} sentences back to the pool"
        record_action(db, "cancel", summary)
        settle(db)
        return find_batch(db, number)


def invoice(db: Connection, number: int | None) -> list[InvoiceLine]:
    rows = db.rows(read_sql("ledger/invoice"), batch=find_batch(db, number).batch)
    return [
        InvoiceLine(
            vendor, rate, quoted, quoted_words, price(quoted_words, rate),
            accepted, accepted_words, price(accepted_words, rate), pending_words,
        )
        for vendor, rate, quoted, quoted_words, accepted, accepted_words, pending_words in rows
    ]  # fmt: skip


def price(words: int, rate: Decimal | None) -> Decimal | None:
    return None if rate is None else words * rate


def batch_lines(db: Connection, number: int) -> pl.DataFrame:
    """Every pick of a live batch in order, the rejected and cancelled ones too."""
    query = """
        SELECT rank, sentence_id, words, state, bought, vendor, rate, sent_at IS NOT NULL AS sent
        FROM private.ledger
        WHERE experiment_id = 0 AND batch = $batch
        ORDER BY rank
    """
    return db.frame(query, batch=number)
