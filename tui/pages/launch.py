"""Starting a job, with what it would lack said beforehand."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalScroll
from textual.widgets import Button, Checkbox, Input, Static, Tab, Tabs

from corpusal.errors import UsageError

from ..tasks import acting, call, reading
from ..text import GOOD, QUIET, WARY, lines, plain
from ..widgets.grid import Grid
from ..widgets.job_form import JobForm
from ..widgets.panel import Panel
from ..widgets.strategy_list import StrategyList
from .base import Page
from .jobs import JobsPage

if TYPE_CHECKING:
    from corpusal.models.readiness import Readiness

_ACTIONS = {
    "select": "Choose a batch to pay for.",
    "iterate": "One round: train on what has come back, evaluate, and choose a batch.",
    "simulate": "Compare strategies over rounds. Hidden references play the translator.",
    "score": "Score the pool and buy nothing. The next batch shows these ranks too.",
    "train": "Train a model on the labeled pairs, and use it.",
    "evaluate": "Score the model in use on every test set.",
}


class LaunchPage(Page):
    LABEL = "Launch"
    ABOUT = "Start a selection, an iteration or a simulation."
    AUTO_FOCUS = "#strategies"
    BINDINGS = [
        Binding("ctrl+r,f5", "start", "Start", tooltip="Start the job"),
        Binding(
            "right,l", "kind(1)", "Kind of job", key_display="→", tooltip="The next kind of job"
        ),
        Binding(
            "left,h",
            "kind(-1)",
            "Previous",
            key_display="←",
            show=False,
            tooltip="The previous kind of job",
        ),
    ]

    _readiness: Readiness | None = None
    _starting = False

    @property
    def action(self) -> str:
        return self.query_one(Tabs).active or "select"

    def compose_page(self) -> ComposeResult:
        tabs = Tabs(*(Tab(action.capitalize(), id=action) for action in _ACTIONS))
        tabs.can_focus = False
        yield tabs
        yield Static(id="purpose")
        with Horizontal(id="choices"):
            yield StrategyList().titled("Strategy").add_class("home")
            with Vertical(id="terms", classes="box") as terms:
                terms.border_title = "Terms"
                with VerticalScroll(can_focus=False):
                    yield JobForm()
                with HorizontalGroup(classes="buttons"):
                    yield Button("Start ^r", id="start", variant="primary", compact=True)
        yield Panel(id="about", can_focus=False)

    def prepare(self, action: str) -> None:
        self.query_one(Tabs).active = action

    @on(Tabs.TabActivated)
    @on(Checkbox.Changed, "#train")
    def change_job(self) -> None:
        self.reload()

    @reading
    async def reload(self) -> None:
        await self._check()

    async def _check(self) -> None:
        project, action, form = self.project, self.action, self.query_one(JobForm)
        settings = project.settings
        currency = None if settings.rate is None else settings.currency
        self.query_one("#purpose", Static).update(_ACTIONS[action])
        form.set_up(action, self._readiness.presets if self._readiness else (), currency)
        self._readiness = await call(project.readiness, action, train=form.ticked("train"))
        form.set_up(action, self._readiness.presets, currency)
        strategies = self.query_one(StrategyList)
        strategies.offer(
            self._readiness.strategies, settings.strategy, several=action == "simulate"
        )
        budget = self.query_one("#budget", Input)
        if not budget.placeholder:  # only the first time: an emptied field stays empty
            budget.placeholder = "how much"
            budget.value = budget.value or str(self._readiness.words)

    @on(Grid.Moved)
    @on(events.DescendantFocus)
    def describe(self) -> None:
        info = self.query_one(StrategyList).current
        lack = self._lack() or (info and info.lacks)
        verdict = plain(f"! {lack}", WARY) if lack else plain("✓ Ready to start.", GOOD)
        about = self.query_one("#about", Panel)
        if hint := self.query_one(JobForm).hint():
            about.show(lines(hint[1], verdict), hint[0])
            return
        if info is None:
            about.show(verdict, "")
            return
        settings = " ".join(f"{k}={v}" for k, v in info.settings.items() if v is not None)
        self.query_one("#options", Input).placeholder = plain(settings or "it has none").plain
        needs = plain(f" It needs {' and '.join(info.needs)}." if info.needs else "", QUIET)
        about.show(lines(plain(info.summary) + needs, verdict), info.name)

    def action_kind(self, step: int) -> None:
        actions = list(_ACTIONS)
        self.prepare(actions[(actions.index(self.action) + step) % len(actions)])

    @on(Button.Pressed, "#start")
    @on(Input.Submitted)
    def action_start(self) -> None:
        if not self._starting:
            self._starting = True
            self._start()

    @acting("Starting")
    async def _start(self) -> None:
        try:
            await self._check()  # the kind of job may have changed a moment ago
            action, form = self.action, self.query_one(JobForm)
            arguments = form.arguments()
            names = [info.name for info in self.query_one(StrategyList).chosen]
            # A setting, such as a file of vectors, may be just what the strategy lacked.
            if lack := self._lack(of_strategies=not arguments.get("options")):
                raise UsageError(lack)
            if action == "simulate":
                arguments["strategies"] = names
            elif action not in ("train", "evaluate"):
                arguments["strategy"] = next(iter(names), None)
            job = await call(self.project.start_job, action, **arguments)
            self.shell.visit(JobsPage, lambda page: page.follow(job.number))
        finally:
            self._starting = False

    def _lack(self, *, of_strategies: bool = True) -> str | None:
        strategies = self.query_one(StrategyList)
        if self._readiness is None:
            return "Checking …"
        if strategies.several and not strategies.chosen:
            return "Tick the strategies to compare, with the space bar."
        lacks = [info.lacks for info in strategies.chosen if info.lacks and of_strategies]
        return self._readiness.lacks or next(iter(lacks), None)
