"""Sharing a batch out between vendors."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from corpusal.corpus.records import InvoiceLine
from corpusal.errors import BudgetError, UsageError
from corpusal.ledger.batches import batch_lines, committed, find_open_batch, invoice
from corpusal.ledger.terms import rate_of, stored_terms
from corpusal.settings import Amount
from corpusal.store import Database
from corpusal.store.actions import record_action
from corpusal.store.revisions import move_revision


def split_batch(
    database: Database,
    number: int,
    vendors: Mapping[str, Amount | None],
    shares: Sequence[float] | None,
) -> list[InvoiceLine]:
    """Give each vendor a run of the unsent sentences, with its share of their words."""
    settings = database.settings
    rates = {vendor: rate_of(settings, vendor, rate) for vendor, rate in vendors.items()}
    weights = np.array([1.0] * len(rates) if shares is None else shares, np.float64)
    if not rates or len(weights) != len(rates) or not (np.isfinite(weights) & (weights > 0)).all():
        raise UsageError("Name at least one vendor, and give either no shares or one above 0 each.")
    with database.writing() as db:
        find_open_batch(db, number)
        lines = batch_lines(db, number).filter(~pl.col("sent"), state="pending")
        if lines.is_empty():
            raise UsageError(
                f"Batch {number} has been exported, and what went out keeps its vendor and rate."
                " To order it elsewhere, cancel it and select again."
            )
        words = lines["words"].to_numpy()
        middles = (words.cumsum() - words / 2) / words.sum()
        turns = np.searchsorted(weights.cumsum() / weights.sum(), middles)
        before = committed(db, settings)[1]
        for turn, (vendor, rate) in enumerate(rates.items()):
            ranks = lines["rank"].filter(turns == turn)
            if not ranks.is_empty():
                span = {"first": ranks[0], "last": ranks[-1]}
                query = """
                    UPDATE private.selection SET vendor = $vendor, rate = $rate
                    WHERE experiment_id = 0 AND batch = $batch AND rank BETWEEN $first AND $last
                        AND struck IS NULL AND NOT returned AND sent_at IS NULL
                """
                db.run(query, batch=number, vendor=vendor, rate=rate, **span)

        money = stored_terms(db, number).money
        cost, total = committed(db, settings, number)[1], committed(db, settings)[1]
        if money is not None and cost > money:
            raise BudgetError(f"At these rates batch {number} costs {cost:,.2f}, over its {money}.")
        if settings.budget is not None and total > max(settings.budget, before):
            raise BudgetError(
                f"At these rates the project costs {total:,.2f}, over its budget of"
                f" {settings.budget}."
            )
        record_action(db, "split", f"batch {number}: {', '.join(rates)}")
        move_revision(db)
        return invoice(db, number)
