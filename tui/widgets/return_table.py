"""Returned rows, searched and marked."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.content import Content

from corpusal.text.display import counted

from ..highlighting import with_search
from ..text import MUTED, WARNING, plain, state, value
from .grid import Column, FrameRows, Grid, Record

if TYPE_CHECKING:
    import polars as pl

_SEARCHED = ("order_reference", "vendor", "problem", "source", "target", "comment", "origin")
_DECIDABLE = ["held", "accepted", "refused"]  # the others have no translation that could stand


class ReturnTable(Grid[Record]):
    """Rows of the view `returns`, by `row_id`."""

    def __init__(self) -> None:
        super().__init__(id="returns")
        self.marked: set[int] = set()
        self._all: pl.DataFrame | None = None
        self._found: pl.DataFrame | None = None
        self._search, self._none = "", ""

    def load(self, rows: pl.DataFrame, none: str) -> None:
        """The cursor keeps to its row, or takes the next. `none` shows in place of no rows."""
        if self.marked and self._all is not None:  # a mark goes once its row has been decided
            self.marked &= set(rows.join(self._all, ["row_id", "status"], "semi")["row_id"])
        self._all, self._none = rows, none
        self._arrange(self.current["row_id"] if self.current else 0)

    def search(self, text: str) -> None:
        self._search = text.strip()
        self._arrange(0)

    def chosen(self) -> pl.DataFrame | None:
        """The marked rows, found or not; or else the one under the cursor."""
        ids = self.marked or (self.current and {self.current["row_id"]})
        if self._all is None or not ids:
            return None
        return self._all.filter(self._all["row_id"].is_in(list(ids)))

    def mark(self) -> None:
        if (row := self.current) and row["status"] in _DECIDABLE:
            self._toggle({row["row_id"]})
        self.action_move(1)

    def mark_found(self) -> None:
        if self._found is not None:
            self._toggle(_decidable(self._found))

    def mark_order(self) -> None:
        if self._all is not None and (row := self.current):
            is_alike = self._all["order_reference"].eq_missing(row["order_reference"])
            self._toggle(_decidable(self._all.filter(is_alike)))

    def mark_run(self) -> None:
        if self._all is not None and (row := self.current) and is_shifted(row):
            rows = self._all.filter(imported_at=row["imported_at"], run=row["run"])
            self._toggle(_decidable(rows))

    def unmark_all(self) -> None:
        self._toggle(self.marked)

    def highlighted(self, text: object, style: str = "") -> Content:
        return with_search(plain(value(text).plain, style), self._search)

    def _toggle(self, ids: set[int]) -> None:
        """Mark these rows. If all are marked already, unmark them."""
        self.marked = self.marked - ids if ids <= self.marked else self.marked | ids
        self._show_counts()

    def _arrange(self, row_id: int) -> None:
        if self._all is None:
            return
        rows = self._all
        if wanted := self._search.lower():
            is_found = rows["sentence_id"].cast(str) == wanted
            for column in _SEARCHED:
                is_found |= rows[column].str.to_lowercase().str.contains(wanted, literal=True)
            rows = rows.filter(is_found)
        self._found = rows
        self.show(
            FrameRows(rows),
            columns=self._columns(self._all),
            cursor=rows["row_id"].search_sorted(row_id),
            empty="No row matches." if self._all.height else self._none,
        )
        self._show_counts()

    def _show_counts(self) -> None:
        if self._all is not None:
            counts = f"{len(self.rows):,} of " * bool(self._search) + counted(len(self._all), "row")
            self.border_subtitle = counts + f" · {len(self.marked):,} marked" * bool(self.marked)
            self.refresh()

    def _columns(self, rows: pl.DataFrame) -> list[Column[Record]]:
        def text(name: str, style: str = "") -> Callable[[Record], Content]:
            return lambda row: self.highlighted(row[name], style)

        is_mixed = rows["status"].n_unique() > 1
        columns: dict[str, Column[Record]] = {
            "row_id": Column("", self._tick, 1),
            "status": Column("Status", lambda row: state(row["status"]), 8),
            "problem": Column("Query", text("problem", WARNING), 14, grow=1),
            "order_reference": Column("Order", text("order_reference", MUTED), 11, under="Query"),
            "source": Column("Source", text("source"), 10, grow=8),
            "target": Column("Target", text("target"), 10, grow=8, under="Source"),
            "vendor": Column("Vendor", text("vendor"), 8, needs=100),
            "comment": Column("Comment", text("comment"), 16, grow=1, needs=100, under="Vendor"),
        }
        return [
            column
            for name, column in columns.items()
            if rows[name].count() and (name != "status" or is_mixed)
        ]

    def _tick(self, row: Record) -> Content:
        return plain("●" if row["row_id"] in self.marked else "", "bold $text-accent")


def is_shifted(row: Record) -> bool:
    return row["run"] is not None


def _decidable(rows: pl.DataFrame) -> set[int]:
    return set(rows["row_id"].filter(rows["status"].is_in(_DECIDABLE)))
