"""A batch's sentences, searched, sorted and marked."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from textual import on
from textual.content import Content

from corpusal.text.display import money, significant

from ..highlighting import with_search
from ..text import MUTED, WARNING, plain, state
from .grid import Column, FrameRows, Grid, Record
from .pick_detail import marked_source

if TYPE_CHECKING:
    import polars as pl

_ORDERS = {
    "#": "rank", "Score": "score", "Words": "words", "Cost": "cost", "State": "state",
    "Source": "source", "Target": "target", "Origin": "origin", "Aim": "on_aim", "Match": "match",
    "Vendor": "vendor",
}  # fmt: skip
_OFF_AIM = "off aim"  # a search that finds such picks


class PickTable(Grid[Record]):
    def __init__(self) -> None:
        super().__init__(id="picks")
        self.marked: set[int] = set()
        self._picks: pl.DataFrame | None = None
        self._found: set[int] = set()  # the pending picks that the search leaves
        self._search = ""
        self._order, self._descending = "#", False

    def load(self, picks: pl.DataFrame, *, is_new: bool) -> None:
        self._picks = picks
        pending = picks.filter(state="pending")["sentence_id"]
        self.marked = set() if is_new else set(pending.filter(pending.is_in(list(self.marked))))
        self._arrange(cursor=0 if is_new else None)

    def clear(self, reason: str) -> None:
        self._picks, self.marked, self._found = None, set(), set()
        self.show((), empty=reason)

    def sources(self, ids: set[int]) -> dict[int, str]:
        """The source text by id, for those of `ids` that are pending."""
        if (picks := self._picks) is None:
            return {}
        chosen = picks.filter(picks["sentence_id"].is_in(list(ids)), state="pending")
        return dict(chosen.select("sentence_id", "source").iter_rows())

    def search(self, text: str) -> None:
        self._search = text.strip()
        self._arrange(cursor=0)

    def sort_by_next(self) -> None:
        titles = ["#", "Score", "Words", "State", "Source", "Origin"]
        after = titles.index(self._order) + 1 if self._order in titles else 0
        self._order, self._descending = titles[after % len(titles)], False
        self._arrange(cursor=0)

    def reverse(self) -> None:
        self._descending = not self._descending
        self._arrange(cursor=0)

    def mark(self) -> None:
        if (pick := self.current) and pick["state"] == "pending":
            self.marked ^= {pick["sentence_id"]}
            self._arrange()
        self.action_move(1)

    def mark_found(self) -> None:
        """Mark all that the search finds. If they are marked already, unmark them."""
        are_marked = self._found <= self.marked
        self.marked = self.marked - self._found if are_marked else self.marked | self._found
        self._arrange()

    @on(Grid.HeaderClicked)
    def sort_by_header(self, event: Grid.HeaderClicked) -> None:
        if (title := event.title) in _ORDERS:
            self._descending = title == self._order and not self._descending
            self._order = title
            self._arrange(cursor=0)

    def _arrange(self, cursor: int | None = None) -> None:
        if (picks := self._picks) is None:
            return
        rows, wanted = picks, self._search.lower()
        if wanted == _OFF_AIM:
            rows = rows.filter(on_aim=False)
        elif wanted:
            found = [
                rows[column].str.to_lowercase().str.contains(wanted, literal=True)
                for column in ("source", "target", "origin")
            ]
            is_named = (rows["state"] == wanted) | (rows["sentence_id"].cast(str) == wanted)
            rows = rows.filter(found[0] | found[1] | found[2] | is_named)
        self._found = set(rows.filter(state="pending")["sentence_id"])
        order = _ORDERS[self._order]
        rows = rows.sort(order, descending=self._descending, nulls_last=True, maintain_order=True)
        counts = [f"{rows.height:,} of {picks.height:,}"] * bool(wanted)
        counts += [f"{len(self.marked):,} marked"] * bool(self.marked)
        self.border_subtitle = " · ".join(counts)
        columns = self._columns(picks)
        self.show(FrameRows(rows), columns=columns, cursor=cursor, empty="No sentence matches.")

    def _columns(self, picks: pl.DataFrame) -> list[Column[Record]]:
        digits = len(f"{picks.height:,}")
        columns: list[Column[Record]] = [
            Column("#", self._rank, digits + 1, right=True),
            Column("Score", _score, 9, right=True),
            Column("Words", lambda pick: pick["words"], 6, right=True, needs=110),
            Column("Match", _match, 6, right=True, needs=90),
            Column("Cost", lambda pick: money(pick["cost"]), 5, right=True),
            Column("State", lambda pick: state(pick["state"]), 9),
            Column("Vendor", lambda pick: pick["vendor"], 8),
            Column("Aim", _aim, 4),
            Column("Origin", self._origin, 10, needs=90),
            Column("Source", self._source, 20, grow=3),
            Column("Target", self._target, 10, grow=2, needs=130),
        ]
        arrow = "▼" if self._descending else "▲"
        return [
            replace(column, arrow=arrow * (column.title == self._order))
            for column in columns
            if picks[_ORDERS[column.title]].null_count() < picks.height
            and (column.title != "Match" or picks["match"].max())
            and (column.title != "Vendor" or picks["vendor"].n_unique() > 1)
        ]

    def _rank(self, pick: Record) -> Content:
        if pick["sentence_id"] in self.marked:
            return plain(f"✗{pick['rank']:,}", "bold $text-error")
        return plain(f"{pick['rank']:,}", MUTED)

    def _source(self, pick: Record) -> Content:
        if pick["state"] in ("rejected", "withdrawn") or pick["sentence_id"] in self.marked:
            return plain(pick["source"] or "", f"strike {MUTED}")
        return with_search(marked_source(pick, most=1), self._search)

    def _target(self, pick: Record) -> Content:
        return with_search(plain(pick["target"] or ""), self._search)

    def _origin(self, pick: Record) -> Content:
        return with_search(plain(pick["origin"] or "", MUTED), self._search)


def _aim(pick: Record) -> Content:
    if pick["on_aim"] is None:
        return Content()
    return plain("on", MUTED) if pick["on_aim"] else plain("off", WARNING)


def _match(pick: Record) -> str | None:
    return f"{pick['match']}%" if pick["match"] else None


def _score(pick: Record) -> str:
    """The score with trailing zeros, so that the digits of a column line up."""
    score = pick["score"]
    return f"{score:#.4g}" if abs(score) < 999.9 else significant(score)
