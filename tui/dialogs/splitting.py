"""Splitting a batch between vendors."""

from textual.app import ComposeResult
from textual.widgets import Input, Static

from corpusal.corpus.records import Batch
from corpusal.errors import UsageError
from corpusal.text.display import counted, money

from ..tasks import call
from ..widgets.form import Field
from ..widgets.order_table import order_name
from .form import FormDialog

_FEWEST_ROWS = 4


class SplitDialog(FormDialog):
    """A row for each vendor. Those of corpusal.toml are filled in."""

    ACTION = "Split"

    def __init__(self, batch: Batch) -> None:
        super().__init__(f"Split batch {batch.batch} between vendors")
        self._batch = batch

    def compose_fields(self) -> ComposeResult:
        yield Static(
            "Each vendor that you name gets an order for its share of the words.\n"
            "With no shares, such as 70 and 30, all get the same.\n"
            "With no rate, the price of a word is that of corpusal.toml.",
            classes="lead",
        )
        names = [*self.project.settings.table("vendors"), ""]
        for row, name in enumerate(names + [""] * (_FEWEST_ROWS - len(names))):
            yield Field(
                f"Vendor {row + 1}",
                Input(name, placeholder="name", compact=True, id=f"vendor-{row}"),
                Input(placeholder="share", compact=True, id=f"share-{row}"),
                Input(placeholder="rate", compact=True, id=f"rate-{row}"),
            )

    async def submit(self) -> None:
        form = self.form
        rates: dict[str, str | None] = {}
        shares = []
        for row in range(len(self.query(Field))):
            share, rate = form.text(f"share-{row}"), form.text(f"rate-{row}")
            if share or rate or form.text(f"vendor-{row}"):
                if (name := form.required(f"vendor-{row}")) in rates:
                    raise UsageError("Name each vendor once.")
                rates[name] = rate
                shares += [_parse_share(share)] if share else []
        split = self.project.split_batch
        orders = await call(split, self._batch.batch, rates, shares=shares or None)
        said = []
        for order in orders:
            cost = money(order.quoted_cost, self.project.settings.currency)
            words = counted(order.quoted_words, "word")
            said.append(f"{order_name(order)}: {words}{cost and ', '}{cost}.")
        self.finish("\n".join([*said, "Press e to export each order in turn."]))


def _parse_share(text: str) -> float:
    try:
        return float(text.removesuffix("%"))
    except ValueError:
        raise UsageError(f"A share is a number, such as 70, and {text!r} is not.") from None
