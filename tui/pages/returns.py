"""Orders, and reviewing the rows that came back for them."""

from __future__ import annotations

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.events import DescendantFocus
from textual.widgets import Input, Select

from corpusal.text.display import counted

from ..billing import bill_changes, count_also_ordered
from ..dialogs.confirm import ConfirmDialog
from ..dialogs.exporting import ExportBatchDialog
from ..dialogs.importing import ImportDialog
from ..dialogs.ordering import OrderDialog
from ..dialogs.record import RecordDialog
from ..dialogs.reviewing import ReviewDialog
from ..tasks import OneAtATime, call, read_worker
from ..text import MUTED, SUCCESS, WARNING, join_with_dots, lines, plain, state
from ..widgets.form import Choice
from ..widgets.grid import Grid, Record
from ..widgets.order_table import OrderTable, describe_order, order_name
from ..widgets.panel import Panel
from ..widgets.return_table import ReturnTable, is_shifted
from .base import Page

_FILTERS = ("held", "accepted", "refused", "commented", "all")
_ON_ROWS = ("search", "filter", "mark", "mark_found", "mark_run", "mark_order", "review")
_ON_ORDERS = ("details", "export", "cancel")


class ReturnsPage(Page):
    LABEL = "Returns"
    KEY = "0"
    ABOUT = "Accept or refuse held rows; orders and invoices."
    AUTO_FOCUS = "#returns"
    BINDINGS = [
        Binding("o", "flip", "Orders/rows", tooltip="Go between the orders and the rows"),
        Binding("y", "review(True)", "Accept", tooltip="Accept the marked rows, or this one"),
        Binding("x", "review(False)", "Refuse", tooltip="Refuse the marked rows, or this one"),
        Binding("space", "mark", "Mark", show=False, tooltip="Mark a row"),
        Binding("a", "mark_found", "Mark all", tooltip="Mark all that the search finds, or unmark"),
        Binding("r", "mark_run", "Run", tooltip="Mark this row's whole shifted run"),
        Binding("s", "filter", "Status", tooltip="Held, accepted, refused, commented or all rows"),
        Binding("w", "mark_order", "Mark order", tooltip="Mark this row's whole order"),
        Binding("slash", "search", "Search", tooltip="Search text, query, vendor, order or id"),
        Binding("d", "details", "Details", tooltip="Set an order's due date, invoice or notes"),
        Binding("e", "export", "Export", tooltip="Export the order"),
        Binding("C", "cancel", "Cancel", tooltip="Cancel the order"),
        Binding("i", "import", "Import", tooltip="Import translations, with a preview"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._reads = OneAtATime()

    @property
    def table(self) -> ReturnTable:
        return self.query_one(ReturnTable)

    @property
    def orders(self) -> OrderTable:
        return self.query_one(OrderTable)

    @property
    def is_on_orders(self) -> bool:
        return self.has_class("-orders")

    def compose_page(self) -> ComposeResult:
        yield OrderTable().titled("Orders")
        with HorizontalGroup(classes="toolbar"):
            yield Choice({name: f"{name} rows" for name in _FILTERS}, id="filter")
            yield Input(placeholder="/ search", compact=True, id="search")
        yield ReturnTable().titled("Returned rows").add_class("home")
        yield Panel(id="detail")

    def show_rows(self, which: str = "held", search: str = "") -> None:
        """`which` is one of the filters."""
        self.query_one(Input).value = search
        self.query_one(Choice).value = which
        self._go_to(self.table)

    def keep_view(self, before: Page) -> None:
        if before.has_class("-orders"):
            self._go_to(self.orders)

    @read_worker
    async def reload(self) -> None:
        project, which = self.project, self.query_one(Choice).chosen
        where = "comment IS NOT NULL" if which == "commented" else None
        status = None if which in ("commented", "all") else which
        orders, rows = await self._reads.call(
            lambda: (project.orders(), project.returns(status=status, where=where))
        )
        self.orders.load(orders)
        none = "Nothing has come back." if which == "all" else f"No row is {which}. s shows others."
        self.table.load(rows, none)

    @on(Select.Changed)
    def choose(self) -> None:
        self.table.unmark_all()
        self.reload()
        self._go_to(self.table)

    @on(Input.Changed)
    def search(self, event: Input.Changed) -> None:
        self.table.search(event.value)

    @on(Input.Submitted)
    def leave_search(self) -> None:
        self.table.focus()

    @on(DescendantFocus)
    def follow_focus(self) -> None:
        if self.focused and not isinstance(self.focused, Panel):
            self.set_class(self.focused is self.orders, "-orders")
            self.describe()

    @on(Grid.Moved)
    def describe(self) -> None:
        self.refresh_bindings()
        text, title = Content(), ""
        if self.is_on_orders:
            if order := self.orders.current:
                text = describe_order(order, self.project.settings.currency)
                title = f"Order {order_name(order)}"
        elif row := self.table.current:
            text = self._describe_row(row)
            title = f"Sentence {row['sentence_id']}" if row["sentence_id"] else "No sentence"
        self.query_one(Panel).show(text, title)

    @on(Grid.Chosen)
    def open_row(self) -> None:
        if not self.is_on_orders and (row := self.table.current):
            self.app.push_screen(RecordDialog("Returned row", row))
        elif order := self.orders.current:
            self.table.unmark_all()
            self.show_rows("held" if order.held else "all", order.reference)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action not in (*_ON_ROWS, *_ON_ORDERS):
            return True
        if not self.query(ReturnTable) or (action in _ON_ORDERS) != self.is_on_orders:
            return False
        row, order = self.table.current, self.orders.current
        if action in _ON_ORDERS:
            return bool(order and (action != "cancel" or order.pending_words)) or None
        if action == "mark_run":
            return bool(row and is_shifted(row)) or None
        return action in ("search", "filter") or bool(row or self.table.marked) or None

    def action_flip(self) -> None:
        self._go_to(self.table if self.is_on_orders else self.orders)

    def action_leave_field(self) -> None:
        self._go_to(self.table)

    def action_search(self) -> None:
        self.query_one(Input).focus()

    def action_filter(self) -> None:
        self.query_one(Choice).step()

    def action_mark(self) -> None:
        self.table.mark()

    def action_mark_found(self) -> None:
        self.table.mark_found()

    def action_mark_run(self) -> None:
        self.table.mark_run()

    def action_mark_order(self) -> None:
        self.table.mark_order()

    @read_worker
    async def action_review(self, accept: bool) -> None:
        """Held rows if any are chosen, as on the command line; else those to be reversed."""
        if (chosen := self.table.chosen()) is None:
            return
        verb, other = ("accepted", "refused") if accept else ("refused", "accepted")
        status = "held" if "held" in chosen["status"] else other
        if (rows := chosen.filter(status=status)).is_empty():
            self.shell.say(f"Only a held or {other} row can be {verb}.", severity="warning")
            return
        changes, twice = [], 0
        if accept or status == "accepted":
            changes = await call(bill_changes, self.project, rows["row_id"], accept=accept)
        if accept and changes:
            twice = await call(count_also_ordered, self.project, rows["row_id"])
        if self.is_active:
            left = chosen.height - rows.height
            self.app.push_screen(ReviewDialog(rows, changes, accept=accept, left=left, twice=twice))

    def action_details(self) -> None:
        if order := self.orders.current:
            self.app.push_screen(OrderDialog(order))

    def action_export(self) -> None:
        if order := self.orders.current:
            self.app.push_screen(ExportBatchDialog(order))

    def action_import(self) -> None:
        self.app.push_screen(ImportDialog())

    def action_cancel(self) -> None:
        if (order := self.orders.current) is None:
            return

        def cancel() -> str:
            return f"Order {order_name(self.project.cancel_order(order.reference))} is cancelled."

        question = plain(
            f"{counted(order.pending_words, 'word')} still out would go back to the pool, but for"
            " any with a held row. What was accepted stays on the bill, and work that arrives"
            f" later is held. Other orders of batch {order.batch} go on."
        )
        title = f"Cancel order {order_name(order)}?"
        self.app.push_screen(ConfirmDialog(title, question, "Cancel the order", cancel))

    def _go_to(self, table: OrderTable | ReturnTable) -> None:
        """A short screen shows only one of the two."""
        self.set_class(table is self.orders, "-orders")
        self.set_focus(table)

    def _describe_row(self, row: Record) -> Content:
        facts = join_with_dots(
            state(row["status"]),
            row["order_reference"],
            row["vendor"],
            counted(row["words"], "word") if row["words"] else None,
            row["origin"] + f", line {row['line']}" * bool(row["line"]),
        )
        parts = (
            ("Query", row["problem"], WARNING),
            ("Source", row["source"], ""),
            ("Target", row["target"], SUCCESS if row["status"] == "accepted" else ""),
            ("Comment", row["comment"], ""),
        )
        return lines(
            facts.stylize_before(MUTED),
            *(
                plain(f"{name:<9}", "bold $text-primary") + self.table.highlighted(text, style)
                for name, text, style in parts
                if text
            ),
        )
