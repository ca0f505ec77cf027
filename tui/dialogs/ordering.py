"""Recording an order's due date, instructions and invoice."""

from textual.app import ComposeResult
from textual.widgets import Static

from corpusal.corpus.records import Order
from corpusal.text.display import money

from ..tasks import call
from ..text import plain
from ..widgets.form import Field, text_field
from ..widgets.order_table import describe_invoice, order_name
from .form import FormDialog

_FIELDS = {
    "due": ("Due", "a date, such as 2027-01-31"),
    "instructions": ("Instructions", "for the translator; exports carry them"),
    "vendor_reference": ("Their number", "the vendor's own job or invoice number"),
    "invoiced": ("Invoiced", "the sum that the vendor asks"),
}


def detail_field(key: str, order: Order | None) -> Field:
    label, hint = _FIELDS[key]
    return text_field(key, label, _shown(key, order), hint)


def changed_detail(dialog: FormDialog, key: str, order: Order | None) -> str | None:
    """None if the field is as it was shown, which keeps the stored value whole; "" clears it."""
    typed = dialog.form.text(key) or ""
    return None if typed == _shown(key, order) else typed


def _shown(key: str, order: Order | None) -> str:
    if (stored := getattr(order, key, None)) is None:
        return ""
    text = money(stored) if key == "invoiced" else str(stored)
    return " ".join(plain(text).plain.split())


class OrderDialog(FormDialog):
    ACTION = "Save"

    def __init__(self, order: Order) -> None:
        super().__init__(f"Order {order_name(order)}")
        self._order = order

    def compose_fields(self) -> ComposeResult:
        yield Static("A field that you empty is cleared.", classes="lead")
        for key in _FIELDS:
            yield detail_field(key, self._order)

    async def submit(self) -> None:
        changes = {key: changed_detail(self, key, self._order) for key in _FIELDS}
        order = await call(self.project.update_order, self._order.reference, **changes)
        invoice = describe_invoice(order, self.project.settings.currency)
        self.finish(invoice.plain if invoice and changes["invoiced"] else "")
