"""What a budget would bring, before any of it is spent."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup
from textual.content import Content
from textual.widgets import Input

from corpusal.corpus.records import Plan, PlanPoint
from corpusal.errors import AimNeededError, BudgetError, EmptyPoolError
from corpusal.metrics import label_of, places_for
from corpusal.text.display import money, percent

from ..dialogs.aiming import AimDialog
from ..tasks import OneAtATime, read_worker
from ..text import MUTED, WARNING, lines, plain
from ..widgets.aim_line import AimLine
from ..widgets.chart import Chart, Line
from ..widgets.form import Choice, Field, Form
from ..widgets.grid import Column, Grid
from ..widgets.panel import Panel
from .base import Page
from .launch import LaunchPage


class PlanPage(Page):
    LABEL = "Plan"
    KEY = "$"
    ABOUT = "What each further part of a budget would bring."
    AUTO_FOCUS = "#parts"
    BINDINGS = [
        Binding("b", "budget", "Budget", tooltip="Plan for another budget"),
        Binding("n", "buy", "Buy up to here", tooltip="Choose a batch of this row's words"),
        Binding("f", "forecast", "Forecast", tooltip="Plot the forecast, or the coverage"),
        Binding("t", "table", "Table or plot", tooltip="On a narrow screen, show the other"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._plan: Plan | None = None
        self._shows_forecast = self._has_asked = False
        self._reads = OneAtATime()

    def compose_page(self) -> ComposeResult:
        units = Choice(
            {"words": "words", "money": self.project.settings.currency or "money"}, id="unit"
        )
        with HorizontalGroup(classes="toolbar"):
            yield Form(Field("Budget", Input(placeholder="auto", compact=True, id="budget"), units))
            yield AimLine()
        with Container(id="results"):
            yield Grid(id="parts").titled("Parts of the budget").add_class("home")
            yield Chart(id="returns")
        yield Panel("What it says", id="findings")

    @on(Input.Submitted)
    def submit(self) -> None:
        self.query_one("#parts").focus()
        self.reload()

    @read_worker
    async def reload(self) -> None:
        form, project = self.query_one(Form), self.project
        budget: dict[str, Any] = {}
        if (text := form.text("budget")) is not None:
            is_words = form.choice("unit") == "words"
            budget = {"words": form.whole_number("budget")} if is_words else {"money": text}
        table: Grid[PlanPoint] = self.query_one("#parts", Grid)
        self._plan, empty = None, "Planning …"
        table.show([], empty=empty)
        status = await self._reads.call(project.status)
        self.query_one(AimLine).show(status)
        try:
            self._plan = await self._reads.call(project.plan, **budget)
        except (EmptyPoolError, BudgetError) as error:
            empty = str(error)
        except AimNeededError:
            empty = "There is no plan until the aim is set, on the page Topics."
            if self.is_active and not self._has_asked:
                self._has_asked = True
                self.app.push_screen(AimDialog(status.aim_question))
        plan = self._plan
        table.show(plan.curve if plan else [], columns=_columns(plan) if plan else [], empty=empty)
        self.query_one(Panel).show(_findings(plan) if plan else plain(empty, MUTED))
        self._draw()
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "forecast":
            return bool(self._plan and self._plan.metric)
        return self.has_class("-narrow") if action == "table" else True

    def action_budget(self) -> None:
        self.query_one("#budget").focus()

    def action_forecast(self) -> None:
        self._shows_forecast = not self._shows_forecast
        self.add_class("-plot")
        self._draw()

    def action_table(self) -> None:
        if self.toggle_class("-plot").has_class("-plot"):
            self.set_focus(None)
        else:
            self.query_one("#parts").focus()

    @on(Grid.Chosen)
    def action_buy(self) -> None:
        point: PlanPoint | None = self.query_one("#parts", Grid).current
        words = point.words if point else 0
        self.shell.open_page(LaunchPage, lambda page: page.show_action("select", words))

    def _draw(self) -> None:
        plan, chart = self._plan, self.query_one(Chart)
        if plan is None:
            chart.show([], title="Coverage", x_label="")
            return

        def column(name: str) -> list[float]:
            return [value for point in plan.curve if (value := getattr(point, name)) is not None]

        words = column("words")
        if self._shows_forecast and plan.metric:
            band = column("forecast_low"), column("forecast_high")
            drawn = [Line("forecast", words[: len(band[0])], column("forecast"), *band)]
            chart.show(drawn, title=label_of(plan.metric), x_label="words")
            return
        drawn = [
            Line(name, words, values, values, values)
            for name, values in (
                ("random", column("random_coverage")),
                ("plan", column("coverage")),
            )
        ]
        chart.show(drawn, title="Coverage of held-out text (%)", x_label="words")


def _columns(plan: Plan) -> list[Column[PlanPoint]]:
    def figure(title: str, name: str, show: Callable[[Any], Any], width: int) -> Column[PlanPoint]:
        def cell(point: PlanPoint) -> Any:
            return None if (value := getattr(point, name)) is None else show(value)

        return Column(title, cell, width, right=True)

    def forecast(p: PlanPoint) -> str | None:
        if p.forecast is None:
            return None
        form = f".{places_for(plan.metric or '', p.forecast, 1)}f"
        return f"{p.forecast:{form}} ({p.forecast_low:{form}}–{p.forecast_high:{form}})"

    columns = {
        "words": figure("Words", "words", int, 9),
        "cost": figure("Cost", "cost", money, 10),
        "on_aim": figure("On aim", "on_aim", percent, 6),
        "coverage": figure("Coverage", "coverage", "{:.1f}%".format, 8),
        "random_coverage": figure("Random", "random_coverage", "{:.1f}%".format, 6),
        "forecast": Column(label_of(plan.metric or ""), forecast, 19, right=True),
    }
    known = {name for p in plan.curve for name, value in vars(p).items() if value is not None}
    return [column for name, column in columns.items() if name in known]


def _findings(plan: Plan) -> Content:
    advice = [] if str(plan.suggestion) in plan.conclusion else [str(plan.suggestion)]
    return lines(
        plain(plan.conclusion, WARNING if plan.suggestion.stop else "bold"),
        *map(plain, [*advice, *plan.findings]),
        *(plain(line, MUTED) for line in plan.limits),
    )
