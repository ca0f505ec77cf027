"""Importing a translated file, with a preview first."""

from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Checkbox, Input, Select

from corpusal.corpus.records import Imported, Query
from corpusal.errors import LanguageNeededError, OverwriteError
from corpusal.text.display import counted

from ..tasks import call
from ..text import MUTED, SUCCESS, WARNING, join_with_dots, lines, plain, state
from ..widgets.form import path_field, text_field, tick_field
from ..widgets.grid import Column, Grid
from .adding import describe_skipped
from .exporting import overwrite_warning
from .form import FormDialog
from .layout import LAYOUT_KEYS, layout_fields, read_layout

_MORE = ("target_file", "queries", "strict", "accept_doubtful", "accept_copies", "layout")
_QUERY_COLUMNS: list[Column[Query]] = [
    Column("Line", lambda query: query.line, 5, right=True),
    Column("Query", lambda query: query.problem, 16, grow=1),
    Column("Status", lambda query: state(query.status), 8, under="Query"),
    Column("Source", lambda query: query.source, 10, grow=6),
    Column("Target", lambda query: query.target, 10, grow=6, under="Source"),
]
_COMMENT_COLUMN = Column[Query]("Comment", lambda query: query.comment, 10, grow=2, needs=90)


class ImportDialog(FormDialog):
    ACTION = "Preview"

    def __init__(self) -> None:
        super().__init__("Import translations")
        self._previewed: dict[str, Any] | None = None
        self._language: str | None = None  # of the previewed file
        self._may_replace: str | None = None

    def compose_fields(self) -> ComposeResult:
        yield path_field("file", "File", self.shell.last_file, "the returned file; → completes")
        yield text_field("vendor", "Vendor", hint="who translated it")
        yield text_field("order", "Order", hint="if the file does not say: ORD7-9F2C, or 7")
        yield tick_field("more", "More options")
        yield path_field("target_file", "Target file", hint="if File is the exported plain text")
        yield path_field("queries", "Queries to", hint="a table of doubtful rows, to send back")
        yield tick_field("strict", "Skip doubtful rows, and hold none")
        yield tick_field("accept_doubtful", "Take rows that fail a check, and hold none")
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
        form.show_only(("file", "vendor", "order", "more", *more, *layout))
        self.label_submit(self.ACTION)

    def reveal(self, keys: list[str]) -> None:
        for box, folded in (("more", (*_MORE, *LAYOUT_KEYS)), ("layout", LAYOUT_KEYS)):
            if {*keys} & {*folded}:
                self.query_one(f"#{box}", Checkbox).value = True
        self.start_over()

    async def submit(self) -> None:
        form, grid = self.form, self.query_one(Grid)
        arguments: dict[str, Any] = {
            "path": form.required("file"),
            "target_path": form.text("target_file"),
            "vendor": form.text("vendor"),
            "order": form.text("order"),
            "accept_doubtful": form.ticked("accept_doubtful"),
            "strict": form.ticked("strict"),
            "accept_copies": form.ticked("accept_copies"),
            "layout": read_layout(form),
        }
        previewed, self._previewed = self._previewed, None
        grid.display = False
        self.label_submit(self.ACTION)
        if arguments == previewed:
            await self._import(arguments)
            return
        preview = await call(self._preview, arguments)
        self._previewed, self._language = arguments, preview.language
        self.report(_describe(preview))
        grid.display = bool(preview.queries)
        has_comments = any(query.comment for query in preview.queries)
        columns = _QUERY_COLUMNS + [_COMMENT_COLUMN] * has_comments
        grid.show(preview.queries, columns=columns, cursor=0)
        self.label_submit("Import")

    def _preview(self, arguments: dict[str, Any]) -> Imported:
        """In the language that the file or its order names, or else in the one that shows."""
        try:
            return self.shell.open_whole().import_translations(**arguments, dry_run=True)
        except LanguageNeededError:
            return self.project.import_translations(**arguments, dry_run=True)

    async def _import(self, arguments: dict[str, Any]) -> None:
        queries = self.form.text("queries")
        force = queries is not None and queries == self._may_replace
        project = self.project.in_language(self._language) if self._language else self.project
        try:
            done = await call(
                project.import_translations, **arguments, queries=queries, force=force
            )
        except OverwriteError as error:
            self._previewed, self._may_replace = arguments, queries
            self.report(overwrite_warning(error))
            self.label_submit("Import")
            return
        self.shell.last_file = ""
        said = [
            f"Imported {counted(done.accepted, 'translation')}"
            f" and {counted(done.corrected, 'correction')}."
            if done.action is not None
            else "Nothing changed."
        ]
        if done.held:
            said.append(f"Held {counted(done.held, 'row')} for the Returns page: press 0.")
        if queries:
            rows = counted(sum(query.sentences for query in done.queries), "queried row")
            said.append(f"Wrote {rows} to {queries}.")
        self.finish(" ".join(said))
        if self._language not in (None, self.project.target):
            self.shell.action_language(self._language)


def _describe(preview: Imported) -> Content:
    counts = join_with_dots(
        preview.language and plain(f"Into {preview.language}", "bold"),
        f"{counted(preview.read, 'row')} read",
        plain(f"{preview.accepted:,} new ({counted(preview.words, 'word')})", SUCCESS),
        f"{preview.corrected:,} corrected",
        plain(f"{preview.held:,} held", WARNING) if preview.held else None,
        f"{preview.unchanged:,} unchanged",
    )
    batches = (
        plain(f"  Batch {batch.batch} is waiting for {batch.pending:,} of {batch.sentences:,}.")
        for batch in preview.batches
    )
    return lines(
        counts,
        "  Held rows are neither billed nor trained on until you accept them."
        if preview.held
        else None,
        f"  {counted(preview.comments, 'comment')} from the translator."
        if preview.comments
        else None,
        *describe_skipped(preview.skipped),
        *batches,
        plain("Nothing has changed yet. Press Enter to import.", MUTED),
    )
