"""`corpusal strategies`, `score` and `select`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli import options as shared
from corpusal.cli.batches import describe_aim, describe_batch
from corpusal.cli.languages import say_split
from corpusal.cli.options import open_project, with_layout, with_options
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.errors import UsageError
from corpusal.options import ScoreOptions, SelectAllOptions
from corpusal.text.display import command_in, counted, significant


def strategies(json: shared.Json = False) -> None:
    """List the selection strategies, and what each lacks to run now."""
    infos = open_project().strategies()
    if json:
        say_json(infos)
        return
    rows = [(info.name, info.summary, info.lacks or "") for info in infos]
    say_table(("strategy", "buys", "lacks"), rows)


@with_layout
@with_options(ScoreOptions)
def score(
    options: dict[str, Any],
    from_file: Annotated[
        Path | None,
        typer.Option("--from", help="Take scores made elsewhere: a table of id and score."),
    ] = None,
    json: shared.Json = False,
    layout: Any = None,
) -> None:
    """Score the pool and store the scores, without buying anything.

    Example: corpusal score --strategy dwds --set k=2
    """
    project = open_project()
    name = options["strategy"]
    if from_file is None:
        scored = project.run_job("score", **options)
    elif name is None or ScoreOptions(**options) != ScoreOptions(name):
        raise UsageError("--from takes only a name for the scores, such as --strategy comet-qe.")
    else:
        scored = project.import_scores(name, from_file, layout=layout)
    if json:
        say_json(scored)
        return
    say(
        f"Scored {counted(scored.sentences, 'sentence')} by {scored.strategy} for iteration"
        f" {scored.iteration}: lowest {significant(scored.lowest)}, median"
        f" {significant(scored.median)}, highest {significant(scored.highest)}"
    )


@with_options(SelectAllOptions)
def select(options: dict[str, Any], json: shared.Json = False) -> None:
    """Choose the next batch to translate. The budget is never exceeded.

    Example: corpusal select --words 50000
    """
    project = open_project()
    if project.target is None:
        split = project.select_all(**options)
        if json:
            say_json(split)
        else:
            say_split(split)
            tell("Next: `corpusal export -o batch.xlsx`, which writes a file for each language.")
        return
    if options.pop("same"):
        raise UsageError("--same is for a project with several languages, and no --target.")
    batch = project.run_job("select", **options)
    if json:
        say_json(batch)
        return
    say(describe_batch(batch, project.settings.currency), describe_aim(batch))
    say(f"Signature: {batch.signature}")
    language = project.target if project.settings.several else None
    start, file = command_in(language), ".".join(filter(None, (f"batch-{batch.batch}", language)))
    tell(f"Next: `{start} batch show`, then `{start} export -o {file}.xlsx`.")
