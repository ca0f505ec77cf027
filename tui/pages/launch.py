"""Starting a job. The page says beforehand why a job or a strategy cannot run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, HorizontalGroup, Vertical, VerticalScroll
from textual.widgets import Button, Checkbox, Input, Select, Static, Tab, Tabs

from corpusal.corpus.records import StrategyInfo
from corpusal.errors import UsageError
from corpusal.options import JOB_OPTIONS

from ..dialogs.aiming import AimDialog
from ..dialogs.trusting import TrustDialog
from ..tasks import action_worker, call, read_worker
from ..text import MUTED, SUCCESS, WARNING, lines, plain
from ..widgets.aim_line import AimLine
from ..widgets.grid import Grid
from ..widgets.job_form import JobForm
from ..widgets.panel import Panel
from ..widgets.strategy_list import StrategyList
from .base import Page
from .jobs import JobsPage

if TYPE_CHECKING:
    from corpusal.models.readiness import Readiness

_SUMMARIES = {
    "select": "Choose a batch to pay for.",
    "iterate": "One round: train on what has come back, evaluate, and choose a batch.",
    "simulate": "Compare strategies over rounds. Hidden references play the translator.",
    "score": "Score the pool and buy nothing. The next batch shows these ranks too.",
    "train": "Train a model on the labeled pairs, and use it.",
    "evaluate": "Score the model in use on every test set.",
}
_RANDOM_TEST_SET = "A test set is drawn at random, so no strategy is used."
_AIM_OPTIONS = ("strategy", "where", "like", "aim")
_OVERRIDES = "“Text like” replaces it. Without “Aim”, or with a paper's strategy, it is off."


class LaunchPage(Page):
    LABEL = "Launch"
    KEY = "2"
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
        Binding("T", "trust", "Trust", tooltip="See the project's commands, and trust it"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._forms = {action: JobForm(action) for action in JOB_OPTIONS}
        self._readiness: Readiness | None = None
        self._blocked: list[str] = []  # commands that may not run until the project is trusted
        self._starting = False

    @property
    def form(self) -> JobForm:
        return self._forms[self.action]

    @property
    def action(self) -> str:
        return self.query_one(Tabs).active or "select"

    def compose_page(self) -> ComposeResult:
        tabs = Tabs(*(Tab(action.capitalize(), id=action) for action in JOB_OPTIONS))
        tabs.can_focus = False
        yield tabs
        yield Static(id="job-summary")
        yield AimLine()
        with Horizontal(id="choices"):
            yield StrategyList().titled("Strategy").add_class("home")
            with Vertical(id="job-options", classes="box") as box:
                box.border_title = "Options"
                with VerticalScroll(can_focus=False):
                    yield from self._forms.values()
                with HorizontalGroup(classes="buttons"):
                    yield Button("Start ^r", id="start", variant="primary", compact=True)
        yield Panel(id="about", can_focus=False)

    def show_action(self, action: str, words: int = 0) -> None:
        """`words`, if any, become the budget."""
        self.query_one(Tabs).active = action
        if words:
            self._forms[action].wanted_words = words
            self.reload()

    @on(Tabs.TabActivated)
    @on(Checkbox.Changed, "#train")
    def change_job(self) -> None:
        self.reload()

    @read_worker
    async def reload(self) -> None:
        await self._check()
        self.query_one(AimLine).show(await call(self.project.status), _OVERRIDES)

    async def _check(self) -> JobForm:
        """Show the current job's form, and ask the project whether the job can run."""
        project, form = self.project, self.form
        self.query_one("#job-summary", Static).update(_SUMMARIES.get(form.action, ""))
        self.query_one(AimLine).display = "aim" in form.options
        for each in self._forms.values():
            each.display = each is form
        await form.build()
        readiness = await call(project.readiness, form.action, train=form.value("train", True))
        self._readiness, self._blocked = readiness, await call(project.blocked_commands)
        form.suggest(readiness.presets, readiness.words, project.settings.currency)
        self.query_one(StrategyList).offer(
            readiness.strategies, project.settings.strategy, several="strategies" in form.options
        )
        return form

    @on(Grid.Moved)
    @on(Select.Changed)
    @on(events.DescendantFocus)
    def describe(self) -> None:
        """Explain the focused field or strategy, and say whether the job can start."""
        strategies, about = self.query_one(StrategyList), self.query_one("#about", Panel)
        strategies.set_class(self._is_for_test(), "-unused")
        info = None if self._is_for_test() else strategies.current
        obstacle = self._obstacle() or (info and info.lacks)
        verdict = (
            plain(f"! {obstacle}", WARNING) if obstacle else plain("✓ Ready to start.", SUCCESS)
        )
        about.border_subtitle = "T trusts the project" if obstacle and self._blocked else ""
        self.refresh_bindings()
        if hint := self.form.hint():
            about.show(lines(hint[1], verdict), hint[0])
        elif info is None:
            about.show(lines(_RANDOM_TEST_SET if self._is_for_test() else None, verdict), "")
        else:
            settings = " ".join(f"{k}={v}" for k, v in info.settings.items() if v is not None)
            self.form.show_default_settings(settings or "it has none")
            needs = plain(f" It needs {' and '.join(info.needs)}." if info.needs else "", MUTED)
            about.show(lines(plain(info.summary) + needs, verdict), info.name)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "trust" or bool(self._blocked)

    def action_trust(self) -> None:
        self.app.push_screen(TrustDialog(self._blocked))

    def action_kind(self, step: int) -> None:
        actions = list(self._forms)
        self.show_action(actions[(actions.index(self.action) + step) % len(actions)])

    @on(Button.Pressed, "#start")
    @on(Input.Submitted)
    def action_start(self) -> None:
        if not self._starting:
            self._starting = True
            self._start()

    @action_worker("Starting")
    async def _start(self) -> None:
        try:
            form = await self._check()  # the kind of job may have changed a moment ago
            arguments = form.arguments()
            # A setting, such as a file of vectors, may be just what the strategy lacked.
            if obstacle := self._obstacle(of_strategies=not arguments.get("options")):
                raise UsageError(obstacle)
            names = [info.name for info in self._chosen()]
            if "strategies" in form.options:
                arguments["strategies"] = names
            elif names:
                arguments["strategy"] = names[0]
            JOB_OPTIONS[form.action](**arguments)  # refuses options that do not go together
            if form.action in ("select", "iterate") and not self._is_for_test():
                choice = {key: arguments[key] for key in _AIM_OPTIONS if key in arguments}
                if question := await call(self.project.aim_question, **choice):
                    self.app.push_screen(AimDialog(question))
                    return
            job = await call(self.project.start_job, form.action, **arguments)
            self.shell.open_page(JobsPage, lambda page: page.follow(job.number))
        finally:
            self._starting = False

    def _is_for_test(self) -> bool:
        return bool(self.form.value("purpose") == "test")

    def _chosen(self) -> list[StrategyInfo]:
        return [] if self._is_for_test() else self.query_one(StrategyList).chosen

    def _obstacle(self, *, of_strategies: bool = True) -> str | None:
        """Why the job cannot start, or None if it can."""
        if self._readiness is None:
            return "Checking …"
        if self.query_one(StrategyList).several and not self._chosen():
            return "Tick the strategies to compare, with the space bar."
        lacks = [info.lacks for info in self._chosen() if info.lacks and of_strategies]
        return self._readiness.lacks or next(iter(lacks), None)
