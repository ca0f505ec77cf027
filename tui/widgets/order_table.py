"""The orders, and how one order's words, prices and invoice are shown."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal

from textual.content import Content

from corpusal.corpus.records import Band, Order
from corpusal.text.display import cents, counted, money

from ..text import ERROR, MUTED, SUCCESS, WARNING, join_with_dots, lines, plain, state
from .grid import Column, Grid


class OrderTable(Grid[Order]):
    def __init__(self) -> None:
        super().__init__(_COLUMNS, id="orders")

    def load(self, orders: Sequence[Order]) -> None:
        """The latest first. The cursor stays on its order."""
        newest_first, now = orders[::-1], self.current and self.current.reference
        cursor = next((at for at, o in enumerate(newest_first) if o.reference == now), 0)
        self.show(newest_first, cursor=cursor, empty="No order yet. Each batch has one.")


def order_name(order: Order) -> str:
    return f"{order.reference} ({order.vendor})" if order.vendor else order.reference


def band_rate(band: Band) -> str:
    return "" if band.price is None else format(band.price, "f")


def describe_order(order: Order, currency: str) -> Content:
    due = f"{'overdue since' if order.overdue else 'due'} {order.due}" if order.due else ""
    facts = join_with_dots(
        state(order.state),
        f"batch {order.batch}",
        plain(due, ERROR if order.overdue else ""),
        f"{counted(order.pending_words, 'word')} still out" if order.pending_words else None,
        plain(f"{counted(order.held, 'row')} held", WARNING) if order.held else None,
        "drafts at the post-editing rate" if order.post_editing else None,
        f"minimum {money(order.minimum)}" if order.minimum else None,
    )
    table: list[Content | str] = [
        plain(_cells("", "Rate", "Quoted", "Accepted"), MUTED),
        *(
            _cells(b.name, band_rate(b), f"{b.quoted_words:,}", f"{b.accepted_words:,}")
            for b in order.bands
        ),
    ]
    if order.rate is not None:
        sums = money(order.quoted_cost), money(order.accepted_cost)
        table.append(plain(_cells(f"Cost {currency}", "", *sums), "bold"))
    return lines(
        facts,
        *table,
        describe_invoice(order, currency),
        _labelled("Their number", order.vendor_reference),
        _labelled("Instructions", order.instructions),
    )


def describe_invoice(order: Order, currency: str) -> Content | None:
    if order.invoiced is None:
        return None
    asked = f"Invoiced {money(order.invoiced, currency)}"
    if (over := _overcharge(order)) is None:
        return plain(f"{asked}.")
    if not over:
        return plain(f"{asked}, which agrees.", SUCCESS)
    way, style = ("more", ERROR) if over > 0 else ("less", WARNING)
    return plain(f"{asked}: {money(abs(over))} {way} than there is to pay.", style)


def _cells(name: str, rate: str, quoted: str, accepted: str) -> str:
    return f"{name:<11}{rate:>9}{quoted:>13}{accepted:>13}"


def _labelled(label: str, text: str | None) -> Content | None:
    return plain(f"{label}: ", MUTED) + plain(text) if text else None


def _overcharge(order: Order) -> Decimal | None:
    if order.invoiced is None or order.accepted_cost is None:
        return None
    return cents(order.invoiced) - cents(order.accepted_cost)


def _difference(order: Order) -> Content | None:
    if (over := _overcharge(order)) is None:
        return None
    return plain(f"{over:+,}", ERROR if over > 0 else WARNING) if over else plain("0.00", SUCCESS)


def _due(order: Order) -> Content:
    return plain(order.due or "", ERROR if order.overdue else "")


_COLUMNS: list[Column[Order]] = [
    Column("Order", lambda order: order.reference, 11),
    Column("Batch", lambda order: order.batch, 5, right=True, needs=130),
    Column("Vendor", lambda order: order.vendor, 6, grow=1),
    Column("State", lambda order: state("overdue" if order.overdue else order.state), 15),
    Column("Due", _due, 10),
    Column("Words", lambda order: order.quoted_words, 7, right=True, needs=104),
    Column("Held", lambda order: order.held or None, 6, right=True, needs=95),
    Column("To pay", lambda order: money(order.accepted_cost), 10, right=True),
    Column("Invoiced", lambda order: money(order.invoiced), 10, right=True, needs=87),
    Column("Difference", _difference, 10, right=True),
    Column("Their number", lambda order: order.vendor_reference, 12, grow=1, needs=130),
]
