"""`corpusal export` and `corpusal import`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli.adding import say_skipped
from corpusal.cli.batches import describe_batch
from corpusal.cli.options import Experiment, Force, Json, open_project, with_layout
from corpusal.cli.orders import Due, Instructions, describe_quote
from corpusal.cli.output import say, say_json, tell
from corpusal.corpus.records import Query
from corpusal.errors import UsageError
from corpusal.text.display import counted

_QUERIES_SHOWN = 10


def _switch(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help)


def export(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="File to write; its extension is the format.")
    ],
    batch: Annotated[
        str | None, typer.Option(help="A number, or 1-3, or 1,4.", show_default="the latest")
    ] = None,
    labeled: Annotated[bool, _switch("--labeled", "Write the pairs to train on.")] = False,
    since: Annotated[str | None, typer.Option(help="From this batch or date (UTC) on.")] = None,
    experiment: Experiment = "live",
    vendor: Annotated[str | None, typer.Option(help="Only this vendor's share.")] = None,
    order: Annotated[str | None, typer.Option(help="Only this order.")] = None,
    due: Due = None,
    instructions: Instructions = None,
    pending: Annotated[bool, _switch("--pending", "Only what has not come back.")] = False,
    bare: Annotated[bool, _switch("--bare", "No notes, documents, matches or terms.")] = False,
    with_metadata: Annotated[bool, _switch("--with-metadata", "Add rank, score …")] = False,
    with_context: Annotated[bool, _switch("--with-context", "Add neighbouring text.")] = False,
    with_draft: Annotated[bool, _switch("--with-draft", "Add the model's draft.")] = False,
    drafts: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add your own system's drafts instead.")
    ] = None,
    for_drafts: Annotated[
        bool, _switch("--for-drafts", "Write your system's input, and mark nothing as sent.")
    ] = False,
    with_held_out: Annotated[
        bool, _switch("--with-held-out", "With --labeled: the dev and test sets too, a file each.")
    ] = False,
    format: Annotated[
        str | None,
        typer.Option(help="Such as xliff2; for a trainer, hf, chat or prompt-completion."),
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Write a batch for the translators, or the labeled pairs for training.

    Examples: corpusal export -o batch-1.xlsx; corpusal export --labeled -o train.txt
    """
    project = open_project()
    exported = project.export(
        output,
        batch=None if batch is None else _batch_numbers(batch),
        labeled=labeled,
        since=since,
        experiment=experiment,
        vendor=vendor,
        order=order,
        due=due,
        instructions=instructions,
        pending_only=pending,
        bare=bare,
        with_metadata=with_metadata,
        with_context=with_context,
        with_draft=with_draft,
        drafts=drafts,
        for_drafts=for_drafts,
        with_held_out=with_held_out,
        format=format,
        force=force,
    )
    if json:
        say_json(exported)
        return
    what = counted(exported.sentences, "labeled pair" if labeled else "sentence")
    whence = "" if labeled else f" of batch {', '.join(map(str, exported.batches))}"
    also = ", and the dev and test sets," * with_held_out
    say(f"Wrote {what}{whence}{also} to {' and '.join(map(str, exported.files))}.")
    for quote in exported.quotes:
        say(*describe_quote(quote, project.settings.currency))
    if exported.screened:
        say(f"  {exported.screened}")


def _batch_numbers(text: str) -> list[int]:
    numbers: list[int] = []
    for part in text.split(","):
        span = re.fullmatch(r"\s*(\d{1,6})\s*(?:(?:-|\.\.)\s*(\d{1,6})\s*)?", part)
        if span is None or int(span[2] or span[1]) < int(span[1]):
            raise UsageError(f"--batch takes a number, or 1-3, or 1,4; not {text!r}.")
        numbers += range(int(span[1]), int(span[2] or span[1]) + 1)
    return numbers


@with_layout
def import_translations(
    file: Annotated[Path, typer.Argument(help="The returned file.")],
    target_file: Annotated[
        Path | None, typer.Argument(help="Its translations, if FILE is the exported plain text.")
    ] = None,
    dry_run: Annotated[bool, _switch("--dry-run", "Report, and change nothing.")] = False,
    queries: Annotated[
        Path | None, typer.Option(help="Write the doubtful rows to this table, to send back.")
    ] = None,
    strict: Annotated[bool, _switch("--strict", "Skip doubtful rows, and hold none.")] = False,
    accept_copies: Annotated[
        bool, _switch("--accept-copies", "Take targets that equal their source.")
    ] = False,
    accept_doubtful: Annotated[
        bool, _switch("--accept-doubtful", "Take rows that fail a check, and hold none.")
    ] = False,
    order: Annotated[str | None, typer.Option(help="Its order, if the file does not say.")] = None,
    batch: Annotated[int | None, typer.Option(help="Take only this batch's sentences.")] = None,
    vendor: Annotated[str | None, typer.Option(help="Who translated the file.")] = None,
    force: Force = False,
    json: Json = False,
    layout: Any = None,
) -> None:
    """Take translations back: whole, partial or corrected, matched by id.

    Example: corpusal import batch-1.xlsx --queries queries.xlsx
    """
    project = open_project()
    result = project.import_translations(
        file,
        target_file,
        batch=batch,
        vendor=vendor,
        dry_run=dry_run,
        strict=strict,
        accept_copies=accept_copies,
        accept_doubtful=accept_doubtful,
        order=order,
        queries=queries,
        force=force,
        layout=layout,
    )
    if json:
        say_json(result)
    else:
        skipped = sum(skip.count for skip in result.skipped)
        say(
            f"{result.origin}: read {result.read:,} = accepted {result.accepted:,}"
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
        tell("Next: `corpusal returns list`, to accept or refuse the held rows.")
    if queries is not None:
        tell(f"Wrote {counted(len(result.queries), 'query', 'queries')} to {queries}.")
    elif result.queries:
        tell("To send the queries back, add --queries queries.xlsx.")


def _say_queries(queries: Sequence[Query], status: str, title: str) -> None:
    if chosen := [query for query in queries if query.status == status]:
        say(f"  {counted(sum(query.sentences for query in chosen), 'row')} {title}:")
        say(*(f"    line {q.line}, id {q.id}: {q.problem}" for q in chosen[:_QUERIES_SHOWN]))
        if more := len(chosen[_QUERIES_SHOWN:]):
            say(f"    and {more:,} more")
