"""Sharing a batch out between vendors."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from corpusal.errors import UsageError
from corpusal.ledger.batches import batch_lines, find_open_batch
from corpusal.ledger.orders import check_overall_budget, list_orders, open_order, spending
from corpusal.ledger.pricing import check_batch_money, price_order
from corpusal.ledger.records import Order
from corpusal.ledger.tariffs import vendor_prices
from corpusal.settings import Amount
from corpusal.store import Database
from corpusal.store.actions import record_action
from corpusal.store.revisions import move_revision


def split_batch(
    database: Database,
    number: int,
    vendors: Mapping[str, Amount | None],
    shares: Sequence[float] | None,
) -> list[Order]:
    """Give each vendor a run of the unsent sentences, with its share of their words."""
    settings = database.settings
    prices = dict(vendor_prices(settings, vendor, rate) for vendor, rate in vendors.items())
    if len({str(vendor).casefold() for vendor in prices}) < len(vendors):
        raise UsageError("Name each vendor once.")
    weights = np.array([1.0] * len(prices) if shares is None else shares, np.float64)
    if (
        not prices
        or len(weights) != len(prices)
        or not (np.isfinite(weights) & (weights > 0)).all()
    ):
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
        before = spending(db).committed
        query = """
            -- An order that only stood in until the batch had vendors gives up its number.
            DELETE FROM private.purchase_order
            WHERE batch = $batch AND vendor IS NULL
                AND coalesce(due::VARCHAR, instructions) IS NULL
                AND id NOT IN (SELECT order_id FROM private.returned_row WHERE order_id IS NOT NULL)
                AND id IN (
                    SELECT order_id FROM private.ledger
                    GROUP BY ALL HAVING bool_and(state = 'pending' AND sent_at IS NULL)
                )
            RETURNING id
        """
        orders = set(lines["order_id"]) - {id for (id,) in db.rows(query, batch=number)}
        for turn, vendor in enumerate(prices):
            if ranks := lines["rank"].filter(turns == turn).to_list():
                order = open_order(db, number, vendor, prices[vendor], settings.currency)
                orders.add(order)
                query = """
                    UPDATE private.selection SET order_id = $order
                    WHERE experiment_id = 0 AND batch = $batch AND rank IN (SELECT unnest($ranks))
                """
                db.run(query, batch=number, order=order, ranks=ranks)
        for order in orders:
            price_order(db, order)
        check_batch_money(db, number, "At these prices")
        check_overall_budget(db, settings, before, "Share the batch out otherwise")
        record_action(db, "split", f"batch {number}: {', '.join(map(str, prices))}")
        move_revision(db)
        return list_orders(db, number)
