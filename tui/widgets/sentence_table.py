"""All the corpus, as one long table that fetches rows before the cursor comes to them."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.content import Content

from corpusal.errors import CorpusalError

from ..highlighting import with_search
from ..tasks import call, read_worker
from ..text import ERROR, MUTED, plain, state
from .grid import Column, Grid, Record

if TYPE_CHECKING:
    import polars as pl

_PAGE = 500  # rows fetched at once
_MARGIN = 150  # how near to an end of them the view may come before more are fetched


class SentenceTable(Grid[Record]):
    """`fetch` is `Project.sentences`, with the search and the state filled in."""

    def __init__(self) -> None:
        super().__init__(id="sentences")
        self.search = ""
        self._fetch: Callable[..., pl.DataFrame] | None = None
        self._loaded: list[Record] = []
        self._has_more = {True: False, False: False}  # backward, and forward
        self._fetching = False

    def browse(
        self, fetch: Callable[..., pl.DataFrame], search: str, *, start: int | None = None
    ) -> None:
        self._fetch, self.search = fetch, search
        self._load(start, False, row=0)

    def reload(self, fetch: Callable[..., pl.DataFrame]) -> None:
        """Fetch the rows again, keeping the scroll position and the cursor."""
        self._fetch = fetch
        top = min(self.scroll_offset.y, self.cursor)
        start = self._loaded[top]["id"] if top else None
        if start is None and self._has_more[True]:
            start = self._loaded[0]["id"]
        self._load(start, False, row=min(self.cursor - top, self.page_height), stay=True)

    def action_jump(self, to_end: bool) -> None:
        if self._has_more[not to_end]:
            self._load(None, to_end, row=_PAGE if to_end else 0)
        else:
            super().action_jump(to_end)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._fetch_if_near()

    def _load(self, start: int | None, backward: bool, row: int, *, stay: bool = False) -> None:
        self._fetching = True
        self._read(start, backward, row, stay)

    def _fetch_if_near(self) -> None:
        if self._fetching or not self._loaded:
            return
        top = self.scroll_offset.y
        if self._has_more[False] and top + self.page_height + _MARGIN > len(self._loaded):
            self._fetching = True
            self._read(self._loaded[-1]["id"] + 1, False, None)
        elif self._has_more[True] and top < _MARGIN:
            self._fetching = True
            self._read(self._loaded[0]["id"] - 1, True, None)

    @read_worker
    async def _read(
        self, start: int | None, backward: bool, row: int | None, stay: bool = False
    ) -> None:
        """With a `row` for the cursor, the rows replace those loaded; with None, they join them.

        With `stay`, the cursor keeps to its sentence, wherever it has moved during the read.
        """
        if (fetch := self._fetch) is None:
            return
        try:
            page = await call(lambda: fetch(start=start, backward=backward, limit=_PAGE).to_dicts())
        except CorpusalError:
            self._fetching = False
            raise
        self._has_more[backward] = len(page) == _PAGE
        shift = 0
        if stay and self.current:
            row = bisect_left(page, self.current["id"], key=lambda each: each["id"])
        if row is not None:
            self._loaded, self._has_more[not backward] = page, start is not None
            self.scroll_to(y=0, animate=False, immediate=True)
        elif backward:
            self._loaded, shift = page + self._loaded, len(page)
        else:
            self._loaded = self._loaded + page
        if not self._loaded and start is not None:  # nothing is left from there on
            self._load(None, True, row=_PAGE)
            return
        empty = "No sentence matches."
        self.show(self._loaded, columns=self._columns(), cursor=row, shift=shift, empty=empty)
        self._fetching = False
        self._fetch_if_near()

    def _columns(self) -> list[Column[Record]]:
        digits = len(str(self._loaded[-1]["id"])) if self._loaded else 0
        all_have_more = all(row["target"] or row["flag"] for row in self._loaded[:_PAGE])
        return [
            Column("Id", lambda row: plain(row["id"], MUTED), max(digits, 5), right=True),
            Column("State", lambda row: state(row["state"]), 8),
            Column("Words", lambda row: row["words"], 5, right=True, needs=100),
            Column("Source", lambda row: self.marked(row["source"]), 20, grow=1),
            Column("Target or flag", self._target, 14, grow=1, needs=0 if all_have_more else 100),
        ]

    def marked(self, text: str, style: str = "") -> Content:
        return with_search(plain(text, style), self.search)

    def _target(self, row: Record) -> Content:
        return self.marked(row["flag"], ERROR) if row["flag"] else self.marked(row["target"] or "")
