"""Writing files: a batch or an order, the labeled pairs, a query's rows, or a stand-in return."""

import re
from pathlib import Path

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from corpusal.corpus.records import Batch, Exported, Order, Quote
from corpusal.errors import OverwriteError
from corpusal.ledger.records import is_itemised
from corpusal.text.display import counted, money

from ..tasks import call
from ..text import WARNING, plain
from ..widgets.form import Field, choice_field, path_field, text_field, tick_field
from ..widgets.order_table import band_rate, order_name
from .form import FormDialog
from .ordering import changed_detail, detail_field

_LIVE = "live"
_TRAINERS = {
    "": "any tool, by the extension",
    "hf": "a Hugging Face trainer (.jsonl)",
    "chat": "a chat model (.jsonl)",
    "prompt-completion": "prompt and completion (.jsonl)",
}


def _format_hint(*, tables_only: bool = False) -> Static:
    from corpusal.formats import registry  # it loads polars, which the app does not need to start

    extensions = registry.table_extensions() if tables_only else registry.written_extensions()
    return Static(f"The extension is the format: {extensions}", classes="lead")


def overwrite_warning(error: OverwriteError) -> Content:
    warning = f"{error.path} exists, and may hold somebody's work."
    return plain(f"{warning} Press Enter again to replace it.", WARNING)


def _describe_quote(quote: Quote, currency: str) -> list[str]:
    whose = f" for {quote.vendor}" if quote.vendor else ""
    cost = money(quote.cost, currency) + " (the minimum)" * quote.is_minimum
    words = counted(quote.words, "word")
    return [f"Quote{whose}: {words}{cost and ', '}{cost}, as order {quote.order}."] + [
        f"  {band.name:<11}{band.quoted_words:>9,} × {band_rate(band)}"
        for band in quote.bands
        if is_itemised(quote.bands)
    ]


class SavingDialog(FormDialog):
    """Asks again before it replaces a file that is not as corpusal wrote it."""

    ACTION = "Export"

    _may_replace: Path | None = None

    def file_name(self, stem: str, extension: str) -> str:
        """With the language, where there are several: each has its own batch 1."""
        return ".".join(filter(None, (stem, self.shell.language, extension)))

    async def save(self, path: Path, force: bool) -> str:
        """Write the file, and return what to tell the user."""
        raise NotImplementedError

    async def submit(self) -> None:
        path = await call(Path(self.form.required("file")).expanduser)
        try:
            self.finish(await self.save(path, force=path == self._may_replace))
        except OverwriteError as error:
            self._may_replace = path
            self.report(overwrite_warning(error))

    def describe(self, exported: Exported) -> str:
        files = " and ".join(map(str, exported.files))
        said = [f"Wrote {counted(exported.sentences, 'sentence')} to {files}."]
        for quote in exported.quotes:
            said += _describe_quote(quote, self.project.settings.currency)
        return "\n".join(filter(None, (*said, exported.screened)))


class ExportBatchDialog(SavingDialog):
    """For a batch, or for one order of it."""

    def __init__(self, what: Batch | Order, *, vendor: str = "", pending: bool = False) -> None:
        self._order = order = what if isinstance(what, Order) else None
        super().__init__(
            f"Export order {order_name(order)}" if order else f"Export batch {what.batch}"
        )
        self._batch, self._vendor, self._pending = what.batch, vendor, pending
        self._experiment = what.experiment if isinstance(what, Batch) else _LIVE

    def on_mount(self) -> None:
        hidden = {"vendor"} if self._order else set()
        if self._experiment != _LIVE:  # a simulation orders nothing
            hidden |= {"vendor", "due", "instructions"}
        for field in self.query(Field):
            field.display = field.key not in hidden

    def compose_fields(self) -> ComposeResult:
        name = self._order.reference if self._order else f"batch-{self._batch}"
        if self._vendor:  # or the next vendor's file would replace this one
            name += re.sub(r"\W+", "-", f"-{self._vendor}")
        yield _format_hint()
        yield path_field("file", "File", self.file_name(name, "xlsx"))
        yield text_field("vendor", "Vendor", self._vendor, hint="only this vendor's share")
        yield detail_field("due", self._order)
        yield detail_field("instructions", self._order)
        yield tick_field("pending", "Only what has not come back", self._pending)
        yield tick_field("context", "Add the neighbouring sentences")
        yield tick_field("metadata", "Add rank, score and words")
        yield tick_field("draft", "Add the model's draft")
        yield path_field("drafts", "Or drafts from", hint="a file of your own system's output")
        yield tick_field("for-drafts", "Only my system's input: send nothing yet")

    async def save(self, path: Path, force: bool) -> str:
        form, order = self.form, self._order
        exported = await call(
            self.project.export,
            path,
            batch=None if order else self._batch,
            order=order.reference if order else None,
            experiment=self._experiment,
            due=changed_detail(self, "due", order),
            instructions=changed_detail(self, "instructions", order),
            vendor=form.text("vendor"),
            pending_only=form.ticked("pending"),
            with_context=form.ticked("context"),
            with_metadata=form.ticked("metadata"),
            with_draft=form.ticked("draft"),
            drafts=form.text("drafts"),
            for_drafts=form.ticked("for-drafts"),
            force=force,
        )
        return self.describe(exported)


class ExportLabeledDialog(SavingDialog):
    def __init__(self) -> None:
        super().__init__("Export the labeled pairs")

    def compose_fields(self) -> ComposeResult:
        yield _format_hint()
        yield path_field("file", "File", self.file_name("labeled", "tmx"))
        yield text_field("since", "Since", hint="a batch's number, or a date")
        yield choice_field("format", "For", _TRAINERS)
        yield tick_field("held-out", "The dev and test sets too, a file each")

    async def save(self, path: Path, force: bool) -> str:
        exported = await call(
            self.project.export,
            path,
            labeled=True,
            since=self.form.text("since"),
            format=self.form.choice("format") or None,
            with_held_out=self.form.ticked("held-out"),
            force=force,
        )
        return self.describe(exported)


class FillDialog(SavingDialog):
    ACTION = "Write"

    def __init__(self, batch: Batch) -> None:
        super().__init__(f"Play the translator of batch {batch.batch}")
        self._batch = batch

    def compose_fields(self) -> ComposeResult:
        yield Static("Writes a file to import, from the pool's hidden references.", classes="lead")
        yield path_field("file", "File", self.file_name(f"batch-{self._batch.batch}-filled", "tsv"))

    async def save(self, path: Path, force: bool) -> str:
        filled = await call(self.project.fill, path, batch=self._batch.batch, force=force)
        self.shell.last_file = str(path)
        return self.describe(filled)


class ExportQueryDialog(SavingDialog):
    def __init__(self, query: str) -> None:
        super().__init__("Export all the query's rows")
        self._query = query

    def compose_fields(self) -> ComposeResult:
        yield _format_hint(tables_only=True)
        yield path_field("file", "File", "results.csv")

    async def save(self, path: Path, force: bool) -> str:
        rows = await call(
            self.project.export_query, self._query, path, cancel=self.shell.quitting, force=force
        )
        return f"Wrote {counted(rows, 'row')} to {path}."
