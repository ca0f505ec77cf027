"""Where the project stands, and what to do next."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup
from textual.content import Content
from textual.widgets import Button, Static

from corpusal.corpus.records import Action, Batch, Status
from corpusal.metrics import label_of
from corpusal.text.display import counted, money

from ..dialogs.adding import AddDialog, HoldoutDialog
from ..dialogs.aiming import AimDialog
from ..dialogs.checking import CheckDialog
from ..dialogs.confirm import ConfirmDialog
from ..dialogs.exporting import ExportBatchDialog, ExportLabeledDialog
from ..dialogs.importing import ImportDialog
from ..dialogs.reporting import write_report
from ..dialogs.sharing import ShareDialog
from ..tasks import action_worker, call, read_worker
from ..text import ERROR, MUTED, SUCCESS, WARNING, join_with_dots, lines, local_time, plain, state
from ..widgets.aim_line import AimLine
from ..widgets.chart import Chart, curve_lines
from ..widgets.grid import Column, Grid
from ..widgets.language_table import LanguageTable
from ..widgets.latest_scores import LatestScores, latest_curves
from ..widgets.order_table import order_name
from ..widgets.panel import Panel
from ..widgets.tile import Tile
from .base import Page
from .batches import BatchesPage
from .launch import LaunchPage
from .plan import PlanPage
from .ranking.page import RankingPage
from .returns import ReturnsPage

if TYPE_CHECKING:
    import polars as pl

# For each `Step.action`: its button, and what that does here.
_STEPS = {
    "export_labeled": ("Export the pairs", "export_labeled"),
    "export": ("Export the batch", "export_next"),
    "import": ("Import", "import"),
    "review": ("Review", "review"),
    "add": ("Add text", "add"),
    "aim": ("Set the aim", "aim"),
    "select": ("Choose a batch", "launch"),
    "stop": ("See the plan", "plan"),
}
_BATCH_COLUMNS: list[Column[Batch]] = [
    Column("#", lambda batch: batch.batch, 3, right=True),
    Column("State", lambda batch: state(batch.state), 8, grow=1),
    Column("Strategy", lambda batch: batch.strategy, 8, grow=1, needs=58),
    Column("Words", lambda batch: batch.words, 7, right=True),
    Column("Out", lambda batch: batch.pending or None, 6, right=True),
    Column("Cost", lambda batch: money(batch.cost), 10, right=True, needs=46),
    Column("Made", lambda batch: plain(local_time(batch.created_at), MUTED), 12, needs=72),
]
_HISTORY_COLUMNS: list[Column[Action]] = [
    Column("When", lambda action: plain(local_time(action.created_at), MUTED), 12, needs=60),
    Column("What", lambda action: action.kind, 11),
    Column("", lambda a: plain(a.summary, f"strike {MUTED}" if a.undone else ""), 10, grow=1),
]


class OverviewPage(Page):
    LABEL = "Overview"
    KEY = "1"
    ABOUT = "Where the project stands, and what to do next."
    AUTO_FOCUS = "#go"
    BINDINGS = [
        Binding("a", "add", "Add text", tooltip="Add text to the project"),
        Binding("n", "launch", "New batch", tooltip="Choose a new batch"),
        Binding("N", "share", "All languages", tooltip="Split one budget between the languages"),
        Binding("p", "plan", "Plan", tooltip="See what a budget would bring", show=False),
        Binding("i", "import", "Import", tooltip="Import translations"),
        Binding("e", "export_labeled", "Export pairs", tooltip="Export the labeled pairs"),
        Binding("h", "holdout", "Hold out", tooltip="Hold out dev and test sets"),
        Binding("u", "undo", "Undo", tooltip="Undo the last add, import or holdout"),
        Binding("r", "report", "Report", tooltip="Write the report on all spending and quality"),
        Binding("c", "check", "Check", tooltip="Check the project for damage"),
    ]

    _status: Status | None = None

    def compose_page(self) -> ComposeResult:
        with HorizontalGroup(id="tiles"):
            for name in ("Labeled", "Pool", "Pending", "Bought"):
                yield Tile(name)
        yield Static(id="ledger")
        yield AimLine()
        with HorizontalGroup(id="next", classes="box") as step:
            step.border_title = "Next"
            yield Static(id="step")
            yield Button("…", id="go", variant="primary", compact=True)
        yield LanguageTable()
        with Container(id="boxes"):
            yield Grid(_BATCH_COLUMNS, id="batches").titled("Batches").add_class("home")
            yield Chart(id="trend")
            yield Grid(_HISTORY_COLUMNS, id="history").titled("History")
            yield Panel("Held out and excluded", id="aside", can_focus=False)
            yield LatestScores()
        yield Panel("Getting started", id="guide", can_focus=False)

    @read_worker
    async def reload(self) -> None:
        project = self.project
        status, batches, history = await call(
            lambda: (project.status(), project.batches(), project.history())
        )
        self._status = status
        self._show_sizes(status)
        self._show_step(status)
        ledger, remarks = self.query_one("#ledger", Static), _ledger_remarks(status)
        ledger.update(remarks)
        ledger.display = bool(remarks)
        self.query_one(AimLine).show(status)
        self.set_class(not batches and not status.pool.sentences, "-new")
        self.query_one("#guide", Panel).show(_guide(status))
        self.query_one("#aside", Panel).show(_held_out_and_excluded(status))
        open_first = sorted(batches, key=lambda batch: (not batch.is_open, -batch.batch))
        self.query_one("#batches", Grid).show(open_first, empty="None yet: n chooses one.")
        self.query_one("#history", Grid).show(history[::-1], empty="Nothing yet.")
        self.set_class(bool(self.shell.language), "-languages")
        if self.shell.language:
            self.query_one(LanguageTable).load(await call(project.languages), project.target)
        name, curves = await call(latest_curves, project)
        self.query_one(LatestScores).load(name, curves)
        self._show_trend(curves)
        if RankingPage.LABEL in self.shell.hidden_tabs:
            to_rank = await call(project.oov_batches)
            self.shell.hidden_tabs -= {RankingPage.LABEL} if to_rank else set()
            self.shell.show_activity()

    @on(Button.Pressed, "#go")
    async def take_step(self) -> None:
        if self._status is not None:
            await self.run_action(_STEPS[self._status.next_step.action][1])

    @on(Grid.Chosen, "#batches")
    async def open_batch(self, event: Grid.Chosen) -> None:
        if batch := event.grid.current:
            self.shell.open_page(BatchesPage, lambda page: page.show_batch(batch.batch))

    @on(Grid.Chosen, "#languages")
    def open_language(self, event: Grid.Chosen) -> None:
        if language := event.grid.current:
            self.shell.action_language(language.target)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "share" or bool(self.shell.language)

    def commands(self) -> list[Binding]:
        return [each for each in super().commands() if self.check_action(each.action, ())]

    def action_share(self) -> None:
        self.app.push_screen(ShareDialog())

    def action_add(self) -> None:
        self.app.push_screen(AddDialog())

    def action_aim(self) -> None:
        self.app.push_screen(AimDialog(self._status.aim_question if self._status else None))

    def action_launch(self) -> None:
        self.shell.open_page(LaunchPage, lambda page: page.show_action("select"))

    def action_plan(self) -> None:
        self.shell.open_page(PlanPage, lambda page: None)

    def action_import(self) -> None:
        self.app.push_screen(ImportDialog())

    def action_review(self) -> None:
        self.shell.open_page(ReturnsPage, ReturnsPage.show_rows)

    @action_worker("Writing the report")
    async def action_report(self) -> None:
        await write_report(self)

    def action_check(self) -> None:
        self.app.push_screen(CheckDialog())

    def action_holdout(self) -> None:
        self.app.push_screen(HoldoutDialog())

    def action_export_labeled(self) -> None:
        self.app.push_screen(ExportLabeledDialog())

    def action_export_next(self) -> None:
        if self._status is None:
            return
        step = self._status.next_step
        for batch in self._status.open_batches:
            if batch.batch == step.batch:
                dialog = ExportBatchDialog(batch, vendor=step.vendor or "", pending=step.pending)
                self.app.push_screen(dialog)

    @read_worker
    async def action_undo(self) -> None:
        grid: Grid[Action] = self.query_one("#history", Grid)
        history = [grid.rows[row] for row in range(len(grid.rows))]
        if grid.has_focus:
            history = history[grid.cursor :][:1]
        action = next((a for a in history if a.is_undoable and not a.undone), None)
        if action is None:
            self.shell.say("Only an add, an import or a holdout can be undone.", severity="warning")
            return

        def undo() -> str:
            return f"Undone: {self.project.undo(action.id).summary}"

        question, is_import = plain(f"{action.kind}: {action.summary}"), action.kind == "import"
        if is_import:
            query = "SELECT status FROM returns WHERE imported_at = ?"
            rows = await call(self.project.sql, query, [action.created_at])
            question = lines(question, "", _import_warning(rows))
        if self.is_active:
            title = f"Undo action {action.id}?"
            self.app.push_screen(ConfirmDialog(title, question, "Undo", undo, risky=is_import))

    def _show_sizes(self, status: Status) -> None:
        labeled, pool, pending, bought = self.query(Tile)
        sizes = status.labeled, status.pool, status.pending
        words = sum(size.words for size in sizes) or 1
        for tile, size in zip((labeled, pool, pending), sizes, strict=True):
            tile.show(size.sentences, "sentences", counted(size.words, "word"), size.words / words)
        labeled.border_subtitle = plain(f"{status.source} → {status.target}")
        spent = money(status.spent, status.currency) or "no rate is set"
        spent += " + unpriced" * bool(status.unpriced_words and status.spent is not None)
        share = status.words_bought / words
        if status.budget and status.spent is not None:
            own = status.budget - status.committed_elsewhere  # what the other languages leave
            share = min(float(status.spent / own), 1) if own > 0 else 1
        bought.show(status.words_bought, "words", spent, share)

    def _show_trend(self, curves: pl.DataFrame | None) -> None:
        title, drawn = "Learning curve", []
        if curves is not None and curves.height:
            test_set, metric = curves.select("test_set", "metric").row(0)
            title = f"{label_of(metric)} on {test_set}"
            drawn = curve_lines(curves.filter(test_set=test_set, metric=metric), "words_bought")
        hint = "It appears once a model has been evaluated, or a simulation has run."
        self.query_one(Chart).show(drawn, title=title, x_label="words bought", empty=hint)

    def _show_step(self, status: Status) -> None:
        step = status.next_step
        why = f" · {step.reason}" if step.reason else ""
        text = lines(plain(step.advice, "bold") + plain(why), plain(f"or: {step.command}", MUTED))
        self.query_one("#step", Static).update(text)
        button = self.query_one("#go", Button)
        button.label = f"{_STEPS[step.action][0]} ⏎"
        button.refresh(layout=True)


def _ledger_remarks(status: Status) -> Content:
    """What waits for the user, and the money that accepted and ordered words take together."""
    overdue = f"{counted(len(status.overdue), 'order')} overdue"
    if len(status.overdue) == 1:
        overdue = f"{order_name(status.overdue[0])} overdue"
    committed, own, others = None, status.committed, status.committed_elsewhere
    in_all = others + (own or 0)
    part = f" in all, {money(own or 0)} of it in {status.target}" if others else ""
    if status.budget is not None and (own is not None or others):
        sums = f"{money(in_all)} of {money(status.budget, status.currency)}"
        committed = plain(f"Committed: {sums}{part}", ERROR if in_all > status.budget else "")
    elif others or (own and status.words_out):
        committed = plain(f"Committed: {money(in_all, status.currency)}{part}")
    return join_with_dots(
        committed,
        plain(f"{counted(status.held, 'row')} held", WARNING) if status.held else None,
        plain(overdue, ERROR) if status.overdue else None,
    )


def _import_warning(rows: pl.DataFrame) -> Content:
    paid = counted(rows.filter(status="accepted").height, "paid translation")
    held = counted(rows.filter(status="held").height, "held row")
    return plain(
        f"This deletes {paid} and {held}, with their comments. They go off the bill and out of"
        " training. Only importing the file again brings them back.",
        ERROR,
    )


def _held_out_and_excluded(status: Status) -> Content:
    sets = (
        plain(f"{each.sentences:>9,}  ")
        + join_with_dots(state(each.kind), each.name if each.name != each.kind else None)
        for each in status.sets
    )
    flags = (
        plain(f"{count:>9,}  ") + join_with_dots(state("excluded"), flag)
        for flag, count in status.flags.items()
    )
    return lines(*sets, *flags) or plain(
        "Nothing. h takes a test set from the labeled pairs.", MUTED
    )


def _guide(status: Status) -> Content:
    steps = (
        (True, f"Make a project: {status.source} → {status.target}, in {status.folder}"),
        (bool(status.pool.sentences), "Add the untranslated text to choose from: a"),
        (bool(status.labeled.sentences), "If you own translations, add them too: a"),
        (bool(status.sets), "To measure quality, add a test set, or hold one out: h"),
        (False, "Choose a batch within your budget: n"),
        (False, "Review it, export it for the translators, and import what they return"),
    )
    return lines(
        *(
            plain(f" ✓  {text}", SUCCESS) if done else plain(f" {number}  ", MUTED) + plain(text)
            for number, (done, text) in enumerate(steps, 1)
        )
    )
