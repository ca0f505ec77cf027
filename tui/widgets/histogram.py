"""A batch's distribution above its pool's, on one axis."""

from textual.content import Content
from textual.widget import Widget

from corpusal.ledger.picks import Histogram

from ..text import MUTED, fit_width, lines, plain, value
from .bars import columns

_LABEL = 6  # cells at the left, for "batch" and "pool"


class HistogramView(Widget):
    def __init__(self, title: str, *, id: str) -> None:
        super().__init__(id=id, classes="box")
        self.border_title = title
        self._histogram: Histogram | None = None

    def show(self, histogram: Histogram | None) -> None:
        self._histogram = histogram
        self.refresh()

    def render(self) -> Content:
        if (histogram := self._histogram) is None:
            return Content()
        bins = len(histogram.batch)
        each = max((self.size.width - _LABEL) // bins, 1)
        height = max((self.size.height - 2) // 2, 1)
        drawn, medians = [], [plain("median".ljust(_LABEL), MUTED)]
        for name, counts, median, colour in (
            ("batch", histogram.batch, histogram.batch_median, "accent"),
            ("pool", histogram.pool, histogram.pool_median, "primary"),
        ):
            if median is None:
                continue
            for line, bars in enumerate(columns(counts, each, height, f"${colour}"), 1):
                label = name if line == height else ""
                drawn.append(plain(label.ljust(_LABEL), f"$text-{colour}") + bars)
            medians.append(value(median).stylize(f"$text-{colour}").pad_left(2))
        high = value(histogram.high)
        axis = fit_width(value(histogram.low), max(bins * each - high.cell_length, 8)) + high
        return lines(*drawn, axis.pad_left(_LABEL).stylize(MUTED), Content().join(medians))
