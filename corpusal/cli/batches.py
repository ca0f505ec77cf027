"""`corpusal batch`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from corpusal.cli.options import Experiment, Force, Json, open_project
from corpusal.cli.orders import say_invoice
from corpusal.cli.output import say, say_json, say_table, tell
from corpusal.corpus.records import Batch, Part
from corpusal.errors import UsageError
from corpusal.text.display import counted, money, percent

app = typer.Typer(help="Review and manage batches.", no_args_is_help=True)

Number = Annotated[int, typer.Argument(metavar="BATCH", help="The batch's number.")]
Latest = Annotated[
    int | None, typer.Argument(metavar="[BATCH]", help="Its number.", show_default="the latest")
]

_PARTS_SHOWN = 4


def describe_batch(batch: Batch, currency: str) -> str:
    facts = [counted(batch.sentences, "sentence"), counted(batch.words, "word")]
    if batch.cost is not None:
        facts.append(f"costs {money(batch.cost, currency)}")
    if 0 < batch.pending < batch.sentences:
        facts.append(f"{batch.pending:,} still out")
    how = batch.strategy if batch.test_set is None else f"test set {batch.test_set}"
    return f"Batch {batch.batch} ({how}, {batch.state}): {', '.join(facts)}"


def describe_aim(batch: Batch) -> str:
    if batch.aim is None:
        return "Aim: none; chosen from the pool as it is."
    share = f" An estimated {percent(batch.on_aim or 0)} of the words are on aim."
    return f"Aim: {batch.aim}.{'' if batch.on_aim is None else share}"


@app.command("list")
def list_batches(experiment: Experiment = "live", json: Json = False) -> None:
    """List the batches."""
    project = open_project()
    batches = project.batches(experiment=experiment)
    if json:
        say_json(batches)
    elif not batches:
        say("There is no batch yet. Open one with `corpusal select --words N`.")
    else:
        say_table(
            ("batch", "state", "strategy", "sentences", "words", "pending", "cost", "made (UTC)"),
            [
                (b.batch, b.state, b.strategy, f"{b.sentences:,}", f"{b.words:,}",
                 f"{b.pending:,}", money(b.cost), b.created_at)
                for b in batches
            ],
            right=("sentences", "words", "pending", "cost"),
        )  # fmt: skip


@app.command()
def show(
    number: Latest = None,
    limit: Annotated[
        int | None,
        typer.Option(min=0, help="Rows to show; 0 for all.", show_default="20; all as JSON"),
    ] = None,
    outgoing: Annotated[
        bool, typer.Option("--outgoing", help="Show all that would be sent with each row instead.")
    ] = False,
    experiment: Experiment = "live",
    json: Json = False,
) -> None:
    """Show a batch's sentences, and why each was chosen.

    Example: corpusal batch show 2 --limit 50
    """
    project = open_project()
    batch = project.batch(number, experiment=experiment)
    limit = (0 if json else 20) if limit is None else limit
    if outgoing:
        if experiment != "live":
            raise UsageError("An experiment's batches are sent to nobody.")
        _show_outgoing(project.outgoing(batch.batch).to_dicts(), limit, json)
        return
    rows = project.selections(batch.batch, experiment=experiment, limit=limit or None).to_dicts()
    make_up = project.make_up(batch.batch, experiment=experiment)
    if json:
        say_json({**asdict(batch), "make_up": make_up, "selections": rows})
        return
    say(
        describe_batch(batch, project.settings.currency),
        describe_aim(batch),
        *_parts("origin", make_up.origins),
        *_parts("topic", make_up.topics),
        f"Signature: {batch.signature}",
        "",
    )
    columns = [
        "rank",
        "id",
        "score",
        "words",
        "match",
        "origin",
        "source",
        "target",
        "state",
        "why",
    ]
    table = [
        {**row, "id": row["sentence_id"], "match": row["match"] or None, "why": _why(row)}
        for row in rows
    ]
    if all(row["state"] == "pending" for row in rows):
        columns.remove("state")
    if len(make_up.origins) == 1 and {row["origin"] for row in rows} == {make_up.origins[0].name}:
        columns.remove("origin")
    columns = [name for name in columns if any(row[name] is not None for row in table)]
    say_table(columns, [[row[name] for name in columns] for row in table])
    if "match" in columns:
        tell("`match` is how alike, in percent, the nearest labeled sentence or earlier row is.")
    if len(rows) < batch.sentences:
        tell(f"The first {len(rows)} of {batch.sentences:,}; --limit 0 shows all.")


def _show_outgoing(rows: list[dict[str, Any]], limit: int, json: bool) -> None:
    shown = rows[: limit or None]
    if json:
        say_json(shown)
        return
    for row in shown:
        say(*(f"{name:<13}{cell}" for name, cell in row.items() if cell is not None), "")
    if not rows:
        say("No row of this batch is still to be sent.")
    elif "before" in rows[0] or "after" in rows[0]:
        tell("`before` and `after` are sent only by `export --with-context`.")
    if len(shown) < len(rows):
        tell(f"The first {len(shown)} of {len(rows):,}; --limit 0 shows all.")


def _parts(kind: str, parts: Sequence[Part]) -> list[str]:
    shown = [*parts[:_PARTS_SHOWN]]
    if rest := parts[_PARTS_SHOWN:]:
        shown.append(Part(counted(len(rest), f"other {kind}"), sum(part.share for part in rest)))
    return [
        f"{f'By {kind}:' * (n == 0):<11}{percent(part.share):>4}  {part.name}"
        for n, part in enumerate(shown)
    ]


def _why(row: dict[str, Any]) -> str | None:
    reasons = []
    if row.get("nearest"):
        reasons.append(f"nearest labeled: {row['nearest']}")
    if row.get("hypothesis"):
        reasons.append(f"the model wrote: {row['hypothesis']}")
    if row["new_ngrams"]:
        ngrams = (f"{new['ngram']} ({new['pool']:,}×)" for new in row["new_ngrams"][:3])
        reasons.append(f"new: {' · '.join(ngrams)}")
    return "\n".join(reasons) or None


@app.command()
def reject(
    number: Number,
    ids: Annotated[
        list[int] | None, typer.Argument(help="Sentence ids, as `batch show` gives them.")
    ] = None,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="Also its rows of `sentences` that meet this.")
    ] = None,
    refill: Annotated[bool, typer.Option(help="Spend the freed budget.")] = True,
    json: Json = False,
) -> None:
    """Strike sentences out of a batch and refill it. Later picks avoid their kind.

    Example: corpusal batch reject 1 8231 977
    """
    project = open_project()

    def count_rejected() -> int:
        return project.selections(number, with_matches=False).filter(state="rejected").height

    earlier = count_rejected()
    batch = project.reject(number, ids or (), where=where, refill=refill)
    if json:
        say_json(batch)
    else:
        rejected = count_rejected() - earlier
        say(f"Rejected {counted(rejected, 'sentence')}.")
        say(describe_batch(batch, project.settings.currency))


@app.command()
def cancel(
    number: Number,
    vendor: Annotated[str | None, typer.Option(help="Only this vendor's part.")] = None,
    json: Json = False,
) -> None:
    """Return what is still out to the pool. Work that arrives after this is held."""
    project = open_project()
    batch = project.cancel(number, vendor=vendor)
    if json:
        say_json(batch)
    else:
        say(describe_batch(batch, project.settings.currency))


@app.command()
def split(
    number: Number,
    vendors: Annotated[
        list[str],
        typer.Option("--vendor", metavar="NAME[=RATE]", help="A vendor and its price of a word."),
    ],
    shares: Annotated[
        list[float] | None,
        typer.Option("--share", help="Each vendor's share of the words.", show_default="even"),
    ] = None,
    json: Json = False,
) -> None:
    """Share a batch out between vendors.

    Example: corpusal batch split 1 --vendor north=0.10 --vendor south=0.12 --share 70 --share 30
    """
    rates = {name: rate or None for name, _, rate in (v.partition("=") for v in vendors)}
    if len(rates) < len(vendors):
        raise UsageError("Name each vendor once.")
    say_invoice(open_project().split_batch(number, rates, shares=shares), json)


@app.command()
def invoice(number: Latest = None, json: Json = False) -> None:
    """Set the words quoted beside the words accepted, to check a vendor's invoice."""
    say_invoice(open_project().invoice(number), json)


@app.command()
def fill(
    number: Latest = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="File to write.", show_default="batch-N-filled.tsv"),
    ] = None,
    force: Force = False,
    json: Json = False,
) -> None:
    """Play the translator: write a return file from the pool's hidden references.

    Example: corpusal batch fill -o returned.tsv
    """
    project = open_project()
    number = project.batch(number).batch
    filled = project.fill(output or f"batch-{number}-filled.tsv", batch=number, force=force)
    if json:
        say_json(filled)
        return
    files = " ".join(map(str, filled.files))
    say(f"Wrote {counted(filled.sentences, 'translation')} of batch {number} to {files}.")
    tell(f"Next: `corpusal import {files}`.")
