"""Read-only SQL on the public views."""

from __future__ import annotations

import threading
import time
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import TextArea, Tree

from corpusal.errors import CancelledError, CorpusalError
from corpusal.text.display import counted

from ..dialogs.exporting import ExportQueryDialog
from ..dialogs.record import RecordDialog
from ..tasks import call, read_worker
from ..text import ERROR, MUTED, WARNING, plain, value
from ..widgets.catalog import Catalog, Snippet
from ..widgets.grid import Column, FrameRows, Grid, Record
from ..widgets.panel import Panel
from .base import Page

if TYPE_CHECKING:
    import polars as pl

_MAX_ROWS = 100_000
_SAMPLED_ROWS = 200  # that a column's width is taken from
_MAX_COLUMN_WIDTH = 70


class SqlPage(Page):
    LABEL = "SQL"
    KEY = "7"
    ABOUT = "Query the history of selections, and export the rows."
    AUTO_FOCUS = "#catalog"
    BINDINGS = [
        Binding(
            "ctrl+r,f5,ctrl+j,ctrl+enter", "run", "Run", tooltip="Run the query, or the selection"
        ),
        Binding("escape", "stop", "Cancel", tooltip="Cancel the query, or leave the editor"),
        Binding("e", "edit", "Edit", tooltip="Go to the editor"),
        Binding("ctrl+s", "export", "Export", tooltip="Export all the query's rows"),
        Binding("ctrl+up", "recall(1)", "Older", show=False, tooltip="The query before"),
        Binding("ctrl+down", "recall(-1)", "Newer", show=False, tooltip="The query after"),
    ]

    _cancel: threading.Event | None = None  # setting it cancels the query
    _last_query = ""

    @property
    def editor(self) -> TextArea:
        return self.query_one(TextArea)

    def compose_page(self) -> ComposeResult:
        with Horizontal():
            yield Catalog().add_class("home")
            with Vertical():
                editor = TextArea(
                    language="sql",
                    theme="css",
                    show_line_numbers=True,
                    placeholder="SELECT … or choose a ready query at the left",
                    classes="box",
                )
                editor.border_title = "Query"
                yield editor
                yield Grid(id="rows").titled("Rows")
                yield Panel("Rows", id="fault")

    def on_mount(self) -> None:
        self.query_one(Grid).show((), empty="^r runs the query. It cannot change anything.")

    @read_worker
    async def reload(self) -> None:
        catalog = self.query_one(Catalog)
        catalog.show(self.project.example_queries(), await call(self.project.views))
        catalog.show_history(self.shell.saved.queries)

    def on_unmount(self) -> None:
        if self._cancel:
            self._cancel.set()

    @on(Tree.NodeSelected)
    def use_snippet(self, event: Tree.NodeSelected[Snippet]) -> None:
        if (snippet := event.node.data) is None:
            event.node.toggle()
        elif snippet.is_query:
            self._type(snippet.text)
            self.action_run()
        else:
            self.editor.insert(snippet.text)
            self.editor.focus()

    @on(Grid.Chosen)
    def show_row(self, event: Grid.Chosen) -> None:
        if row := event.grid.current:
            self.app.push_screen(RecordDialog(f"Row {event.grid.cursor + 1:,}", row))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "export" or bool(self._last_query) or None

    def action_run(self) -> None:
        if query := (self.editor.selected_text or self.editor.text).strip():
            if self._cancel:
                self._cancel.set()
            self._cancel = threading.Event()
            self.shell.saved.save_query(query)
            self.query_one(Catalog).show_history(self.shell.saved.queries)
            self._run(query, self._cancel)

    def action_stop(self) -> None:
        if self._cancel:
            self._cancel.set()
        else:
            self.query_one(Catalog).focus()

    def action_edit(self) -> None:
        self.editor.focus()

    def action_export(self) -> None:
        self.app.push_screen(ExportQueryDialog(self._last_query))

    def action_recall(self, step: int) -> None:
        queries, now = self.shell.saved.queries, self.editor.text.strip()
        at = queries.index(now) + step if now in queries else 0
        if 0 <= at < len(queries):
            self._type(queries[at])

    @read_worker
    async def _run(self, query: str, cancel: threading.Event) -> None:
        grid = self.query_one(Grid)
        grid.border_subtitle = self.query_one(Panel).border_subtitle = "running … esc cancels"
        started = time.monotonic()
        try:
            rows = await call(self.project.sql, query, limit=_MAX_ROWS + 1, cancel=cancel)
        except CorpusalError as error:
            self._last_query = ""
            self._show_error(plain(error, WARNING if isinstance(error, CancelledError) else ERROR))
        else:
            self._last_query = query
            self._show_error(None)
            count = counted(min(rows.height, _MAX_ROWS), "row")
            grid.titled(f"The first {count}" if rows.height > _MAX_ROWS else count)
            grid.border_subtitle = f"{time.monotonic() - started:.2f} s"
            shown = FrameRows(rows.head(_MAX_ROWS))
            grid.show(shown, columns=_columns(rows), cursor=0, empty=" · ".join(rows.columns))
            grid.scroll_to(x=0, animate=False)
        self._cancel = None
        self.refresh_bindings()

    def _show_error(self, fault: Content | None) -> None:
        self.set_class(fault is not None, "-faulty")
        self.query_one(Panel).border_subtitle = ""
        self.query_one(Panel).show(fault or Content())

    def _type(self, query: str) -> None:
        """Replace the editor's text as one edit, so that ctrl+z undoes it."""
        editor = self.editor
        editor.history.checkpoint()
        editor.replace(plain(query).plain, (0, 0), editor.document.end)
        editor.move_cursor((0, 0))


def _columns(rows: pl.DataFrame) -> list[Column[Record]]:
    def column(name: str) -> Column[Record]:
        # An id or a year reads badly with commas in it.
        is_whole = rows[name].dtype.is_integer()

        def cell(row: Record) -> Content:
            if row[name] is None:
                return plain("null", MUTED)
            if isinstance(row[name], float):
                return plain(f"{row[name]:.8g}")
            return plain(row[name]) if is_whole else value(row[name])

        widths = [cell(row).cell_length for row in sample]
        width = min(max([value(name).cell_length, *widths]), _MAX_COLUMN_WIDTH)
        return Column(name, cell, width, right=rows[name].dtype.is_numeric())

    # The last rows too, since numbers often grow down a table.
    sample = rows.head(_SAMPLED_ROWS).to_dicts() + rows.tail(_SAMPLED_ROWS // 4).to_dicts()
    return [column(name) for name in rows.columns]
