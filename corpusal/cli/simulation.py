"""`corpusal simulate`, `report` and `experiment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corpusal.cli import options as shared
from corpusal.cli.options import open_project, with_options
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.metrics import label_of, places_for
from corpusal.options import SimulateOptions
from corpusal.text.display import counted, saving

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer(help="List and delete simulations and their arms.", no_args_is_help=True)


@with_options(SimulateOptions)
def simulate(options: dict[str, Any], json: shared.Json = False) -> None:
    """Compare strategies, with the pool's hidden references as the translator.

    Run it again to resume, or to add rounds, strategies or seeds. Your real batches never change.

    Example: corpusal simulate --strategies random,coverage,rttl --words 20000 --rounds 4
    """
    project = open_project()
    simulation = project.run_job("simulate", **options)
    summary = project.summary(simulation.name)
    if json:
        say_json({"simulation": simulation, "summary": summary})
        return
    _say_summary(summary)
    tell(f"Next: `corpusal report {simulation.name}`.")


def report(
    name: Annotated[
        str | None, typer.Argument(help="A simulation, or live.", show_default="the latest")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="DIR", help="Where to.", show_default="reports/NAME"
        ),
    ] = None,
    against: Annotated[str, typer.Option(help="The strategy to compare with.")] = "random",
    force: shared.Force = False,
    json: shared.Json = False,
) -> None:
    """Write curves, and for live the spending, as one HTML page with pictures and tables beside it.

    Example: corpusal report sim1 -o results
    """
    project = open_project()
    page = project.report(name, folder=output, against=against, force=force)
    if json:
        summary = project.summary(name, against=against) if project.target else project.languages()
        say_json({"file": page, "summary": summary})
    else:
        say(f"Wrote {page}, with its pictures and tables beside it.")


@app.command("list")
def list_experiments(json: shared.Json = False) -> None:
    """List live and the arms of every simulation."""
    infos = open_project().experiments()
    if json:
        say_json(infos)
        return
    rows = [
        (e.experiment, e.batches, e.sentences_bought, e.words_bought, e.models, e.created_at)
        for e in infos
    ]
    say_table(("experiment", "batches", "sentences", "words", "models", "made (UTC)"), rows)


@app.command()
def delete(
    name: Annotated[str, typer.Argument(help="A simulation, such as sim1, or one of its arms.")],
    json: shared.Json = False,
) -> None:
    """Delete a simulation or an arm, with the models that nothing else uses."""
    arms = open_project().delete_experiment(name)
    if json:
        say_json(arms)
    else:
        say(f"Deleted {name}: {counted(len(arms), 'arm')}.")


def _say_summary(summary: "pl.DataFrame") -> None:
    """The leading metric on each set. The report has them all."""
    metric = summary["metric"][0] if "bleu" in summary["metric"] else "ngram_coverage"
    places = places_for(metric, summary["final"][0], 2)
    columns = {
        "strategy": ("strategy", "{}"),
        "final": ("final", f"{{:.{places}f}}"),
        "mean": ("mean", f"{{:.{places}f}}"),
        "gain": ("vs random", f"{{:+.{places}f}}"),
        "p_value": ("p", "{:.3f}"),
        "saving": ("words saved", ""),
        "saving_low": ("from", ""),
        "saving_high": ("to", ""),
        "ceiling_share": ("data to match ceiling", "{:.0%}"),
    }

    def cell(name: str, value: Any) -> str:
        if name.startswith("saving"):
            return saving(value)
        return "–" if value is None else columns[name][1].format(value)

    for (test_set,), rows in summary.filter(metric=metric).group_by(
        "test_set", maintain_order=True
    ):
        shown = {
            name: look
            for name, look in columns.items()
            if rows["saving" if name.startswith("saving") else name].is_not_null().any()
        }
        headers = [header for header, _ in shown.values()]
        cells = [[cell(name, row[name]) for name in shown] for row in rows.to_dicts()]
        say(f"{label_of(metric)} on {test_set}")
        say_table(headers, cells, right=headers[1:])
