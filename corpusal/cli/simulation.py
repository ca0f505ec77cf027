"""`corpusal simulate`, `report` and `experiment`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corpusal.cli import options as shared
from corpusal.cli.models import Preset, TestSets
from corpusal.cli.options import open_project
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.metrics import COVERAGE_LABELS, METRIC_LABELS
from corpusal.text.display import counted

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer(help="List and delete simulations and their arms.", no_args_is_help=True)


def _switch(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help)


def simulate(
    strategies: Annotated[
        str, typer.Option(help="With commas between; settings after colons, as in dwds:k=2.")
    ] = "random,coverage",
    words: Annotated[int | None, typer.Option(min=1, help="Words to buy each round.")] = None,
    sentences: Annotated[int | None, typer.Option(min=1, help="Or sentences.")] = None,
    rounds: Annotated[int | None, typer.Option(min=1, help="Purchases.", show_default="5")] = None,
    until_empty: Annotated[bool, _switch("--until-empty", "Buy until the pool is dry.")] = False,
    random_to: Annotated[
        str,
        typer.Option(
            metavar="1.33,2",
            help="Let random buy on, to these multiples of the others' total.",
            show_default=False,
        ),
    ] = "",
    seeds: Annotated[int, typer.Option(min=1, help="Runs of each strategy.")] = 1,
    first_seed: Annotated[int, typer.Option(min=0, help="The others count up from it.")] = 1,
    preset: Preset = None,
    no_train: Annotated[bool, _switch("--no-train", "Coverage curves only; no torch.")] = False,
    ceiling: Annotated[bool, _switch("--ceiling", "Also train once on everything.")] = False,
    test_sets: TestSets = None,
    like: shared.Like = None,
    shortlist: shared.Shortlist = None,
    near_copies: Annotated[
        bool, _switch("--near-copies", "Buy them too, as the paper does.")
    ] = False,
    bpe_from_all: Annotated[
        bool, _switch("--bpe-from-all", "Learn the BPE from hidden references too, as it does.")
    ] = False,
    keep_scores: Annotated[
        bool, _switch("--keep-scores", "Store the whole pool's scores, not only the picks'.")
    ] = False,
    name: Annotated[
        str | None, typer.Option(help="Of the simulation.", show_default="sim1…")
    ] = None,
    cluster: shared.Cluster = None,
    json: shared.Json = False,
) -> None:
    """Compare strategies, with the pool's hidden references as the translator.

    Run it again to resume, or to add rounds, strategies or seeds. Your real batches never change.

    Example: corpusal simulate --strategies random,coverage,rttl --words 20000 --rounds 4
    """
    project = open_project()
    simulation = project.run_job(
        "simulate",
        strategies=strategies,
        words=words,
        sentences=sentences,
        rounds=rounds,
        until_empty=until_empty,
        random_to=random_to,
        seeds=seeds,
        first_seed=first_seed,
        train=not no_train,
        preset=preset,
        ceiling=ceiling,
        test_sets=test_sets,
        like=like,
        shortlist=shortlist,
        near_copies=near_copies,
        bpe_from_all=bpe_from_all,
        keep_scores=keep_scores,
        name=name,
        cluster=cluster,
    )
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
    json: shared.Json = False,
) -> None:
    """Write the curves and tables as one HTML page, with PNG, SVG and CSV files beside it.

    Example: corpusal report sim1 -o results
    """
    project = open_project()
    page = project.report(name, folder=output)
    if json:
        say_json({"file": page, "summary": project.summary(name)})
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
    metric = "bleu" if "bleu" in summary["metric"] else "ngram_coverage"
    columns = {
        "strategy": ("strategy", "{}"),
        "final": ("final", "{:.2f}"),
        "mean": ("mean", "{:.2f}"),
        "gain": ("vs random", "{:+.2f}"),
        "p_value": ("p", "{:.3f}"),
        "saving": ("words saved", "{:.0%}"),
        "saving_low": ("from", "{:.0%}"),
        "saving_high": ("to", "{:.0%}"),
        "ceiling_share": ("data to match ceiling", "{:.0%}"),
    }
    for (test_set,), rows in summary.filter(metric=metric).group_by(
        "test_set", maintain_order=True
    ):
        shown = {name: look for name, look in columns.items() if rows[name].is_not_null().any()}
        headers = [header for header, _ in shown.values()]
        cells = [
            [
                "–" if row[name] is None else form.format(row[name])
                for name, (_, form) in shown.items()
            ]
            for row in rows.to_dicts()
        ]
        say(f"{(METRIC_LABELS | COVERAGE_LABELS)[metric]} on {test_set}")
        say_table(headers, cells, right=headers[1:])
