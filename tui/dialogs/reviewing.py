"""Accepting or refusing returned rows, after a look at what that does to the bill."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from corpusal.errors import BudgetError
from corpusal.text.display import counted, money

from ..billing import BillChange, rows_condition
from ..tasks import call
from ..text import MUTED, WARNING, lines, plain
from ..widgets.order_table import order_name
from .form import FormDialog

if TYPE_CHECKING:
    import polars as pl

_MAX_QUERIES = 4  # kinds that are listed


class ReviewDialog(FormDialog):
    """`rows` of the view `returns` all have one status. `left` were marked, but have another.

    `twice` of their sentences are in another order as well.
    """

    def __init__(
        self,
        rows: pl.DataFrame,
        changes: Sequence[BillChange],
        *,
        accept: bool,
        left: int,
        twice: int,
    ) -> None:
        self._verb, self._status = "Accept" if accept else "Refuse", rows["status"][0]
        super().__init__(f"{self._verb} {counted(rows.height, f'{self._status} row')}?")
        self._rows, self._changes, self._accept, self._left = rows, changes, accept, left
        self._twice, self._over_budget = twice, False

    def compose_fields(self) -> ComposeResult:
        left = f"Left alone: {counted(self._left, 'marked row')} with another status."
        twice = (
            f"Another order has {counted(self._twice, 'sentence')} of these: you would pay both."
        )
        yield Static(
            lines(
                *self._queries(),
                "",
                *self._bill(),
                plain(twice, WARNING) if self._twice else None,
                plain(self._effect(), MUTED),
                plain(left, WARNING) if self._left else None,
            )
        )

    def on_mount(self) -> None:
        self.label_submit(self._verb)

    async def submit(self) -> None:
        where, status = rows_condition(self._rows["row_id"]), self._status
        try:
            done = await (
                call(self.project.accept, where=where, status=status, over_budget=self._over_budget)
                if self._accept
                else call(self.project.refuse, where=where, status=status)
            )
        except BudgetError as error:
            self._over_budget = True
            cause = str(error).partition(". ")[0]  # the cure that follows is the command line's
            self.report(plain(f"{cause}. Press Enter again to accept all the same.", WARNING))
            self.label_submit("Accept over budget")
            return
        verb, way = ("Accepted", "onto") if self._accept else ("Refused", "off")
        billed = f", which takes {counted(done.words, 'word')} {way} the bill" * bool(done.words)
        self.finish(f"{verb} {counted(done.rows, 'row')}{billed}.")

    def _queries(self) -> list[Content]:
        counts = self._rows["problem"].fill_null("no query").value_counts()
        counts = counts.sort("count", "problem", descending=[True, False])
        listed = counts.head(_MAX_QUERIES).rows()
        if others := counts["count"][_MAX_QUERIES:].sum():
            listed.append(("other queries", others))
        return [plain(f"{count:>7,}  ") + plain(query, WARNING) for query, count in listed]

    def _bill(self) -> list[Content]:
        if not self._changes:
            return [plain("The bill stays as it is.", "bold")]
        way, currency = "Onto" if self._accept else "Off", self.project.settings.currency
        said = [plain(f"{way} the bill:", "bold")]
        for change in self._changes:
            line = f"  {order_name(change.order)}: {counted(change.words, 'word')}"
            if change.cost is not None:
                before, after = money(change.order.accepted_cost), money(change.cost, currency)
                line += f"; to pay {before} → {after}"
            said.append(plain(line))
        return said

    def _effect(self) -> str:
        if self._accept:
            return (
                "They become translations. Of a sentence's versions the last stands, billed once."
            )
        if self._status == "held":
            return "Their sentences stay out with the vendor, unless they were called off."
        return "They leave training. Where another version is accepted, it stands and is billed."
