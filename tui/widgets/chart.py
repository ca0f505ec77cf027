"""Lines with error bars, and a legend that stays off them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from ..text import MUTED, plain

if TYPE_CHECKING:
    import polars as pl

# After Okabe and Ito, for colour-blind readers; each line also has a marker of its own.
_ON_DARK = ("#9aa5b1", "#f0a830", "#56b4e9", "#2fc79b", "#e48fbf", "#f0e442", "#f47b42", "#a394f7")
_ON_LIGHT = ("#5f6b78", "#b86e00", "#0072b2", "#00805d", "#b0457f", "#7d7400", "#c4420a", "#5b47c9")
_MARKERS = "○●■▲◆▼★+"
_GUTTER = 14  # cells of a chart's width that its labels, frame and margins take


@dataclass(frozen=True)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] | None = None  # with `high`, the ends of each point's error bar
    high: Sequence[float] | None = None


def curve_lines(points: pl.DataFrame, axis: str, *, bars: bool = True) -> list[Line]:
    """A line for each strategy in the rows of `Project.curves` for one metric and test set."""
    drawn = []
    for (name,), own in points.group_by("strategy", maintain_order=True):
        x, y, low, high = (own[column].to_list() for column in (axis, "value", "low", "high"))
        if name != "ceiling":
            drawn.append(Line(name, x, y, low if bars else y, high if bars else y))
        elif spent := [each for line in drawn for each in line.x]:
            drawn.append(Line("trained on all", [min(spent), max(spent)], [y[-1]] * 2))
    return drawn


class Chart(Vertical):
    def __init__(self, *, id: str, first_colour: int = 0) -> None:
        super().__init__(id=id, classes="box")
        self.lines: Sequence[Line] = ()
        self._first_colour = first_colour
        self._x_label = self._empty = ""
        self._plot = PlotWidget(allow_pan_and_zoom=False)
        self._plot.can_focus = False
        self._legend = Static(classes="legend")

    def compose(self) -> ComposeResult:
        yield self._legend
        yield self._plot

    def on_mount(self) -> None:
        self._plot.margin_top, self._plot.margin_bottom, self._plot.margin_left = 0, 1, 6
        self._plot.set_x_formatter(_Thousands(self._plot))
        self.app.theme_changed_signal.subscribe(self, lambda _: self._draw())
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    def show(self, lines: Sequence[Line], *, title: str, x_label: str, empty: str = "") -> None:
        self.border_title = plain(title)
        self.border_subtitle = plain(x_label if lines else "")
        if (lines, empty) != (self.lines, self._empty):
            self.lines, self._empty = lines, empty
            self._draw()

    def _draw(self) -> None:
        plot = self._plot
        plot.display = bool(self.lines)
        if not self.lines:
            self._legend.update(plain(self._empty, MUTED))
            return
        colours = (_ON_DARK if self.app.current_theme.dark else _ON_LIGHT)[self._first_colour :]
        styled = list(zip(self.lines, cycle(colours), cycle(_MARKERS[self._first_colour :])))
        plot.clear()
        for line, colour, _ in styled:
            plot.plot(line.x, line.y, line_style=colour, hires_mode=HiResMode.BRAILLE)
        for line, colour, _ in styled:
            if line.low is not None and line.high is not None and line.low != line.high:
                # Its bars are symmetrical, and a bootstrap interval is not: centre them on it.
                ends = list(zip(line.low, line.high, strict=True))
                middles, halves = [(a + b) / 2 for a, b in ends], [(b - a) / 2 for a, b in ends]
                plot.errorbar(line.x, middles, yerr=halves, marker="│", marker_style=colour)
        for line, colour, marker in styled:
            if line.low is not None or len(line.x) == 1:
                plot.scatter(line.x, line.y, marker=marker, marker_style=colour)
        xs = [x for line in self.lines for x in line.x]
        ys = [y for line in self.lines for y in (*line.y, *(line.low or ()), *(line.high or ()))]
        overhang = len(f"{max(xs):,.0f}") / 2  # cells of the last label, which must not be cut
        plot.set_xlimits(*_with_margins(xs, overhang / max(self.size.width - _GUTTER, 20)))
        plot.set_ylimits(*_with_margins(ys, 0.04))
        keys = (plain(f"{marker}\u00a0{line.name}", colour) for line, colour, marker in styled)
        self._legend.update(Content("   ").join(keys))


class _Thousands(NumericAxisFormatter):
    """Words, sentences, iterations and updates are counted: no tick falls between two."""

    def __init__(self, plot: PlotWidget) -> None:
        self._plot = plot  # whose width says how many labels fit

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 8) -> list[float]:
        ticks = super().get_ticks(min_, max_, max_ticks)
        whole = [tick for tick in ticks if tick >= 0 and abs(tick - round(tick)) < 1e-9]
        needed = len(whole) * (len(f"{max_:,.0f}") + 2)
        return whole[:: needed // max(self._plot.size.width - self._plot.margin_left, 1) + 1]

    def get_labels_for_ticks(self, ticks: Sequence[float]) -> list[str]:
        return [f"{abs(tick):,.0f}" for tick in ticks]


def _with_margins(values: list[float], share: float) -> tuple[float, float]:
    margin = (max(values) - min(values)) * share or 1
    return min(values) - margin, max(values) + margin
