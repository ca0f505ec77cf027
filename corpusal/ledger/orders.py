"""Orders: one vendor's part of one batch, what it costs, and calling it off."""

import json
import secrets
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from typing import Any

from corpusal.errors import BudgetError, UsageError
from corpusal.ledger.batches import find_batch, find_open_batch
from corpusal.ledger.records import Band, Batch, Order
from corpusal.ledger.tariffs import Prices, is_same_vendor
from corpusal.runtime import progress
from corpusal.settings import SETTINGS_FILE, Amount, Settings, parse_amount, parse_sum
from corpusal.store import Connection, Database
from corpusal.store.actions import record_action
from corpusal.store.currency import check_currency
from corpusal.store.states import settle
from corpusal.text.display import counted


@dataclass(frozen=True)
class Spending:
    accepted_words: int
    accepted: Decimal
    words: int  # accepted or still out
    committed: Decimal  # for those
    unpriced_words: int  # of those, in orders with no rate; the sums leave them out


def list_orders(db: Connection, batch: int | None = None) -> list[Order]:
    query = """
        SELECT v.* FROM orders v JOIN private.purchase_order o USING (reference)
        WHERE $batch::INTEGER IS NULL OR v.batch = $batch
        ORDER BY v.batch, o.id
    """
    orders = db.records(Order, query, batch=batch)
    query = """
        SELECT
            reference, band, share, sum(words), coalesce(sum(words) FILTER (returned), 0), rate,
            is_post_editing
        FROM private.ledger
        WHERE order_id IS NOT NULL AND ($batch::INTEGER IS NULL OR batch = $batch)
            AND (bought OR (struck = 'cancelled' AND sent_at IS NOT NULL))
        GROUP BY ALL
        ORDER BY is_post_editing DESC, band DESC
    """
    bands = defaultdict(list)
    for reference, *band in db.rows(query, batch=batch):
        bands[reference].append(Band(*band))
    return [
        replace(order, bands=tuple(bands[order.reference]), language=db.tag) for order in orders
    ]


def find_order(db: Connection, name: str | int) -> Order:
    """By its reference, such as ORD7-9F2C, or the start of that: ORD7 or 7."""
    wanted = f"ORD{str(name).strip().upper().removeprefix('ORD')}"
    for own in db.languages():
        for order in list_orders(own):
            if wanted not in (order.reference, order.reference.partition("-")[0]):
                continue
            if own.language != db.language and not db.is_joint:
                raise UsageError(f"{order.reference} is for {own.language}, not {db.language}.")
            return order
    raise UsageError(f"There is no order {name}; `corpusal order list` shows them.")


def view_of_order(database: Database, name: str | int) -> Database:
    """In the order's language, if the user named none."""
    if not database.is_joint:
        return database
    with database.reading() as db:
        return database.in_language(str(find_order(db, name).language))


def open_order(
    db: Connection, batch: int, vendor: str | None, prices: Prices, currency: str
) -> int:
    """The id of the vendor's order in the batch, which is made if there is none at these prices."""
    check_currency(db, currency)
    query = """
        SELECT id, vendor FROM private.purchase_order WHERE batch = $batch AND cancelled_at IS NULL
    """
    for id, name in db.rows(query, batch=batch):
        if is_same_vendor(name, vendor) and order_prices(db, id) == prices:
            return int(id)
    query = """
        -- The random part tells this project's files from another's.
        INSERT INTO private.purchase_order
            (id, reference, batch, vendor, rate, bands, minimum, post_editing_rate, currency)
        SELECT
            coalesce(max(id), 0) + 1 AS next, 'ORD' || next || '-' || $random, $batch, $vendor,
            $rate, $bands, $minimum, $post_editing_rate, nullif($currency, '')
        FROM every.purchase_order
        RETURNING id
    """
    stored = vars(prices) | {"bands": json.dumps(prices.bands, default=str), "currency": currency}
    random = secrets.token_hex(2).upper()
    return int(db.value(query, batch=batch, vendor=vendor, random=random, **stored))


def order_prices(db: Connection, order: int) -> Prices:
    query = """
        SELECT rate, bands, minimum, post_editing_rate FROM private.purchase_order WHERE id = $id
    """
    ((rate, bands, *others),) = db.rows(query, id=order)
    shares = {int(match): Decimal(share) for match, share in json.loads(bands).items()}
    return Prices(rate, shares, *others)


def spending(db: Connection, batch: int | None = None) -> Spending:
    """Of one batch or of all."""
    query = """
        SELECT
            coalesce(sum(accepted_words), 0)::BIGINT AS accepted_words,
            coalesce(sum(accepted_cost), 0) AS accepted,
            coalesce(sum(bought_words), 0)::BIGINT AS words,
            coalesce(sum(bought_cost), 0) AS committed,
            coalesce(sum(bought_words) FILTER (o.rate IS NULL), 0)::BIGINT AS unpriced_words
        FROM private.order_words w JOIN private.purchase_order o ON o.id = w.order_id
        WHERE $batch::INTEGER IS NULL OR batch = $batch
    """
    return db.records(Spending, query, batch=batch)[0]


def committed_in_all(db: Connection) -> Decimal:
    """What the one budget of all languages has to cover."""
    return Decimal(db.value("SELECT coalesce(sum(bought_cost), 0) FROM every.order_words"))


def budget_left(budget: Decimal, committed: Decimal) -> Decimal:
    return max(budget - committed, Decimal(0))


def check_overall_budget(db: Connection, settings: Settings, before: Decimal, cure: str) -> None:
    """Refuse a change that takes the language's cost up from `before`, and all past the budget."""
    if settings.budget is None or spending(db).committed <= before:
        return
    if unpriced := sum(spending(own).unpriced_words for own in db.languages()):
        every = (order for own in db.languages() for order in list_orders(own))
        orders = [o for o in every if o.rate is None and o.accepted_words + o.pending_words]
        raise BudgetError(
            f"What is left of the budget is not known, since {counted(unpriced, 'word')}"
            f" were ordered at no rate, in {', '.join(order.reference for order in orders)}. Give"
            " each its rate: `corpusal order set ORDER --rate RATE`."
        )
    if (total := committed_in_all(db)) > settings.budget:
        raise BudgetError(
            f"The project would cost {total:,.2f}, over its budget of {settings.budget}. {cure},"
            f" or raise budget in {SETTINGS_FILE}."
        )


def update_order(
    database: Database, name: str | int, changes: Mapping[str, Any], rate: Amount | None
) -> Order:
    with database.writing() as db:
        order = find_order(db, name)
        reference, changed = order.reference, []
        if rate is not None:
            changed += _give_rate(db, order, parse_amount(rate, "The rate"), database.settings)
        changed += store_details(db, reference, changes)
        if changed:
            record_action(db, "order", f"{reference}: {', '.join(changed).replace('_', ' ')}")
        return find_order(db, reference)


def _give_rate(db: Connection, order: Order, rate: Decimal, settings: Settings) -> list[str]:
    if order.rate == rate:
        return []
    if order.rate is not None:
        raise UsageError(
            f"{order.reference} was agreed at {order.rate.normalize():f} a word, and keeps that."
            " Record what the vendor asks with --invoiced."
        )
    check_currency(db, settings.currency)
    query = """
        UPDATE private.purchase_order SET rate = $rate, currency = nullif($currency, '')
        WHERE reference = $reference
    """
    db.run(query, rate=rate, currency=settings.currency, reference=order.reference)
    return ["rate"]


def store_details(db: Connection, reference: str, changes: Mapping[str, Any]) -> list[str]:
    """Set `due`, `vendor_reference`, `invoiced` or `instructions`. None keeps it, "" clears it."""
    given = {key: value for key, value in changes.items() if value is not None}
    values = {key: None if value == "" else value for key, value in given.items()}
    if isinstance(values.get("due"), str):
        try:
            values["due"] = date.fromisoformat(given["due"].strip())
        except ValueError:
            raise UsageError(
                f"--due takes a date such as 2027-01-31, not {given['due']!r}."
            ) from None
    if values.get("invoiced") is not None:
        values["invoiced"] = parse_sum(given["invoiced"], "The invoiced sum")
    query = """
        SELECT due, vendor_reference, invoiced, instructions FROM private.purchase_order
        WHERE reference = $reference
    """
    stored = db.arrow(query, reference=reference).to_pylist()[0]
    query = """
        UPDATE private.purchase_order
        SET due = $due, vendor_reference = $vendor_reference, invoiced = $invoiced,
            instructions = $instructions
        WHERE reference = $reference
    """
    db.run(query, reference=reference, **stored | values)
    return [key for key, value in values.items() if value != stored[key]]


def cancel_batch(database: Database, number: int, vendor: str | None) -> Batch:
    with database.writing() as db:
        find_open_batch(db, number)
        orders = list_orders(db, number)
        chosen = [o for o in orders if vendor is None or is_same_vendor(o.vendor, vendor)]
        if not any(order.pending_words for order in chosen):
            names = ", ".join(o.vendor for o in orders if o.vendor and o.pending_words) or "nobody"
            raise UsageError(f"Batch {number} has nothing out with {vendor}, but with {names}.")
        _cancel(db, chosen, f"batch {number}{f', {vendor}' if vendor else ''}")
        return find_batch(db, number)


def cancel_order(database: Database, name: str | int) -> Order:
    with database.writing() as db:
        order = find_order(db, name)
        if order.state in ("closed", "cancelled"):
            raise UsageError(f"{order.reference} is {order.state}: none of it is still out.")
        _cancel(db, [order], order.reference)
        return find_order(db, order.reference)


def _cancel(db: Connection, orders: list[Order], what: str) -> None:
    batch, references = orders[0].batch, [order.reference for order in orders]
    freed = find_batch(db, batch).pending
    query = """
        CREATE OR REPLACE TEMP TABLE cancelled AS
        SELECT id FROM private.purchase_order WHERE list_contains($references, reference);

        UPDATE private.purchase_order SET cancelled_at = make_timestamp(epoch_us(now()))
        WHERE id IN (SELECT order_id FROM private.order_words WHERE pending > 0)
            AND id IN (FROM cancelled);

        -- Returned lines are struck too, so that refusing their rows does not reopen them.
        UPDATE private.selection SET struck = 'cancelled'
        WHERE order_id IN (FROM cancelled) AND struck IS NULL;

        UPDATE private.batch SET cancelled_at = make_timestamp(epoch_us(now()))
        WHERE experiment_id = 0 AND number = $batch AND NOT EXISTS (
            FROM private.selection WHERE experiment_id = 0 AND batch = $batch AND struck IS NULL
        )
    """
    db.run(query, batch=batch, references=references)
    query = """
        SELECT count(DISTINCT sentence_id) FROM private.returned
        WHERE status = 'held' AND NOT is_unconfirmed AND order_id IN (FROM cancelled)
            AND sentence_id IN (SELECT id FROM private.sentence WHERE state = 'pending')
    """
    held = db.value(query)
    freed -= find_batch(db, batch).pending + held
    record_action(db, "cancel", f"{what}: {counted(max(freed, 0), 'sentence')} back to the pool")
    settle(db)
    if held:
        progress.note(
            f"Work has come back, and is held, for {counted(held, 'sentence')}. None of it is"
            " ordered again until you accept or refuse it: `corpusal returns list`."
        )
