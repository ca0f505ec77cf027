"""Learning curves, with their summary table."""

from __future__ import annotations

from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, HorizontalGroup
from textual.content import Content
from textual.widgets import Select

from corpusal.metrics import label_of
from corpusal.text.display import saving

from ..dialogs.output_checks import OutputChecksDialog
from ..dialogs.reporting import write_report
from ..tasks import action_worker, call, read_worker
from ..text import ERROR, MUTED, SUCCESS, plain
from ..widgets.chart import Chart, curve_lines
from ..widgets.form import Choice
from ..widgets.grid import Column, FrameRows, Grid, Record
from ..widgets.latest_scores import interval_text, score_text
from .base import Page

if TYPE_CHECKING:
    import polars as pl

_LIVE = "live"
_AXES = {
    "words_bought": "words bought",
    "sentences_bought": "sentences bought",
    "iteration": "iteration",
}
_NOTHING = "Nothing has been measured yet. Launch a simulation, or an iteration with a test set."


class CurvesPage(Page):
    LABEL = "Curves"
    KEY = "5"
    ABOUT = "BLEU and the other metrics against what was bought."
    AUTO_FOCUS = "#summary"
    BINDINGS = [
        Binding("m", "step('metric')", "Metric", tooltip="The next metric"),
        Binding("t", "step('test_set')", "Test set", tooltip="The next test set"),
        Binding("x", "step('axis')", "X axis", tooltip="Words, sentences or iterations"),
        Binding("e", "step('run')", "Experiment", tooltip="The next simulation, or live"),
        Binding("c", "checks", "Checks", tooltip="Broken placeholders, numbers and terms"),
        Binding("r", "report", "Report", tooltip="Write the HTML report"),
        Binding("b", "bars", "Bars", tooltip="Show or hide the 95% intervals"),
    ]

    _curves: pl.DataFrame | None = None
    _summary: pl.DataFrame | None = None
    _runs: tuple[str, ...] = ()
    _wanted: str | None = None
    _bars = True

    def compose_page(self) -> ComposeResult:
        with HorizontalGroup(classes="toolbar"):
            yield Choice(id="run")
            yield Choice(id="metric")
            yield Choice(id="test_set")
            yield Choice(_AXES, id="axis")
        with Container(id="results"):
            yield Chart(id="curves")
            with Container(id="tables"):
                yield Grid(id="summary").titled("Summary").add_class("home")
                yield Grid(_POINT_COLUMNS, id="points").titled("Points")

    def show_simulation(self, name: str | None) -> None:
        """`name` may be `live`, or None for the latest simulation."""
        self._wanted, self._runs = name, ()
        self.reload()

    @read_worker
    async def reload(self) -> None:
        project, run = self.project, self._choice("run")
        simulations = await call(project.simulations)
        titles = {each.name: each.name + " (so far)" * (not each.finished) for each in simulations}
        # A simulation that has just begun is the one to watch.
        newest = next((name for name in reversed(titles) if name not in self._runs), None)
        run.offer({_LIVE: "real batches"} | titles, self._wanted or newest)
        self._runs, self._wanted, name = tuple(titles), None, run.chosen
        self._curves, self._summary = await call(
            lambda: (project.curves(name), project.summary(name))
        )
        self._draw()

    @on(Select.Changed)
    def choose(self, event: Select.Changed) -> None:
        if event.select.id == "run":
            self.reload()
        else:
            self._draw()
        self.query_one("#summary").focus()

    def action_step(self, choice: str) -> None:
        self._choice(choice).step()

    def action_bars(self) -> None:
        self._bars = not self._bars
        self._draw()

    @action_worker("Checking the translations")
    async def action_checks(self) -> None:
        name, test_set = self._choice("run").chosen, self._choice("test_set").chosen
        models = await call(self.project.output_checks, name, test_set=test_set)
        if self.is_active:  # nothing may open over another dialog
            self.app.push_screen(OutputChecksDialog(models))

    @action_worker("Writing the report")
    async def action_report(self) -> None:
        await write_report(self, self._choice("run").chosen)

    def _choice(self, name: str) -> Choice:
        return self.query_one(f"#{name}", Choice)

    def _draw(self) -> None:
        if self._curves is None or self._summary is None:
            return
        sets, metrics = self._choice("test_set"), self._choice("metric")
        names = self._curves["test_set"].unique(maintain_order=True)
        sets.offer({name: f"on {name}" for name in names} or {"": "no test set"})
        curves = self._curves.filter(test_set=sets.chosen)
        measured = curves["metric"].unique(maintain_order=True)
        metrics.offer({name: label_of(name) for name in measured} or {"": "no metric"})
        metric, axis = metrics.chosen, self._choice("axis").chosen
        points = curves.filter(metric=metric)
        title = label_of(metric) + " (lower is better)" * points["lower_is_better"].any()
        drawn = curve_lines(points, axis, bars=self._bars)
        self.query_one("#points", Grid).show(FrameRows(points))
        self.query_one(Chart).show(drawn, title=title, x_label=_AXES[axis], empty=_NOTHING)
        summary = self._summary.filter(test_set=sets.chosen, metric=metric)
        table = self.query_one("#summary", Grid)
        table.show(FrameRows(summary), columns=_summary_columns(summary))
        table.border_subtitle = "against random" if summary["gain"].count() else ""


def _summary_columns(summary: pl.DataFrame) -> list[Column[Record]]:
    def figure(title: str, key: str, form: str, width: int, needs: int = 0) -> Column[Record]:
        def cell(row: Record) -> str | None:
            if row[key] is None:
                return None
            return format(row[key], form) if form else score_text(row, row[key])

        return Column(title, cell, width, right=True, needs=needs)

    columns = {
        "strategy": Column[Record]("Strategy", lambda row: row["strategy"], 8, grow=1),
        "final": figure("Final", "final", "", 5),
        "mean": figure("Mean", "mean", "", 5),
        "gain": Column[Record]("Gain", _gain, 6, right=True),
        "p_value": figure("p", "p_value", ".3f", 5),
        "words_to_match": figure("Words to match", "words_to_match", ",.0f", 14, needs=68),
        "saving": Column[Record]("Saved", lambda row: saving(row["saving"], ""), 6, right=True),
    }
    return [column for key, column in columns.items() if summary[key].count()]


def _gain(row: Record) -> Content | None:
    if row["gain"] is None:
        return None
    is_better = (row["gain"] < 0) == row["lower_is_better"]
    is_clear = row["p_value"] is not None and row["p_value"] < 0.05
    return plain(
        score_text(row, row["gain"], "+"),
        MUTED if not is_clear else SUCCESS if is_better else ERROR,
    )


_POINT_COLUMNS: list[Column[Record]] = [
    Column("Strategy", lambda row: row["strategy"], 8, grow=1),
    Column("#", lambda row: row["iteration"], 2, right=True),
    Column("Words", lambda row: round(row["words_bought"]), 9, right=True),
    Column("Score", lambda row: plain(score_text(row, row["value"]), "bold"), 5, right=True),
    Column("95%", interval_text, 11, right=True),
]
