"""`corpusal export` and `corpusal import`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli.adding import say_skipped
from corpusal.cli.batches import describe_batch
from corpusal.cli.options import Json, open_project, with_layout, with_options
from corpusal.cli.orders import describe_quote
from corpusal.cli.output import say, say_json, tell
from corpusal.corpus.records import Query
from corpusal.options import ExportOptions, ImportOptions
from corpusal.text.display import command_in, counted, in_language

_QUERIES_SHOWN = 10


@with_options(ExportOptions)
def export(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="File to write; its extension is the format.")
    ],
    options: dict[str, Any],
    json: Json = False,
) -> None:
    """Write a batch for the translators, or the labeled pairs for training.

    Examples: corpusal export -o batch-1.xlsx; corpusal export --labeled -o train.txt
    """
    project = open_project()
    labeled = options["labeled"]
    if project.target is None:
        by_language = project.export_all(output, **options)
    else:
        by_language = {project.target: project.export(output, **options)}
    if json:
        say_json(by_language[project.target] if project.target else by_language)
        return
    for exported in by_language.values():
        what = counted(exported.sentences, "labeled pair" if labeled else "sentence")
        whence = "" if labeled else f" of batch {', '.join(map(str, exported.batches))}"
        also = ", and the dev and test sets," * options["with_held_out"]
        say(f"Wrote {what}{whence}{also} to {' and '.join(map(str, exported.files))}.")
        for quote in exported.quotes:
            say(*describe_quote(quote, project.settings.currency))
    for screened in dict.fromkeys(each.screened for each in by_language.values() if each.screened):
        say("  " + screened.replace(". ", ".\n  "))


@with_layout
@with_options(ImportOptions)
def import_translations(
    file: Annotated[Path, typer.Argument(help="The returned file.")],
    target_file: Annotated[
        Path | None, typer.Argument(help="Its translations, if FILE is the exported plain text.")
    ] = None,
    *,
    options: dict[str, Any],
    json: Json = False,
    layout: Any = None,
) -> None:
    """Take translations back: whole, partial or corrected, matched by id.

    Example: corpusal import batch-1.xlsx --queries queries.xlsx
    """
    project = open_project()
    result = project.import_translations(file, target_file, layout=layout, **options)
    dry_run, queries = result.dry_run, options["queries"]
    if json:
        say_json(result)
    else:
        skipped = sum(skip.count for skip in result.skipped)
        say(
            f"{in_language(result.origin, result.language)}: read {result.read:,}"
            f" = accepted {result.accepted:,}"
            f" ({counted(result.words, 'word')}) + corrected {result.corrected:,}"
            f" + held {result.held:,} + unchanged {result.unchanged:,} + skipped {skipped:,}"
        )
        say_skipped(result.skipped)
        _say_queries(result.queries, "held", "held, so neither billed nor trained on")
        _say_queries(result.queries, "accepted", "taken with a query")
        if result.comments:
            shown_by = 'corpusal returns list --where "comment IS NOT NULL"'
            say(f"  {counted(result.comments, 'comment')} from the translator: {shown_by}")
        say(*(describe_batch(batch, project.settings.currency) for batch in result.batches))
        if dry_run:
            say("Dry run: nothing changed.")
        elif result.action is None:
            is_repeat = result.unchanged and all(q.status != "skipped" for q in result.queries)
            say("Already imported: nothing changed." if is_repeat else "Nothing changed.")
    if any(query.problem == "copied source" for query in result.queries):
        tell("If the copies are meant, import the file again with --accept-copies.")
    if result.held and not dry_run:
        start = command_in(result.language)
        tell(f"Next: `{start} returns list`, to accept or refuse the held rows.")
    if queries is not None:
        rows = counted(sum(query.sentences for query in result.queries), "queried row")
        tell(f"Wrote {rows} to {queries}.")
    elif result.queries:
        tell("To send the queries back, add --queries queries.xlsx.")


def _say_queries(queries: Sequence[Query], status: str, title: str) -> None:
    if chosen := [query for query in queries if query.status == status]:
        say(f"  {counted(sum(query.sentences for query in chosen), 'row')} {title}:")
        say(*(f"    line {q.line}, id {q.id}: {q.problem}" for q in chosen[:_QUERIES_SHOWN]))
        if more := len(chosen[_QUERIES_SHOWN:]):
            say(f"    and {more:,} more")
