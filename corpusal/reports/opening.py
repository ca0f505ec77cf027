"""What a manager reads first in the report on `live`."""

from corpusal.ledger.orders import budget_left, committed_in_all, list_orders
from corpusal.planning.plans import conclusion
from corpusal.store import Database
from corpusal.text.display import cents, counted, money


def opening_lines(database: Database) -> list[str]:
    """The plan's conclusion, the budget left, overdue orders, and invoices that differ."""
    budget, currency = database.settings.budget, database.settings.currency
    with database.reading() as db:
        committed, orders = committed_in_all(db), list_orders(db)
    lines = [conclusion(database)]
    if budget is not None:
        left = money(budget_left(budget, committed), currency)
        lines.append(f"{left} is left of the budget of {money(budget, currency)}.")
    for order in orders:
        name = f"Order {order.reference}" + (f" ({order.vendor})" if order.vendor else "")
        if order.overdue:
            words = counted(order.pending_words, "word")
            lines.append(f"{name} is overdue since {order.due}, with {words} still out.")
        asked, owed = order.invoiced, order.accepted_cost
        if asked is not None and owed is not None and cents(asked) != cents(owed):
            lines.append(
                f"{name} is invoiced at {money(asked, currency)}, but there is"
                f" {money(owed, currency)} to pay."
            )
    return lines
