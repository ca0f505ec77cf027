"""Batches and what they cost."""

from __future__ import annotations

from decimal import Decimal
from typing import TYPE_CHECKING

from corpusal.corpus.records import Batch, InvoiceLine
from corpusal.errors import UsageError
from corpusal.settings import Settings
from corpusal.store import LIVE, Connection, Database, find_experiment
from corpusal.store.connection import sql_files
from corpusal.store.states import settle

if TYPE_CHECKING:
    import polars as pl


def list_batches(db: Connection, experiment: str = LIVE) -> list[Batch]:
    find_experiment(db, experiment)
    return db.records(Batch, "ledger/batches", experiment=experiment)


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
    """A page of a batch. Each file under sql/explain adds columns that say why a pick was made."""
    page = {"limit": limit, "offset": offset}
    rows = db.frame("ledger/selections", experiment=batch.experiment, batch=batch.batch, **page)
    for query in sql_files("explain"):
        reasons = db.frame(
            query,
            picked=rows.select("sentence_id").unique(),
            experiment=find_experiment(db, batch.experiment).id,
            iteration=batch.iteration,
            strategy=batch.strategy,
        )
        rows = rows.join(reasons, on="sentence_id", how="left", maintain_order="left")
    return rows


def committed(db: Connection, settings: Settings, batch: int | None = None) -> tuple[int, Decimal]:
    """The words and money of all that is returned or pending, in one batch or in all."""
    ((words, money),) = db.rows("ledger/committed", rate=settings.rate, batch=batch)
    return words, Decimal(money)


def cancel(database: Database, number: int) -> Batch:
    with database.writing() as db:
        batch = find_open_batch(db, number)
        db.run("ledger/cancel", batch=number)
        summary = f"batch {number}: {batch.pending:,} sentences back to the pool"
        db.run("store/record_action", kind="cancel", summary=summary)
        settle(db)
        return find_batch(db, number)


def invoice(db: Connection, number: int | None) -> list[InvoiceLine]:
    rows = db.rows("ledger/invoice", batch=find_batch(db, number).batch)
    return [
        InvoiceLine(
            vendor, rate, quoted, quoted_words, price(quoted_words, rate),
            accepted, accepted_words, price(accepted_words, rate), pending_words,
        )
        for vendor, rate, quoted, quoted_words, accepted, accepted_words, pending_words in rows
    ]  # fmt: skip


def price(words: int, rate: Decimal | None) -> Decimal | None:
    return None if rate is None else words * rate
