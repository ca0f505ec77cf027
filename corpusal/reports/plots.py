"""One picture a chart: the metric against words bought, and against sentences or money."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from io import BytesIO
from itertools import cycle

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from corpusal.metrics import COVERAGE_LABELS, label_of
from corpusal.models.records import BASELINE
from corpusal.reports.curves import Chart, Curve, Floats
from corpusal.reports.money import Price

Look = tuple[str, str]  # colour and marker

# Okabe and Ito's colours, which the colour-blind can tell apart, and a few more.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b")
_MARKERS = "s^DvPX*<>"
BASELINE_LOOK = ("#555555", "o")
_BAR_SPREAD = 0.006  # of the axis: error bars stand side by side, not on top of each other


def choose_looks(charts: list[Chart]) -> dict[str, Look]:
    """A strategy looks the same in every picture."""
    names = sorted({curve.strategy for chart in charts for curve in chart.curves} - {BASELINE})
    looks = zip(cycle(COLOURS), cycle(_MARKERS))
    return dict(zip(names, looks, strict=False)) | {BASELINE: BASELINE_LOOK}


def draw(chart: Chart, looks: Mapping[str, Look], price: Price | None = None) -> dict[str, bytes]:
    """The picture as `png` and as `svg`. Its second panel is against money, where that is known."""
    with styled():
        figure = Figure(figsize=(10, 4.2))
        by_words, second = figure.subplots(1, 2, sharey=True)
        figure.subplots_adjust(left=0.07, right=0.85, bottom=0.13, top=0.88, wspace=0.07)
        _panel(by_words, chart, looks, "Words bought", lambda curve: curve.words)
        if price is None:
            _panel(second, chart, looks, "Sentences bought", lambda curve: curve.sentences)
        else:
            _panel(second, chart, looks, price.label, lambda curve: price.of(curve.words))
        label = label_of(chart.metric)
        unit = " (%)" if chart.metric in COVERAGE_LABELS else ""
        by_words.set_ylabel(label + unit + " (lower is better)" * chart.lower_is_better)
        figure.suptitle(f"{label} on {chart.test_set}", x=0.07, ha="left", fontweight="bold")
        second.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
        return {kind: picture_of(figure, kind) for kind in ("png", "svg")}


def styled() -> AbstractContextManager[None]:
    return matplotlib.rc_context(
        {
            "text.parse_math": False,  # a test set's name is not TeX
            "svg.hashsalt": "corpusal",
            "axes.spines.top": False,
            "axes.spines.right": False,
        }
    )


def picture_of(figure: Figure, kind: str) -> bytes:
    metadata = {"Date": None} if kind == "svg" else {}
    figure.savefig(buffer := BytesIO(), format=kind, dpi=130, metadata=metadata)
    return buffer.getvalue()


def count_along(axes: Axes, label: str, most: float) -> None:
    """Make the x axis one of words, sentences or money, from 0."""
    axes.set_xlabel(label)
    axes.set_xlim(-0.04 * most, 1.04 * most)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)


def _panel(
    axes: Axes, chart: Chart, looks: Mapping[str, Look], label: str, x: Callable[[Curve], Floats]
) -> None:
    bought = list(map(x, chart.curves))
    widest = max((float(amounts.max()) for amounts in bought), default=0) or 1
    for position, (curve, amounts) in enumerate(zip(chart.curves, bought, strict=True)):
        colour, marker = looks[curve.strategy]
        shift = (position - (len(bought) - 1) / 2) * _BAR_SPREAD * widest
        low, high = curve.band()
        axes.vlines(amounts + shift, low, high, color=colour, alpha=0.45, linewidth=1.2)
        axes.plot(
            amounts,
            curve.value,
            "--" if curve.strategy == BASELINE else "-",
            color=colour,
            marker=marker,
            markersize=4.5,
            label=curve.strategy,
        )
    if chart.ceiling is not None:
        axes.axhline(chart.ceiling.value[-1], color="black", linestyle=":", label="all the data")
    count_along(axes, label, widest)
