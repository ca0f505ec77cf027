"""The picture of a plan: coverage against the budget, and the forecast if there is one."""

from pathlib import Path

from matplotlib.figure import Figure

from corpusal.errors import UsageError
from corpusal.formats.output import Guard, writing
from corpusal.metrics import label_of
from corpusal.planning.records import Plan
from corpusal.reports.plots import BASELINE_LOOK, COLOURS, count_along, picture_of, styled

_KINDS = ("png", "svg", "pdf")


def kind_of(path: Path) -> str:
    if (kind := path.suffix[1:].lower()) not in _KINDS:
        raise UsageError(f"A plot is written as .{', .'.join(_KINDS)}, and not as {path.name}.")
    return kind


def write_plot(plan: Plan, path: Path, guard: Guard | None = None) -> None:
    def column(name: str) -> list[float]:
        values = (getattr(point, name) for point in plan.curve)
        return [float(value) for value in values if value is not None]

    is_priced = bool(plan.curve[-1].cost)
    x = column("cost" if is_priced else "words")
    label = f"Cost{f' ({plan.currency})' * bool(plan.currency)}" if is_priced else "Words"
    with styled():
        figure = Figure(figsize=(10 if plan.metric else 6.5, 4.2), layout="constrained")
        panels = figure.subplots(1, 1 + bool(plan.metric), squeeze=False)[0]
        coverage, last = panels[0], panels[-1]
        coverage.plot(x, column("coverage"), "s-", color=COLOURS[0], label="corpusal")
        coverage.plot(x, column("random_coverage"), "o--", color=BASELINE_LOOK[0], label="random")
        if plan.flattens_at is not None:
            at = x[column("words").index(plan.flattens_at)]
            coverage.axvline(at, color="black", linestyle=":", label="returns flatten")
        coverage.set_ylabel("Coverage of held-out text (%)")
        coverage.legend(frameon=False, loc="lower right")
        if plan.metric:
            band = column("forecast_low"), column("forecast_high")
            near = x[: len(band[0])]
            last.fill_between(near, *band, color=COLOURS[0], alpha=0.15, linewidth=0)
            last.plot(near, column("forecast"), "s-", color=COLOURS[0])
            last.set_ylabel(f"{label_of(plan.metric)}, forecast with its 95% interval")
        for axes in panels:
            count_along(axes, label, x[-1])
        figure.suptitle(f"Buying toward {plan.aim}"[:90], fontweight="bold")
        picture = picture_of(figure, kind_of(path))
    with writing(path, guard) as outputs:
        outputs.open(path).write(picture)
