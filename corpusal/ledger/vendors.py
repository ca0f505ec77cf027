"""Sharing a batch out between vendors."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from corpusal.corpus.records import InvoiceLine
from corpusal.errors import BudgetError, UsageError
from corpusal.ledger.batches import committed, find_open_batch, invoice
from corpusal.ledger.terms import Terms, rate_of
from corpusal.settings import Amount
from corpusal.store import Database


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
        lines = db.frame("ledger/lines", batch=number).filter(~pl.col("sent"), state="pending")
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
                db.run("ledger/assign", batch=number, vendor=vendor, rate=rate, **span)

        money = Terms.from_json(db.value("ledger/terms", batch=number)).money
        cost, total = committed(db, settings, number)[1], committed(db, settings)[1]
        if money is not None and cost > money:
            raise BudgetError(f"At these rates batch {number} costs {cost:,.2f}, over its {money}.")
        if settings.budget is not None and total > max(settings.budget, before):
            raise BudgetError(
                f"At these rates the project costs {total:,.2f}, over its budget of"
                f" {settings.budget}."
            )
        db.run("store/record_action", kind="split", summary=f"batch {number}: {', '.join(rates)}")
        db.run("store/move_revision", experiment=0)
        return invoice(db, number)
