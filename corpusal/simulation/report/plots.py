"""One picture a chart: the metric against words bought, and against sentences bought."""

from collections.abc import Mapping
from io import BytesIO
from itertools import cycle

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from corpusal.metrics import COVERAGE_LABELS, LOWER_IS_BETTER
from corpusal.models.records import BASELINE
from corpusal.simulation.report.curves import LABELS, Chart

Look = tuple[str, str]  # colour and marker

# Okabe and Ito's colours, which the colour-blind can tell apart, and a few more.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b")
_MARKERS = "s^DvPX*<>"
_BASELINE_LOOK = ("#555555", "o")
_BAR_SPREAD = 0.006  # of the axis: error bars stand side by side, not on top of each other


def choose_looks(charts: list[Chart]) -> dict[str, Look]:
    """A strategy looks the same in every picture."""
    names = sorted({curve.strategy for chart in charts for curve in chart.curves} - {BASELINE})
    looks = zip(cycle(_COLOURS), cycle(_MARKERS))
    return dict(zip(names, looks, strict=False)) | {BASELINE: _BASELINE_LOOK}


def draw(chart: Chart, looks: Mapping[str, Look]) -> dict[str, bytes]:
    """The picture as `png` and as `svg`."""
    with matplotlib.rc_context(
        {
            "text.parse_math": False,  # a test set's name is not TeX
            "svg.hashsalt": "corpusal",
            "axes.spines.top": False,
            "axes.spines.right": False,
        }
    ):
        figure = Figure(figsize=(10, 4.2))
        by_words, by_sentences = figure.subplots(1, 2, sharey=True)
        figure.subplots_adjust(left=0.07, right=0.85, bottom=0.13, top=0.88, wspace=0.07)
        _panel(by_words, chart, looks, "words")
        _panel(by_sentences, chart, looks, "sentences")
        label = LABELS[chart.metric]
        unit = " (%)" if chart.metric in COVERAGE_LABELS else ""
        direction = " (lower is better)" if chart.metric in LOWER_IS_BETTER else ""
        by_words.set_ylabel(label + unit + direction)
        figure.suptitle(f"{label} on {chart.test_set}", x=0.07, ha="left", fontweight="bold")
        by_sentences.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)
        pictures = {}
        for kind, metadata in (("png", {}), ("svg", {"Date": None})):
            figure.savefig(buffer := BytesIO(), format=kind, dpi=130, metadata=metadata)
            pictures[kind] = buffer.getvalue()
        return pictures


def _panel(axes: Axes, chart: Chart, looks: Mapping[str, Look], unit: str) -> None:
    bought = [curve.words if unit == "words" else curve.sentences for curve in chart.curves]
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
    axes.set_xlabel(f"{unit.capitalize()} bought")
    axes.set_xlim(-0.04 * widest, 1.04 * widest)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(color="#e8e8e8")
    axes.set_axisbelow(True)
