"""Importing a translated file, with a preview first."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Checkbox, Input, Select

from corpusal.ledger.records import Imported, Query
from corpusal.text.display import counted

from ..tasks import call
from ..text import ERROR, MUTED, SUCCESS, WARNING, join_with_dots, lines, plain
from ..widgets.form import path_field, text_field, tick_field
from ..widgets.grid import Column, Grid
from .adding import describe_skipped
from .form import FormDialog
from .layout import LAYOUT_KEYS, layout_fields, read_layout

_MORE = ("target_file", "queries", "strict", "accept_copies", "layout")
_QUERY_COLUMNS: list[Column[Query]] = [
    Column("Line", lambda query: query.line, 5, right=True),
    Column("Taken", lambda q: plain("yes", WARNING) if q.accepted else plain("no", ERROR), 5),
    Column("Query", lambda query: query.problem, 20, grow=2),
    Column("Source", lambda query: query.source, 10, grow=2, needs=90),
    Column("Target", lambda query: query.target, 10, grow=2),
]


class ImportDialog(FormDialog):
    ACTION = "Preview"

    def __init__(self) -> None:
        super().__init__("Import translations")
        self._previewed: dict[str, Any] | None = None

    def compose_fields(self) -> ComposeResult:
        yield path_field("file", "File", self.shell.last_file, "the returned file; → completes")
        yield text_field("vendor", "Vendor", hint="who translated it")
        yield tick_field("more", "More options")
        yield path_field("target_file", "Target file", hint="if File is the exported plain text")
        yield path_field("queries", "Queries to", hint="a table of doubtful rows, to send back")
        yield tick_field("strict", "Leave rows that fail a check pending")
        yield tick_field("accept_copies", "Take targets that equal their source")
        yield from layout_fields()

    def on_mount(self) -> None:
        self.query_one(VerticalScroll).mount(Grid(_QUERY_COLUMNS, id="doubts"))
        self.start_over()

    @on(Input.Changed)
    @on(Checkbox.Changed)
    @on(Select.Changed)
    def start_over(self) -> None:
        form = self.form
        more = _MORE if form.ticked("more") else ()
        layout = LAYOUT_KEYS if more and form.ticked("layout") else ()
        form.show_only(("file", "vendor", "more", *more, *layout))
        self.label_submit(self.ACTION)

    async def submit(self) -> None:
        form, grid = self.form, self.query_one(Grid)
        arguments: dict[str, Any] = {
            "path": form.required("file"),
            "target_path": form.text("target_file"),
            "vendor": form.text("vendor"),
            "strict": form.ticked("strict"),
            "accept_copies": form.ticked("accept_copies"),
            "layout": read_layout(form),
        }
        previewed, self._previewed = self._previewed, None
        grid.display = False
        self.label_submit(self.ACTION)
        if arguments == previewed:
            queries = form.text("queries")
            done = await call(self.project.import_translations, **arguments, queries=queries)
            self.shell.last_file = ""
            self.finish(
                f"Imported {counted(done.accepted, 'translation')}"
                f" and {counted(done.corrected, 'correction')}."
                if done.action is not None
                else "Nothing changed."
            )
            return
        preview = await call(self.project.import_translations, **arguments, dry_run=True)
        self._previewed = arguments
        self.report(_describe(preview))
        grid.display = bool(preview.queries)
        grid.show(preview.queries, cursor=0)
        self.label_submit("Import")


def _describe(preview: Imported) -> Content:
    counts = join_with_dots(
        f"{counted(preview.read, 'row')} read",
        plain(f"{preview.accepted:,} new ({counted(preview.words, 'word')})", SUCCESS),
        f"{preview.corrected:,} corrected",
        f"{preview.unchanged:,} unchanged",
    )
    batches = (
        plain(f"  Batch {batch.batch} is waiting for {batch.pending:,} of {batch.sentences:,}.")
        for batch in preview.batches
    )
    return lines(
        counts,
        *describe_skipped(preview.skipped),
        *batches,
        plain("Nothing has changed yet. Press Enter to import.", MUTED),
    )
