"""A project's orders are all in one currency, which a change of the settings must not relabel."""

from corpusal.errors import UsageError
from corpusal.settings import SETTINGS_FILE
from corpusal.store.actions import record_action
from corpusal.store.connection import Connection
from corpusal.store.database import Database


def check_currency(db: Connection, currency: str) -> bool:
    """Refuse settings that name another. Returns whether there are orders to `name_currency` in."""
    query = "SELECT DISTINCT currency FROM every.purchase_order WHERE rate IS NOT NULL"
    stored = {name for (name,) in db.rows(query)}
    for name in stored:
        if name and currency and name.casefold() != currency.casefold():
            raise UsageError(
                f'The orders are in {name}, but {SETTINGS_FILE} has currency = "{currency}". A'
                f' project keeps one currency: set currency = "{name}" again. If that was only the'
                " wrong name for the same sums, then run `corpusal order currency NAME`."
            )
    return bool(currency) and None in stored


def name_currency(db: Connection, currency: str) -> None:
    """For the orders that were made before the settings named one."""
    query = "UPDATE private.purchase_order SET currency = $currency WHERE currency IS NULL"
    for own in db.languages():
        own.run(query, currency=currency)


def rename_currency(database: Database, currency: str) -> None:
    if not (currency := currency.strip()) or not currency.isprintable():
        raise UsageError(f"{currency!r} cannot name a currency.")
    with database.changing_settings() as (document, db):
        document["currency"] = currency
        for own in db.languages():
            own.run("UPDATE private.purchase_order SET currency = $currency", currency=currency)
        record_action(db, "order", f"the currency is named {currency}")
