"""`corpusal plan`."""

import textwrap
from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli import options as shared
from corpusal.cli.languages import say_split
from corpusal.cli.options import open_project, with_options
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.corpus.records import Plan
from corpusal.metrics import label_of, places_for
from corpusal.options import PlanOptions
from corpusal.text.display import money, percent

_WIDTH = 100
_BAR = 24  # characters


@with_options(PlanOptions)
def plan(
    options: dict[str, Any],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Also plot it, as .png, .svg or .pdf.")
    ] = None,
    force: shared.Force = False,
    json: shared.Json = False,
) -> None:
    """Show what each further part of a budget would bring. Nothing is bought.

    Example: corpusal plan --money 5000 -o plan.png
    """
    project = open_project()
    if project.target is None and output is None:
        (say_json if json else say_split)(project.plan_all(**options))
        tell("Nothing has been bought. One language's own plan: `corpusal --target LANG plan`.")
        return
    made = project.plan(**options)
    if json:
        say_json(made)
    else:
        _say_plan(made)
    if output is not None:
        tell(f"Wrote {project.plot_plan(made, output, force=force)}.")


def _say_plan(plan: Plan) -> None:
    def share(value: float | None) -> str | None:
        return None if value is None else percent(value)

    curve, start = plan.curve, plan.curve[0].coverage
    rise = max(max(point.coverage, point.random_coverage) for point in curve) - start or 1

    def bar(ours: float, random: float) -> str:
        cells = list(("█" * round(_BAR * (ours - start) / rise)).ljust(_BAR + 1))
        cells[round(_BAR * (random - start) / rise)] = "○"
        return "".join(cells)

    columns: dict[str, list[Any]] = {
        "words": [f"{point.words:,}" for point in curve],
        f"cost {plan.currency}".strip(): [money(point.cost) or None for point in curve],
        "on aim (est.)": [share(point.on_aim) for point in curve],
        "(random)": [share(point.random_on_aim) for point in curve],
        "coverage": [f"{point.coverage:.1f}%" for point in curve],
        "(random) ": [f"{point.random_coverage:.1f}%" for point in curve],
    }
    if plan.metric:
        form = f".{places_for(plan.metric, curve[0].forecast or 0, 1)}f"
        columns[f"{label_of(plan.metric)} forecast"] = [
            None
            if p.forecast is None
            else f"{p.forecast:{form}} ({p.forecast_low:{form}} to {p.forecast_high:{form}})"
            for p in curve
        ]
    figures = list(columns)
    if not plan.metric:  # for which there is then room
        columns["rise; ○ is random's"] = [bar(p.coverage, p.random_coverage) for p in curve]
    shown = {name: cells for name, cells in columns.items() if set(cells) != {None}}
    say(f"Buying toward {plan.aim}. Nothing has been bought.", "")
    say_table(list(shown), zip(*shown.values(), strict=True), right=figures)
    say("", textwrap.fill(plan.conclusion, _WIDTH), "")
    advice = [] if str(plan.suggestion) in plan.conclusion else [str(plan.suggestion)]
    say(*(textwrap.fill(line, _WIDTH) for line in (*plan.findings, *advice)))
    say("", "What this cannot know:")
    say(*(textwrap.fill(f"- {line}", _WIDTH, subsequent_indent="  ") for line in plan.limits))
