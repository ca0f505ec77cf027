"""Reviewing a batch, sending it out and taking it back."""

from __future__ import annotations

from datetime import UTC, datetime
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup
from textual.content import Content
from textual.widgets import Input, Select

from corpusal.corpus.records import Batch
from corpusal.text.display import counted, money, percent

from ..dialogs.confirm import ConfirmDialog
from ..dialogs.exporting import ExportBatchDialog, FillDialog
from ..dialogs.importing import ImportDialog
from ..dialogs.reading import ReadingDialog
from ..dialogs.record import RecordDialog
from ..dialogs.splitting import SplitDialog
from ..dialogs.translating import TranslateDialog
from ..tasks import action_worker, call, read_worker
from ..text import MUTED, join_with_dots, lines, plain, state
from ..widgets.form import Choice
from ..widgets.grid import Grid
from ..widgets.histogram import HistogramView
from ..widgets.make_up import MakeUpLines
from ..widgets.pick_detail import PickDetail
from ..widgets.pick_table import PickTable
from .base import Page

_LIVE = "live"
_BINS = 24  # one cell each at 80 columns, two at 160
_MAX_QUOTED = 4  # sentences that the reject dialog lists


class BatchesPage(Page):
    LABEL = "Batches"
    KEY = "4"
    ABOUT = "The picks, and why; reject, split, export, import."
    AUTO_FOCUS = "#picks"
    BINDINGS = [
        Binding(
            "slash", "search", "Search", tooltip="Search text, origin, id, state, or “off aim”"
        ),
        Binding("s", "sort", "Sort", show=False, tooltip="Sort by the next column"),
        Binding("S", "reverse", "Reverse", show=False, tooltip="Reverse the order"),
        Binding("space", "mark", "Mark", show=False, tooltip="Mark a sentence for rejecting"),
        Binding("a", "mark_found", "Mark all", tooltip="Mark all that the search finds, or unmark"),
        Binding("x", "reject", "Reject", tooltip="Reject the marked, or this one, and refill"),
        Binding("e", "export", "Export", tooltip="Export the batch"),
        Binding("v", "split", "Split", tooltip="Split the batch between vendors"),
        Binding("i", "import", "Import", tooltip="Import translations, with a preview"),
        Binding("u", "make_up", "Make-up", tooltip="The batch's words by origin and topic"),
        Binding("t", "translate", "Translate", tooltip="Type or correct the translation"),
        Binding("h", "histograms", "Plots", tooltip="Show or hide the histograms"),
        Binding("o", "outgoing", "Outgoing", show=False, tooltip="All that is sent with this row"),
        Binding("m", "draft", "Model", show=False, tooltip="Ask the model for its translation"),
        Binding("comma", "step(-1)", "Earlier", show=False, tooltip="The batch before"),
        Binding("full_stop", "step(1)", "Later", show=False, tooltip="The batch after"),
        Binding("f", "fill", "Fill", show=False, tooltip="Write a return from hidden references"),
        Binding("C", "cancel", "Cancel", show=False, tooltip="Cancel the batch"),
    ]

    _batch: Batch | None = None
    _wanted: int | datetime | None = None
    _live_batches: int | None = None  # how many there were at the last reload

    @property
    def table(self) -> PickTable:
        return self.query_one(PickTable)

    def compose_page(self) -> ComposeResult:
        with HorizontalGroup(classes="toolbar"):
            yield Choice({_LIVE: _LIVE}, id="experiment")
            yield Choice(id="batch")
            yield Input(placeholder="/ search", compact=True, id="search")
        yield MakeUpLines()
        with Container(id="review"):
            yield PickTable().titled("").add_class("home")
            with Container(id="side"):
                yield PickDetail()
                with Container(id="histograms"):
                    yield HistogramView("Score", id="score")
                    yield HistogramView("Words", id="words")

    def show_batch(self, number: int | None, *, since: datetime | None = None) -> None:
        """Show a live batch: by its number, or else the first that was made after a moment."""
        self._wanted = number or since
        self.reload()

    @on(Select.Changed)
    def choose(self) -> None:
        self.reload()
        self.table.focus()

    @read_worker
    async def reload(self) -> None:
        project = self.project
        arms, numbers = self.query_one("#experiment", Choice), self.query_one("#batch", Choice)
        names = [each.experiment for each in await call(project.experiments)]
        live = await call(project.batches)
        if self._live_batches not in (None, len(live)) and not self.table.marked:
            self._wanted = self._wanted or len(live)  # a new batch is the one to review
        self._live_batches = len(live)
        arms.offer({name: name for name in names}, _LIVE if self._wanted else None)
        arms.display = len(names) > 1
        is_live = arms.chosen == _LIVE
        batches = live if is_live else await call(project.batches, experiment=arms.chosen)
        titles = {str(b.batch): f"Batch {b.batch} · {b.strategy} · {b.state}" for b in batches}
        numbers.offer(titles or {"": "No batches"}, self._preferred(batches))
        if not batches:
            self._wanted = None
            self._show_none()
            return
        batch = batches[int(numbers.chosen) - 1]
        read = partial(project.selections, batch.batch, experiment=batch.experiment)
        picks = await call(read, with_matches=False)
        before, self._batch, self._wanted = self._batch, batch, None
        is_new = not before or (before.experiment, before.batch) != (batch.experiment, batch.batch)
        self.table.border_title = _describe(batch, project.settings.currency)
        self.table.load(picks, is_new=is_new)
        if is_new:
            self.query_one(Input).clear()
            self.query_one(MakeUpLines).clear("Reading the make-up …")
        self.query_one(MakeUpLines).load(project, batch)
        self.refresh_bindings()
        self._draw_histograms()
        if is_live and picks.filter(state="pending")["match"].has_nulls():
            self.table.load(await call(read), is_new=False)

    @read_worker
    async def _draw_histograms(self) -> None:
        if (batch := self._batch) and self.query_one("#histograms").display:
            read = self.project.histograms
            found = await call(read, batch.batch, experiment=batch.experiment, bins=_BINS)
            for view in self.query(HistogramView):
                view.show(found.get(view.id or ""))

    def on_resize(self) -> None:
        self.call_after_refresh(self._draw_histograms)

    @on(Grid.Moved)
    def explain(self) -> None:
        detail = self.query_one(PickDetail)
        if self._batch and (pick := self.table.current):
            detail.explain(self.project, self._batch, pick)
        else:
            detail.clear()

    @on(Input.Changed)
    def search(self, event: Input.Changed) -> None:
        self.table.search(event.value)

    @on(Input.Submitted)
    def leave_search(self) -> None:
        self.table.focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        batch = self._batch
        is_live = batch is not None and batch.experiment == _LIVE
        if action in ("mark", "mark_found", "reject", "split", "cancel"):
            return (batch and is_live and batch.is_open) or None
        if action == "make_up":
            return any(each.in_full for each in self.query(MakeUpLines)) or None
        if action in ("translate", "fill", "outgoing"):
            return is_live or None
        return batch is not None or action not in ("export", "draft") or None

    def action_search(self) -> None:
        self.query_one(Input).focus()

    def action_sort(self) -> None:
        self.table.sort_by_next()

    def action_reverse(self) -> None:
        self.table.reverse()

    def action_mark(self) -> None:
        self.table.mark()

    def action_mark_found(self) -> None:
        self.table.mark_found()

    def action_make_up(self) -> None:
        if self._batch and (text := self.query_one(MakeUpLines).in_full):
            self.app.push_screen(ReadingDialog(f"The make-up of batch {self._batch.batch}", text))

    def action_step(self, by: int) -> None:
        self.query_one("#batch", Choice).step(by)

    def action_histograms(self) -> None:
        self.toggle_class("-flipped")
        self._draw_histograms()

    def action_reject(self) -> None:
        batch, pick = self._batch, self.table.current
        if batch is None or pick is None:
            return
        chosen = self.table.sources(self.table.marked or {pick["sentence_id"]})
        if not chosen:
            self.shell.say(f"That sentence is {pick['state']}, not pending.", severity="warning")
            return
        what = counted(len(chosen), "sentence")

        def reject() -> str:
            after = self.project.reject(batch.batch, chosen)
            added = after.sentences - batch.sentences + len(chosen)
            return f"Rejected {what}, and added {added:,} at the end of the batch."

        question = lines(
            *(
                plain(source).truncate(140, ellipsis=True)
                for source in [*chosen.values()][:_MAX_QUOTED]
            ),
            f"… and {len(chosen) - _MAX_QUOTED:,} more" if len(chosen) > _MAX_QUOTED else None,
            "",
            plain("What is rejected is not offered again. The batch is refilled.", MUTED),
        )
        self.app.push_screen(ConfirmDialog(f"Reject {what}?", question, "Reject", reject))

    @on(Grid.Chosen)
    def action_translate(self) -> None:
        if (pick := self.table.current) and self.check_action("translate", ()):
            sentence = pick["sentence_id"], pick["source"] or "", pick["target"]
            self.app.push_screen(TranslateDialog(*sentence))

    @action_worker("Translating")
    async def action_draft(self) -> None:
        if pick := self.table.current:
            (draft,) = await call(self.project.translate, [pick["source"] or ""])
            self.query_one(PickDetail).add_draft(pick["sentence_id"], draft)

    @action_worker("Matching")
    async def action_outgoing(self) -> None:
        if self._batch and (pick := self.table.current):
            rows = await call(self.project.outgoing, self._batch.batch)
            if found := rows.filter(id=pick["sentence_id"]).to_dicts():
                cells = {name: cell for name, cell in found[0].items() if cell is not None}
                self.app.push_screen(RecordDialog("What is sent with this row", cells))
            else:
                self.shell.say("That sentence is not among those to be sent.", severity="warning")

    @read_worker
    async def action_export(self) -> None:
        """A split batch goes out order by order, so that no vendor sees another's share."""
        if batch := self._batch:
            is_live = batch.experiment == _LIVE
            orders = await call(self.project.invoice, batch.batch) if is_live else []
            unsent = [order for order in orders if order.state == "draft" and len(orders) > 1]
            if self.is_active:
                self.app.push_screen(ExportBatchDialog(unsent[0] if unsent else batch))

    def action_split(self) -> None:
        if self._batch:
            self.app.push_screen(SplitDialog(self._batch))

    def action_import(self) -> None:
        self.app.push_screen(ImportDialog())

    def action_fill(self) -> None:
        if self._batch:
            self.app.push_screen(FillDialog(self._batch))

    def action_cancel(self) -> None:
        if (batch := self._batch) is None:
            return

        def cancel() -> str:
            return f"Batch {self.project.cancel(batch.batch).batch} is cancelled."

        question = plain(
            f"{counted(batch.pending, 'pending sentence')} would go back to the pool, but for any"
            " with a held row. What was accepted stays, and work that arrives later is held."
        )
        title = f"Cancel batch {batch.batch}?"
        self.app.push_screen(ConfirmDialog(title, question, "Cancel the batch", cancel))

    def _preferred(self, batches: list[Batch]) -> str | None:
        """The batch to show: the one asked for, or the latest on opening. None keeps the choice."""
        wanted = self._wanted
        if isinstance(wanted, datetime):
            later = (b.batch for b in batches if b.created_at.replace(tzinfo=UTC) >= wanted)
            return str(next(later, len(batches)))
        return str(wanted or len(batches)) if wanted or self._batch is None else None

    def _show_none(self) -> None:
        self._batch = None
        self.table.border_title = ""
        self.table.clear("No batch yet. Choose one on the Launch page.")
        self.query_one(MakeUpLines).clear()
        for view in self.query(HistogramView):
            view.show(None)
        self.refresh_bindings()


def _describe(batch: Batch, currency: str) -> Content:
    return join_with_dots(
        state(batch.state),
        f"test set {batch.test_set}" if batch.test_set else None,
        counted(batch.sentences, "sentence"),
        counted(batch.words, "word"),
        money(batch.cost, currency),
        None if batch.on_aim is None else f"about {percent(batch.on_aim)} on aim",
        f"{batch.pending:,} still out" if 0 < batch.pending < batch.sentences else None,
    )
